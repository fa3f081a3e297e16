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

/** Not the short, octal and hexadecimal forms, which ipaddr.js takes too. */
export function isAddress(host: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(host) || ipaddr.IPv6.isValid(host);
}

export function isLoopbackHost(host: string): boolean {
  return isAddress(host) ? ipaddr.process(host).range() === "loopback" : /(^|\.)localhost\.?$/i.test(host);
}

/** Endings that the public DNS does not give out, and numbers, which make a name another spelling of an address. */
const INTERNAL_ENDING =
  /\.(localhost|localdomain|local|internal|intranet|private|corp|home|lan|svc|arpa|\d+|0x[\da-f]*)$/i;

/** Whether its spelling alone shows that a host is not on the internet. */
export function isInternalHost(host: string): boolean {
  if (isAddress(host)) return !isPublicAddress(host);
  const name = host.replace(/\.+$/, "");
  return !/^[\w-]+(\.[\w-]+)+$/.test(name) || INTERNAL_ENDING.test(name);
}

/**
 * Whether a proxy may be asked for this host on a tenant's behalf. `addresses` are what it has here: none, if this
 * machine's DNS does not know it. The proxy looks the name up again and may take any address, so all must pass.
 */
export function mayAskProxyFor(list: readonly string[], host: string, addresses: string[]): boolean {
  const isInternal = isInternalHost(host);
  if (addresses.length === 0)
    return !isInternal || list.some((entry) => entry.toLowerCase() === host.toLowerCase());
  return addresses.every(
    (address) => (!isInternal && isPublicAddress(address)) || isListedHost(list, host, address),
  );
}
