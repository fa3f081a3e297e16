import type { LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";

/** False for loopback, private, link-local, reserved and tunnelled ranges, and for what is no IP address. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  // All public IPv6 lies in 2000::/3. Outside it are forms that embed an IPv4 address.
  if (parsed.kind() === "ipv6" && !parsed.match(ipaddr.parseCIDR("2000::/3"))) return false;
  return parsed.range() === "unicast";
}

/** Whether the operator's list has this host's name, its address, or a range that contains its address. */
export function isListedHost(list: readonly string[], host: string, address: string): boolean {
  const parsed = ipaddr.process(address);
  return list.some((entry) => {
    if (!ipaddr.isValidCIDR(entry))
      return [host.toLowerCase(), parsed.toString()].includes(entry.toLowerCase());
    const range = ipaddr.parseCIDR(entry);
    return range[0].kind() === parsed.kind() && parsed.match(range);
  });
}

/** A URL's host as DNS and sockets take it: an IPv6 address loses its brackets. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** Leads a connection to the address that was checked, whatever DNS says by then. */
export function pinTo(address: string): LookupFunction {
  const family = address.includes(":") ? 6 : 4;
  return (_host, { all }, found) => (all ? found(null, [{ address, family }]) : found(null, address, family));
}
