import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectTls } from "node:tls";
import { isLazyError, messageOf } from "@lazy/core/errors";
import { trustOptions } from "./authorities";
import { pinTo } from "./pin";
import { certificateProblem, proxyDown, proxyRefusal, proxySilent } from "./problems";
import { authorityOf, loginHeaders, type ProxyServer, type Target } from "./proxies";

/** For each step: the connection, the proxy's answer and a TLS handshake. */
const STEP_MS = 12_000;

/** Ends the socket if `step` fails or is slow. */
async function within<T>(socket: Socket, step: Promise<T>): Promise<T> {
  const slow = Object.assign(new Error("the connection timed out"), { code: "ETIMEDOUT" });
  const timer = setTimeout(() => socket.destroy(slow), STEP_MS);
  // An error that comes before the next user listens must not end the process.
  socket.on("error", () => {});
  try {
    return await step;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function open({ host, port, isSecure }: Target, options: ConnectionOptions = {}): Promise<Socket> {
  const socket = isSecure
    ? connectTls({ host, port, ...(!isIP(host) && { servername: host }), ...trustOptions(), ...options })
    : connect({ host, port, lookup: options.lookup });
  await within(socket, once(socket, isSecure ? "secureConnect" : "connect"));
  return socket.setNoDelay(true).setKeepAlive(true, 60_000);
}

const reasonOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? messageOf(error);

export function dialProxy(proxy: ProxyServer): Promise<Socket> {
  return open(proxy).catch((error: unknown) => {
    if (isLazyError(error)) throw error;
    throw certificateProblem(`the proxy in ${proxy.variable}`, error) ?? proxyDown(proxy, reasonOf(error));
  });
}

/** A raw connection to `target` through the proxy. It is asked for by name, since proxies filter by name. */
export async function tunnel(proxy: ProxyServer, target: Target): Promise<Socket> {
  const socket = await dialProxy(proxy);
  const path = authorityOf(target);
  const headers = { host: path, connection: "keep-alive", ...loginHeaders(proxy) };
  const asked = request({ createConnection: () => socket, method: "CONNECT", path, headers }).end();
  const [{ statusCode = 0 }, , head] = (await within(socket, once(asked, "connect")).catch(
    (error: unknown) => {
      throw reasonOf(error) === "ETIMEDOUT" ? proxySilent(proxy, target) : proxyDown(proxy, reasonOf(error));
    },
  )) as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode > 299) {
    socket.destroy();
    throw proxyRefusal(proxy, target, statusCode);
  }
  // A server that speaks first, as SSH does, may have done so already.
  if (head.length > 0) socket.unshift(head);
  return socket;
}

/**
 * A connection on which to speak HTTP to `target`. With a proxy and no TLS it ends at the proxy, since most allow
 * a tunnel only to port 443. `pinned` is what the address rule gave.
 */
export async function dial(
  target: Target,
  proxy: ProxyServer | null,
  pinned: string | null,
): Promise<Socket> {
  if (proxy && !target.isSecure) return dialProxy(proxy);
  const way = proxy ? { socket: await tunnel(proxy, target) } : pinned ? { lookup: pinTo(pinned) } : {};
  return open(target, { ...way, ALPNProtocols: ["http/1.1"] }).catch((error: unknown) => {
    way.socket?.destroy();
    throw certificateProblem(target.host, error) ?? error;
  });
}
