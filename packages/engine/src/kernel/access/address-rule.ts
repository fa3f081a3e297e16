import { realpath } from "node:fs/promises";
import { isIP } from "node:net";
import { resolve } from "node:path";
import { isListedHost, isPublicAddress, mayAskProxyFor } from "@lazy/core/access/addresses";
import { type ErrorCode, LazyError } from "@lazy/core/errors";
import { UNRESOLVED } from "@lazy/network/pin";
import { mayUseProxy } from "@lazy/network/proxies";
import type { Engine } from "../engine";

// An address that a tenant typed may be private or local only if the operator set or allowed it.
// It is checked at each use, since both DNS and the operator's lists can change.

/** Returns the address to connect to, `UNRESOLVED` if only the proxy can find it, or null if any is allowed. */
export async function checkHost(
  engine: Engine,
  host: string,
  use: { setByOperator: boolean; ifUnknown: ErrorCode },
): Promise<string | null> {
  if (use.setByOperator) return null;
  const addresses = isIP(host) ? [host] : await engine.resolveHost(host).catch(() => []);
  const [first] = addresses;
  const isProxied = mayUseProxy(host);
  if (!first && !isProxied)
    throw new LazyError(use.ifUnknown, `The host ${host} was not found. Check its spelling.`);
  const listed = engine.env.allowedPrivateHosts;
  const allowed = (address: string) => isPublicAddress(address) || isListedHost(listed, host, address);
  if (!(isProxied ? mayAskProxyFor(listed, host, addresses) : addresses.every(allowed))) {
    throw new LazyError(
      "forbidden",
      `${host} is a private address, which only the operator may use. Use a public one, or ask the operator to add it to LAZY_ALLOW_PRIVATE_HOSTS.`,
    );
  }
  // Only one address is tried, and IPv4 is routed in more places.
  return addresses.find((address) => isIP(address) === 4) ?? first ?? UNRESOLVED;
}

/** Returns the path to use. The refusal is the same whether or not the path exists. */
export async function checkPath(
  engine: Engine,
  path: string,
  use: { setByOperator: boolean },
): Promise<string> {
  if (use.setByOperator) return path;
  const real = (name: string) => realpath(name).catch(() => resolve(name));
  const isUnder = (inner: string, folder: string) => `${inner}/`.startsWith(folder.replace(/\/?$/, "/"));
  const target = await realpath(path).catch(() => null);
  const allowed = await Promise.all(engine.env.allowedLocalPaths.map(real));
  const ownData = await real(engine.env.dataDir);
  if (target && allowed.some((folder) => isUnder(target, folder)) && !isUnder(target, ownData)) return target;
  throw new LazyError(
    "forbidden",
    "Only the operator may use a path on the server, other than a repository in a folder of LAZY_ALLOW_LOCAL_PATHS. Use a git URL, or ask the operator.",
  );
}
