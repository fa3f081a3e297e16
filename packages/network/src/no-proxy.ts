import { isAddress } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import ipaddr from "ipaddr.js";

/** `host` is a name or an address without brackets. With no `port`, only entries for every port count. */
export type Exemption = (host: string, port?: number) => boolean;

const plain = (name: string) => name.toLowerCase().replace(/\.$/, "");

function addressIn(text: string): ipaddr.IPv4 | ipaddr.IPv6 | null {
  return isAddress(text) ? ipaddr.process(text) : null;
}

function hostRule(pattern: string): (host: string) => boolean {
  if (pattern === "*") return () => true;
  if (ipaddr.isValidCIDR(pattern)) {
    const range = ipaddr.parseCIDR(pattern);
    return (host) => {
      const address = addressIn(host);
      return address?.kind() === range[0].kind() && address.match(range);
    };
  }
  const address = addressIn(pattern);
  if (address) return (host) => addressIn(host)?.toString() === address.toString();
  const domain = plain(pattern).replace(/^\*?\./, "");
  return (host) => !addressIn(host) && `.${plain(host)}`.endsWith(`.${domain}`);
}

function readEntry(entry: string, variable: string): Exemption {
  const bare = entry.replace(/^https?:\/\/|\/$/gi, "");
  // An IPv6 address has a port only after brackets.
  const [, name = bare, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(bare) ?? [];
  const pattern = name.replace(/[[\]]/g, "");
  if (/[/:]/.test(pattern) && !ipaddr.isValidCIDR(pattern) && !addressIn(pattern))
    throw new LazyError(
      "invalid",
      // A proxy's address may have been pasted here, with its password.
      `${variable} has an entry that is no host or range: ${entry.replace(/.*@/, "")}. Write entries like example.com, example.com:8443 or 10.0.0.0/8.`,
    );
  const matches = hostRule(pattern);
  return (host, port) => (only === undefined || Number(only) === port) && matches(host);
}

/** Reads a NO_PROXY list. A name covers its subdomains. No name is looked up, so a range covers only addresses. */
export function readNoProxy(list: string, variable = "NO_PROXY"): Exemption {
  const entries = list.split(/[\s,;]+/).flatMap((entry) => (entry ? readEntry(entry, variable) : []));
  return (host, port) => entries.some((covers) => covers(host, port));
}
