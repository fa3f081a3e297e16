import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Relay = Awaited<ReturnType<typeof startRelay>>;

/**
 * Hands each connection to the next of `targets` on loopback. It checks nobody's health, so a frozen
 * process keeps getting its share. Its own port outlasts their restarts.
 */
export async function startRelay(targets: () => (number | null)[]) {
  const sockets = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const ports = targets().filter((port) => port !== null);
    const port = ports[turn++ % ports.length];
    if (!port) return void client.destroy();
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    sockets.add(client);
    client.on("error", () => {}).on("close", () => sockets.delete(client) && upstream.destroy());
    upstream.on("error", () => client.destroy());
    upstream.on("data", (data: Buffer) => self.losesAnswer?.(data) && client.destroy());
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const self = {
    port: (server.address() as AddressInfo).port,
    /** Picks answers that end their connection and never arrive, though the request was carried out. */
    losesAnswer: null as ((data: Buffer) => boolean) | null,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      server.close();
      self.cut();
    },
  };
  return self;
}
