import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { isPublicAddress } from "@lazy/core/access/addresses";

/** In place of a checked address, for a name that only the proxy can look up. */
export const UNRESOLVED = "unresolved";

/** Whoever dials such a name with no proxy after all must not be led to a private address. */
const publicOnly: LookupFunction = (host, options, found) =>
  lookup(host, { all: true }, (error, addresses) => {
    const address = addresses?.find((one) => isPublicAddress(one.address))?.address;
    if (address) return pinTo(address)(host, options, found);
    found(error ?? Object.assign(new Error(`${host} has no public address`), { code: "ENOTFOUND" }), "");
  });

/** Leads a connection to the address that was checked, whatever DNS says by then. */
export function pinTo(address: string): LookupFunction {
  if (address === UNRESOLVED) return publicOnly;
  const family = address.includes(":") ? 6 : 4;
  // Not at once: a connection that fails on the spot would do so before anyone listens.
  return (_host, { all }, found) =>
    setImmediate(() => (all ? found(null, [{ address, family }]) : found(null, address, family)));
}
