import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { join } from "node:path";
import { TLSSocket } from "node:tls";

const HOSTS = ["api.anthropic.com", "api.openai.com"];

export type ProviderProxy = { env: Record<string, string>; close(): Promise<void> };

/** A person's own proxy, which answers for the providers' hosts from the loopback server at `url`, and reaches nothing else. */
export async function startProviderProxy(folder: string, url: string): Promise<ProviderProxy> {
  const pem = execFileSync(
    "openssl",
    [
      ...[
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        "-",
        "-days",
        "2",
        "-subj",
        "/CN=providers",
      ],
      ...["-addext", `subjectAltName=${HOSTS.map((host) => `DNS:${host}`)}`],
      ...["-addext", "basicConstraints=critical,CA:FALSE"],
    ],
    { stdio: ["ignore", "pipe", "ignore"] },
  );
  const certificate = join(folder, "providers.pem");
  writeFileSync(certificate, pem);
  const clients = new Set<Socket>();
  const server = createServer((_, response) => response.writeHead(403).end());
  server.on("connect", (request, client: Socket) => {
    clients.add(client.on("error", () => {}));
    if (!HOSTS.some((host) => request.url === `${host}:443`))
      return client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const secure = new TLSSocket(client, { isServer: true, key: pem, cert: pem });
    const model = connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [secure, model]) socket.on("error", () => client.destroy());
    secure.pipe(model).pipe(secure);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    env: {
      HTTPS_PROXY: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      NODE_EXTRA_CA_CERTS: certificate,
    },
    async close() {
      for (const client of clients) client.destroy();
      await once(server.close(), "close");
    },
  };
}
