import { type AgentOptions, type ClientRequest, Agent as HttpAgent, request } from "node:http";
import type { Socket } from "node:net";
import { dial } from "./dial";
import { refusalIn } from "./problems";
import { loginHeaders, type ProxyServer, proxyFor, targetOf } from "./proxies";

export type Call = { method?: string; headers: Record<string, string>; signal?: AbortSignal };

/** As `http.request`, for a URL of the client's origin. */
export type HttpClient = (url: string, call: Call) => ClientRequest;

export type ClientOptions = Pick<AgentOptions, "keepAlive" | "timeout"> & {
  pinned?: string | null;
  /** By default, the one that the variables name. */
  proxy?: ProxyServer | null;
};

/** A client of one origin for Node's own HTTP, with a connection pool of its own. */
export function createHttpClient(origin: string, options: ClientOptions = {}): HttpClient {
  const base = new URL(origin);
  const target = targetOf(base);
  const { pinned = null, proxy = proxyFor(target), ...pooling } = options;
  const agent = Object.assign(new HttpAgent(pooling), {
    protocol: base.protocol,
    defaultPort: target.isSecure ? 443 : 80,
    createConnection(_: unknown, connected: (error: Error | null, socket?: Socket) => void) {
      dial(target, proxy, pinned).then((socket) => connected(null, socket), connected);
    },
  });
  return (address, call) => {
    if (!proxy || target.isSecure) return request(address, { ...call, agent });
    const url = new URL(address);
    const headers = { ...call.headers, ...loginHeaders(proxy) };
    const sent = request(url, { ...call, agent, headers, path: url.origin + url.pathname + url.search });
    return sent.on("response", (answer) => {
      const refusal = refusalIn(proxy, target, answer.statusCode ?? 0, answer.headers);
      if (!refusal) return;
      // Before the caller's own listener takes it for the host's answer.
      sent.emit("error", refusal);
      answer.resume();
    });
  };
}
