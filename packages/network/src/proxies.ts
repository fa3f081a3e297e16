import { unescape as decode } from "node:querystring";
import { bareHost, isInternalHost, isLoopbackHost } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import { readNoProxy } from "./no-proxy";

export type Variables = Record<string, string | undefined>;

/** `host` is without brackets. `isSecure` is false only for plain HTTP, which a proxy forwards without a tunnel. */
export type Target = { host: string; port: number; isSecure: boolean };

export type ProxyServer = Target & {
  /** Errors name the proxy by this, never by its address, which may hold a password. */
  variable: string;
  login: { user: string; password: string } | null;
};

export function targetOf(url: URL): Target {
  const isSecure = url.protocol === "https:";
  return { host: bareHost(url), port: Number(url.port) || (isSecure ? 443 : 80), isSecure };
}

export const authorityOf = ({ host, port }: Target): string =>
  `${host.includes(":") ? `[${host}]` : host}:${port}`;

/** As for curl, the lower case wins. An empty variable counts as unset. */
function readVariable(env: Variables, name: string): { variable: string; value: string } | null {
  const variable = [name.toLowerCase(), name].find((spelling) => env[spelling]?.trim());
  return variable ? { variable, value: env[variable]?.trim() ?? "" } : null;
}

function readProxy(env: Variables, name: string): ProxyServer | null {
  const found = readVariable(env, name);
  if (!found) return null;
  const { variable, value } = found;
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  // With a bare / ? or # in the password, the user's name would be taken for the host.
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== "/")
    throw new LazyError(
      "invalid",
      `${variable} must be the address of an HTTP or HTTPS proxy, like http://user:password@proxy.example.com:3128. Percent-encode any / ? # or % in the password.`,
    );
  const login = { user: decode(url.username), password: decode(url.password) };
  return { ...targetOf(url), variable, login: login.user || login.password ? login : null };
}

function isExempt(env: Variables, host: string, port?: number): boolean {
  const list = readVariable(env, "NO_PROXY");
  return list !== null && readNoProxy(list.value, list.variable)(host, port);
}

/** The proxy that leads to `target`, or null to dial it directly. Throws if a variable is malformed. */
export function proxyFor(target: Target, env: Variables = process.env): ProxyServer | null {
  if (isLoopbackHost(target.host)) return null;
  const name = target.isSecure ? "HTTPS_PROXY" : "HTTP_PROXY";
  // NO_PROXY comes first: the variable may name a SOCKS proxy, for other programs.
  return readVariable(env, name) && !isExempt(env, target.host, target.port) ? readProxy(env, name) : null;
}

/** Whether some scheme and port of this host would be reached through a proxy. */
export function mayUseProxy(host: string, env: Variables = process.env): boolean {
  const hasProxy = readProxy(env, "HTTPS_PROXY") ?? readProxy(env, "HTTP_PROXY");
  return hasProxy !== null && !isLoopbackHost(host) && !isExempt(env, host);
}

/** Lazy's server at a plain, internal address is on the install's own network, where no proxy leads. */
export function isOwnNetwork({ host, isSecure }: Target): boolean {
  return !isSecure && isInternalHost(host);
}

export function loginHeaders({ login }: ProxyServer): Record<string, string> {
  if (!login) return {};
  const pair = Buffer.from(`${login.user}:${login.password}`).toString("base64");
  return { "proxy-authorization": `Basic ${pair}` };
}

/** Throws if a variable is malformed. */
export function checkProxies(env: Variables): void {
  if ([readProxy(env, "HTTPS_PROXY"), readProxy(env, "HTTP_PROXY")].some(Boolean)) isExempt(env, "");
}
