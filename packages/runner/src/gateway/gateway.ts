import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { HostProxy } from "./proxy";

/** On the sandbox's own loopback; a port that a project's servers are unlikely to want. */
export const GATEWAY_PORT = 17_411;
export const GATEWAY_URL = `http://127.0.0.1:${GATEWAY_PORT}`;

export type GatewayRequest = {
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The body before the project's secrets were masked. Nothing of it may leave the runner. */
  unmasked?: Buffer;
  signal: AbortSignal;
};

export type GatewayAnswer = {
  status: number;
  headers: Record<string, string>;
  body: Iterable<Uint8Array | string> | AsyncIterable<Uint8Array>;
};

export type Route = {
  method: string;
  path: string;
  maxBodyBytes: number;
  answer(request: GatewayRequest): Promise<GatewayAnswer>;
};

/** A sandbox's only way out. It opens no port, and serves only connections that it is handed. */
export type Gateway = { serve(connection: Duplex): void; hangUp(): void };

/** In the shape of Anthropic's errors, which the agent's CLI shows well. */
export function errorAnswer(status: number, message: string): GatewayAnswer {
  const body = JSON.stringify({ type: "error", error: { type: "api_error", message } });
  return { status, headers: { "content-type": "application/json" }, body: [body] };
}

export function createGateway(routes: Route[], proxy?: HostProxy): Gateway {
  const connections = new Set<Duplex>();
  let heldBytes = 0;

  async function answer(incoming: IncomingMessage, signal: AbortSignal): Promise<GatewayAnswer> {
    // Only the listed path is ever used, so no spelling of another one gets through.
    const [path, query] = (incoming.url ?? "").split("?");
    const onPath = routes.filter((route) => route.path === path);
    const route = onPath.find(({ method }) => method === incoming.method);
    if (!route) return errorAnswer(onPath.length > 0 ? 405 : 404, "Lazy's gateway does not offer this.");

    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
        bytes += chunk.length;
        heldBytes += chunk.length;
        if (bytes > route.maxBodyBytes)
          return errorAnswer(413, `The request is larger than ${route.maxBodyBytes / 2 ** 20} MB.`);
        if (heldBytes > LIMITS.gatewayHeldBytes) return errorAnswer(429, "Too many large requests at once.");
        chunks.push(chunk);
      }
      const body = Buffer.concat(chunks.splice(0));
      return await route.answer({
        query: new URLSearchParams(query),
        headers: incoming.headers,
        body,
        signal,
      });
    } finally {
      heldBytes -= bytes;
    }
  }

  async function respond(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const hungUp = new AbortController();
    outgoing.on("close", () => hungUp.abort());
    const { status, headers, body } = await answer(incoming, hungUp.signal).catch((error) =>
      errorAnswer(502, `Lazy's gateway got no answer: ${messageOf(error)}`),
    );
    incoming.resume();
    await pipeline(body, outgoing.writeHead(status, headers));
  }

  const server = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    const handle = proxy && !incoming.url?.startsWith("/") ? proxy.forward : respond;
    handle(incoming, outgoing).catch(() => outgoing.destroy());
  });
  if (proxy)
    server.on("connect", (incoming, client, head) => {
      proxy.tunnel(incoming, client, head).catch(() => client.destroy());
    });
  return {
    serve(connection) {
      connections.add(connection.on("close", () => connections.delete(connection)));
      server.emit("connection", connection);
    },
    hangUp() {
      for (const connection of connections) connection.destroy();
    },
  };
}
