import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";

/**
 * Offers a tunnel through the proxy to one connection on a loopback port. Ssh then needs no ProxyCommand, which
 * would be one more program to install and to hand the proxy's password.
 */
export async function withLocalPort<T>(tunnel: Socket, use: (port: number) => Promise<T>): Promise<T> {
  const listener = createServer({ noDelay: true }, (ssh) => {
    listener.close();
    pipeline(ssh, tunnel, ssh, () => {});
  });
  try {
    await once(listener.listen(0, "127.0.0.1"), "listening");
    return await use((listener.address() as AddressInfo).port);
  } finally {
    listener.close();
    tunnel.destroy();
  }
}
