import { privateAuthorities } from "./authorities";
import { checkProxies, type Variables } from "./proxies";

/** For a program's start. Throws if a proxy variable is malformed, or a file of certificates is of no use. */
export function checkNetwork(env: Variables): void {
  checkProxies(env);
  privateAuthorities(env);
}
