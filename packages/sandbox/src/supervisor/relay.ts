import type { ServerHttp2Stream } from "node:http2";
import { createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";

const waiting = new Map<string, Socket[]>();

/** Listens on loopback. Writes one byte once it does, and one for each connection that awaits `accept`. */
export function listen(stream: ServerHttp2Stream, port: string): void {
  const sockets: Socket[] = [];
  waiting.set(port, sockets);
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    sockets.push(socket.on("error", () => {}));
    stream.write(".");
  });
  server.on("error", (error) => stream.destroy(error));
  server.listen(Number(port), "127.0.0.1", () => stream.write("."));
  stream.on("close", () => server.close());
}

/** Joins the oldest waiting connection to this stream. */
export function accept(stream: ServerHttp2Stream, port: string): void {
  const socket = waiting.get(port)?.shift();
  if (!socket) throw new Error("No connection is waiting.");
  pipeline(socket, stream, () => {});
  pipeline(stream, socket, () => socket.destroySoon());
}
