import { dial } from "./dial";
import { type NetworkProblem, networkProblemIn, proxyRefusal } from "./problems";
import { authorityOf, type ProxyServer, type Target } from "./proxies";

/**
 * The settings that lead git over HTTP the same way. They hold the proxy's password, so they must be passed by
 * environment. `bundle` is a file with the text of `trustedBundle`.
 */
export function gitNetworkConfig(proxy: ProxyServer | null, bundle: string | null): [string, string][] {
  const config: [string, string][] = [];
  if (bundle) config.push(["http.sslCAInfo", bundle], ["http.proxySSLCAInfo", bundle]);
  if (!proxy) return config;
  const { login, isSecure } = proxy;
  const user = login ? `${encodeURIComponent(login.user)}:${encodeURIComponent(login.password)}@` : "";
  const address = `${isSecure ? "https" : "http"}://${user}${authorityOf(proxy)}`;
  return [...config, ["http.proxy", address], ["http.proxyAuthMethod", "basic"]];
}

/** Why git could not connect. Its own words differ with each curl and TLS library, so this tries the same way. */
export async function diagnoseGit(
  stderr: string,
  target: Target,
  proxy: ProxyServer | null,
  pinned: string | null,
): Promise<NetworkProblem | null> {
  if (proxy && /error: 407/.test(stderr)) return proxyRefusal(proxy, target, 407);
  const [, why = ""] = /unable to access '.*?': (?!The requested URL)(.*)/.exec(stderr) ?? [];
  if (!(proxy ? why : /certificate|SSL/.test(why))) return null;
  return dial(target, proxy, pinned).then((socket) => {
    socket.destroy();
    return null;
  }, networkProblemIn);
}
