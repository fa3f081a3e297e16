import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { createServer } from "node:http2";
import { request as httpsRequest } from "node:https";
import { type Duplex, pipeline } from "node:stream";
import { type PreviewAssignment, TUNNEL_PROTOCOL } from "@lazy/core/runner/assignment";
import type { Sandbox } from "@lazy/sandbox/sandbox";
import { acceptStreams, sessionOptions } from "@lazy/streams/streams";

const CONNECT_MS = 30_000;

/** Dials Lazy's listener for previews, and joins each stream that comes back to one of the declared ports. */
export async function openTunnel(
  { tunnel_url, tunnel_token, ports }: PreviewAssignment,
  sandbox: Sandbox,
): Promise<{ closed: Promise<unknown>; close(): void }> {
  const request = (tunnel_url.startsWith("https:") ? httpsRequest : httpRequest)(tunnel_url, {
    headers: { connection: "Upgrade", upgrade: TUNNEL_PROTOCOL, authorization: `Bearer ${tunnel_token}` },
    agent: false,
    timeout: CONNECT_MS,
  });
  request.on("timeout", () => request.destroy(new Error("the connection timed out")));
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
