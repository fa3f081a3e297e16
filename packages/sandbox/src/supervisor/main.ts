import { createServer, type ServerHttp2Stream } from "node:http2";
import { Duplex } from "node:stream";
import { acceptStreams } from "@lazy/streams/streams";
import { SESSION_OPTIONS } from "../wire";
import { endAll, killOthers } from "./kill-others";
import { ONLY_ENDS } from "./mode";
import { accept, dial, knock, listen } from "./relay";
import { run, signal } from "./run";

// Agents end their own servers with `pkill node`, which must miss this process.
process.title = "lazy-supervisor";

const ROUTES: Record<string, (stream: ServerHttp2Stream, ...args: string[]) => void | Promise<void>> = {
  run,
  listen,
  accept,
  dial,
  knock,
  signal: (stream, id, name) => {
    signal(id, name as NodeJS.Signals);
    stream.end();
  },
  "kill-others": async (stream) => {
    await killOthers();
    stream.end();
  },
};

const server = createServer(SESSION_OPTIONS);
acceptStreams(server, async (stream, [name = "", ...args]) => {
  try {
    const route = ROUTES[name];
    if (!route) throw new Error(`No such route: ${name}`);
    await route(stream, ...args);
  } catch (error) {
    if (!stream.destroyed) console.error(error);
    stream.destroy(error as Error);
  }
});

if (ONLY_ENDS) void endAll(0);
else {
  // When the host goes, so does this process, and with it everything in the sandbox.
  process.stdin.on("end", () => endAll(0));
  process.on("SIGTERM", () => endAll(1));
  server.on("sessionError", () => endAll(1));
  server.emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }));
}
