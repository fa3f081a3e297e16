import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import { type Connection, withConnectionHeaders } from "@lazy/core/models/connection";
import { createHttpClient, type HttpClient } from "@lazy/network/request";
import { scriptedModel } from "@lazy/sample/scripted-model";

const SILENCE_MS = 10 * 60_000;
/** An unused connection is closed after this long, which also clears up after a run. */
const IDLE_MS = 60_000;
/** The errors of an idle connection that the endpoint or a router has dropped. */
const STALE_CODES = ["ECONNRESET", "EPIPE", "ETIMEDOUT"];

export type UpstreamRequest = {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body: Buffer;
  signal: AbortSignal;
};
export type UpstreamAnswer = {
  status: number;
  headers: IncomingMessage["headers"];
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** The gateway, not the agent, asked for the usage in it. */
  hasUnaskedUsage?: true;
};
export type Upstream = (request: UpstreamRequest) => Promise<UpstreamAnswer>;

export function scriptedUpstream(): Upstream {
  const model = scriptedModel();
  return async ({ path, body, ...init }) => {
    const response = await model(
      new Request(`http://model${path}`, { ...init, body: body.length ? body : null }),
    );
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { status: response.status, headers: Object.fromEntries(response.headers), body: [bytes] };
  };
}

/**
 * Adds the real key and headers, and follows no redirect. Each run has a connection pool of its own: Node pools by host
 * name, so a shared one could hand a run a connection to an address that it is not pinned to.
 */
export function connectionUpstream(access: Connection): Upstream {
  const { endpoint, pinned_address: pinned } = access;
  const pool = createHttpClient(endpoint, { pinned, keepAlive: true, timeout: IDLE_MS });

  function send({ method, path, headers, body, signal }: UpstreamRequest, client: HttpClient): ClientRequest {
    const request = client(endpoint.replace(/\/+$/, "") + path, {
      method,
      headers: withConnectionHeaders(access, { ...headers, "accept-encoding": "identity" }),
      signal,
    });
    request.setTimeout(SILENCE_MS, () => request.destroy(new Error("the connection timed out")));
    // A failure during the answer also fails its body, where it is handled.
    return request.on("error", () => {}).end(body);
  }

  return async (request) => {
    const pooled = send(request, pool);
    return answerTo(pooled).catch((error: NodeJS.ErrnoException) => {
      if (!pooled.reusedSocket || !STALE_CODES.includes(error.code ?? "")) throw error;
      // The pool's other connections may be stale too.
      return answerTo(send(request, createHttpClient(endpoint, { pinned })));
    });
  };
}

async function answerTo(request: ClientRequest): Promise<UpstreamAnswer> {
  const [answer] = (await once(request, "response")) as [IncomingMessage];
  return { status: answer.statusCode ?? 502, headers: answer.headers, body: answer };
}
