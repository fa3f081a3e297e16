import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { isListedHost, isPublicAddress, mayAskProxyFor } from "@lazy/core/access/addresses";
import { allowsDestination, type Destination, patternFor } from "@lazy/core/access/allowed-hosts";
import type { SandboxSettings } from "@lazy/core/runner/environment";

export type ProxySettings = Pick<SandboxSettings, "allow_hosts" | "private_hosts">;

/** Gives a name's addresses. */
export type Resolve = (host: string) => Promise<string[]>;

export const resolveByDns: Resolve = async (host) =>
  (await lookup(host, { all: true })).map(({ address }) => address);

/** `name` is as a setting would list it. */
export type Refusal = { name: string; cause: "unlisted" | "private" };

export type Admission = { addresses: string[] } | { refusal: Refusal };

/**
 * The addresses at which a sandbox may reach this destination. Throws if its name does not resolve. If `isProxied`,
 * the company's proxy finds the address, and none is given.
 */
export async function admit(
  settings: ProxySettings,
  destination: Destination,
  resolve: Resolve,
  isProxied = false,
): Promise<Admission> {
  const { host } = destination;
  const name = patternFor(destination);
  const entries = settings.allow_hosts.filter(({ pattern }) => allowsDestination(pattern, destination));
  // Before any look-up, because the name in a DNS query is itself a message to the outside.
  if (entries.length === 0) return { refusal: { name, cause: "unlisted" } };
  const isTrusted = entries.some((entry) => entry.set_by_operator);
  if (isProxied) {
    const known = async () => (isIP(host) ? [host] : resolve(host).catch(() => []));
    const isAllowed = isTrusted || mayAskProxyFor(settings.private_hosts, host, await known());
    return isAllowed ? { addresses: [] } : { refusal: { name, cause: "private" } };
  }
  const addresses = (isIP(host) ? [host] : await resolve(host)).filter(
    (address) => isTrusted || isPublicAddress(address) || isListedHost(settings.private_hosts, host, address),
  );
  return addresses.length > 0 ? { addresses } : { refusal: { name, cause: "private" } };
}

/** Describes refusals, grouped by cause. */
export function explainRefusals(refusals: Refusal[], setting = "sandbox.allow_hosts"): string {
  return (["unlisted", "private"] as const)
    .flatMap((cause) => {
      const names = new Set(refusals.filter((one) => one.cause === cause).map(({ name }) => name));
      if (names.size === 0) return [];
      const [it, has] = names.size > 1 ? ["them", "have private addresses"] : ["it", "has a private address"];
      const refused = `Lazy's sandbox may not reach ${[...names].join(", ")}`;
      return cause === "unlisted"
        ? `${refused}. To allow ${it}, add ${it} to ${setting}, in Settings, Configuration.`
        : `${refused}, which ${has}. Only Lazy's operator can allow ${it}, by entering ${it} in ${setting}, in Settings, Configuration, or in LAZY_ALLOW_PRIVATE_HOSTS.`;
    })
    .join(" ");
}
