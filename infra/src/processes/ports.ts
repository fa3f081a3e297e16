import { randomInt } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** Listens briefly, and returns the port. Rejects with the system's error if it cannot listen. */
export async function tryPort(port: number, host: string): Promise<number> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  await once(server, "listening");
  const address = server.address() as AddressInfo;
  await once(server.close(), "close");
  return address.port;
}

/** It lies below the range that the system gives to any outgoing connection, which could take it before its use. */
export function freePort(): Promise<number> {
  return tryPort(randomInt(20_000, 30_000), "127.0.0.1").catch((error: NodeJS.ErrnoException) =>
    error.code === "EADDRINUSE" ? freePort() : Promise.reject(error),
  );
}
