import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer } from "node:http2";
import { type Duplex, pipeline } from "node:stream";
import { type PreviewAssignment, TUNNEL_PROTOCOL } from "@lazy/core/runner/assignment";
import { createHttpClient } from "@lazy/network/request";
import type { Sandbox } from "@lazy/sandbox/sandbox";
import { acceptStreams, sessionOptions } from "@lazy/streams/streams";

const CONNECT_MS = 30_000;

/** Dials Lazy's listener for previews, and joins each stream that comes back to one of the declared ports. */
export async function openTunnel(
  { tunnel_url, tunnel_token, ports }: PreviewAssignment,
  sandbox: Sandbox,
): Promise<{ closed: Promise<unknown>; close(): void }> {
  // A plain address is the listener's own, on the install's network.
  const way = tunnel_url.startsWith("https:") ? {} : { proxy: null };
  const request = createHttpClient(tunnel_url, way)(tunnel_url, {
    headers: { connection: "Upgrade", upgrade: TUNNEL_PROTOCOL, authorization: `Bearer ${tunnel_token}` },
  });
  request.setTimeout(CONNECT_MS, () => request.destroy(new Error("the connection timed out")));
  const socket = await new Promise<Duplex>((resolve, reject) => {
    request.on("error", reject).end();
    request.on("response", ({ statusCode }: IncomingMessage) =>
      request.destroy(new Error(`it answered ${statusCode}`)),
    );
    request.on("upgrade", (_, upgraded, head) => {
      upgraded
        .setTimeout(0)
        .on("error", () => {})
        .unshift(head);
      resolve(upgraded);
    });
  });

  const server = createServer(sessionOptions()).on("sessionError", () => socket.destroy());
  acceptStreams(server, (stream, [name]) => {
    const port = Number(name);
    if (ports.includes(port)) pipeline(stream, sandbox.dial(port), stream, () => {});
    else stream.end();
  });
  server.emit("connection", socket);
  return { closed: once(socket, "close").catch(() => {}), close: () => socket.destroy() };
}
