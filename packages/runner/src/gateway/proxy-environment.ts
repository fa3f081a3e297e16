import { GATEWAY_URL } from "./gateway";

const OWN_HOSTS = ["localhost", "127.0.0.1", "::1", "sandbox"];

/** Sends a sandbox's programs through the proxy, except to the gateway, its own servers and `serviceNames`. */
export function proxyEnvironment(
  serviceNames: string[] = [],
  gatewayUrl: string = GATEWAY_URL,
): Record<string, string> {
  const direct = [...OWN_HOSTS, ...serviceNames].join(",");
  return {
    // Programs differ in the case that they read: curl ignores HTTP_PROXY.
    http_proxy: gatewayUrl,
    https_proxy: gatewayUrl,
    no_proxy: direct,
    HTTP_PROXY: gatewayUrl,
    HTTPS_PROXY: gatewayUrl,
    NO_PROXY: direct,
    YARN_HTTP_PROXY: gatewayUrl,
    YARN_HTTPS_PROXY: gatewayUrl,
  };
}
