import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Relay = {
  url: string;
  /** Drops every connection and each new one, until `mend`. */
  cut(): void;
  mend(): void;
  /** Every byte that has gone either way. */
  traffic(): string;
  close(): void;
};

/** A network between a client and the server on this loopback port. */
export async function startRelay(port: number): Promise<Relay> {
  const sockets = new Set<Socket>();
  const seen: Buffer[] = [];
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) {
      sockets.add(socket.on("data", (data) => seen.push(data)));
      socket.on("error", () => [near.destroy(), far.destroy()]).on("close", () => sockets.delete(socket));
    }
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut,
    mend() {
      isCut = false;
    },
    traffic: () => Buffer.concat(seen).toString("latin1"),
    close() {
      server.close();
      cut();
    },
  };
}
