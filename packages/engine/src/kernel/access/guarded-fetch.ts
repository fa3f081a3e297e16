import { bareHost } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import { STALL_MS } from "@lazy/git/stalls";
import { createDispatcher } from "@lazy/network/dispatcher";
import { networkProblemIn, proxySilent } from "@lazy/network/problems";
import { proxyFor, targetOf } from "@lazy/network/proxies";
import { type Dispatcher, type RequestInit as SentInit, fetch as send } from "undici";
import type { Engine } from "../engine";
import { checkHost } from "./address-rule";

const MOST_REDIRECTS = 5;
/** The limit for a whole response, even one that keeps arriving. */
const TIMEOUT_MS = 10 * 60_000;

const agents = new Map<string | null, Dispatcher>();

/**
 * An HTTP agent that connects through the proxy or else to the checked address, whatever DNS says by then, and
 * aborts a response that stalls.
 */
export function agentFor(address: string | null): Dispatcher {
  const agent =
    agents.get(address) ?? createDispatcher(address, { headersTimeout: STALL_MS, bodyTimeout: STALL_MS });
  agents.set(address, agent);
  return agent;
}

/**
 * A `fetch` that checks each address against the address rule, after a redirect too.
 * Credentials go only to the first origin.
 */
export function guardedFetch(
  engine: Engine,
  use: Parameters<typeof checkHost>[2],
  timeoutMs = TIMEOUT_MS,
): typeof fetch {
  return async (input, init = {}) => {
    const first = new URL(String(input));
    const signal = AbortSignal.timeout(timeoutMs);
    let url = first;
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const dispatcher = agentFor(await checkHost(engine, bareHost(url), use));
      const headers = new Headers(init.headers);
      if (url.origin !== first.origin) headers.delete("authorization");
      const sent = { ...init, headers: [...headers], signal, dispatcher, redirect: "manual" };
      const response = await send(url, sent as SentInit).catch((error: unknown) => {
        const proxy = signal.aborted && proxyFor(targetOf(url));
        const problem = proxy ? proxySilent(proxy, targetOf(url)) : networkProblemIn(error);
        throw problem ? new LazyError(use.ifUnknown, problem.forTenant) : error;
      });
      const location = response.status >= 301 && response.status <= 308 && response.headers.get("location");
      if (!location) return response as unknown as Response;
      await response.body?.cancel();
      url = new URL(location, url);
      if (!/^https?:$/.test(url.protocol)) break;
    }
    throw new LazyError(use.ifUnknown, `${first.host} redirects to nowhere. Check the address.`);
  };
}
