import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";

/** Every name that only the proxy knows ends so. The ending is reserved, so no DNS has it. */
const DOMAIN = "acme.example";
const LOGIN = { user: "corp\\ana", password: "dummy p@ss:w/rd#1" };

function makeCertificates(folder: string) {
  const openssl = (...args) => execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  const authority = ["-subj", "/CN=Acme authority", "-addext", "keyUsage=critical,keyCertSign"];
  openssl("req", "-x509", ...newKey, ...authority, "-days", "2", "-keyout", "ca.key", "-out", "ca.pem");
  const names = ["-subj", "/CN=Acme", "-addext", `subjectAltName=DNS:*.${DOMAIN},IP:127.0.0.1`];
  openssl("req", "-new", ...newKey, ...names, "-keyout", "host.key", "-out", "host.csr");
  const sign = (days: string) => {
    const signer = ["-CA", "ca.pem", "-CAkey", "ca.key", "-copy_extensions", "copy"];
    openssl("x509", "-req", "-in", "host.csr", ...signer, "-days", days, "-out", "host.pem");
    return { key: readFileSync(join(folder, "host.key")), cert: readFileSync(join(folder, "host.pem")) };
  };
  return { valid: sign("2"), expired: sign("-1") };
}

export type CompanyNetwork = Awaited<ReturnType<typeof startCompanyNetwork>>;

/**
 * A proxy that asks for a login, and a certificate authority. The proxy leads only to the loopback servers that
 * `host` has named, and puts TLS before them on port 443.
 */
export async function startCompanyNetwork() {
  const folder = mkdtempSync(join(tmpdir(), "lazy-company-"));
  const certificates = makeCertificates(folder);
  const ports = new Map<string, number>();
  const sockets = new Set<{ destroy(): void }>();
  const basic = Buffer.from(`${LOGIN.user}:${LOGIN.password}`).toString("base64");

  function refusalOf({ headers }, host: string): number | null {
    if (headers["proxy-authorization"] !== `Basic ${basic}`) return 407;
    return self.refusal ?? (ports.has(host) ? null : 503);
  }

  function forward(incoming, outgoing) {
    const { hostname, pathname, search } = new URL(incoming.url);
    const status = refusalOf(incoming, hostname);
    // As Squid's does, the page quotes the request.
    if (status)
      return outgoing.writeHead(status, { "x-squid-error": "ERR 0" }).end(JSON.stringify(incoming.headers));
    self.log.push(`${incoming.method} ${incoming.url}`);
    const { "proxy-authorization": _, ...headers } = incoming.headers;
    const to = { host: "127.0.0.1", port: ports.get(hostname), path: pathname + search };
    const onward = request({ ...to, method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  }

  function tunnel(incoming, client) {
    const [host, port] = incoming.url.split(":");
    const status = refusalOf(incoming, host);
    sockets.add(client.on("error", () => {}));
    if (status) return client.end(`HTTP/1.1 ${status} No\r\ncontent-length: 0\r\n\r\n`);
    self.log.push(`CONNECT ${incoming.url}`);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    const certificate = certificates[self.isExpired ? "expired" : "valid"];
    const near = port === "443" ? new TLSSocket(client, { isServer: true, ...certificate }) : client;
    pipeline(near, connect(ports.get(host), "127.0.0.1"), near, () => {});
  }

  const servers = [createServer(forward), createSecureServer(certificates.valid, forward)];
  for (const server of servers) await once(server.on("connect", tunnel).listen(0, "127.0.0.1"), "listening");
  const login = `${encodeURIComponent(LOGIN.user)}:${encodeURIComponent(LOGIN.password)}`;
  const [url, secureUrl] = ["http", "https"].map(
    (scheme, at) => `${scheme}://${login}@127.0.0.1:${servers[at].address().port}`,
  );

  const self = {
    url,
    /** The same proxy, spoken to over TLS. */
    secureUrl,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: join(folder, "ca.pem") },
    /** For a server on 127.0.0.1 that speaks TLS itself. */
    certificate: certificates.valid,
    /** Matches the password in each form in which it travels. */
    password: new RegExp([LOGIN.password, encodeURIComponent(LOGIN.password), basic.slice(0, 24)].join("|")),
    /** What it let through. */
    log: [] as string[],
    /** While set, it answers with this status. */
    refusal: null as number | null,
    isExpired: false,
    /** Gives the loopback server at `address` a name, and returns that. */
    host(label: string, address: string): string {
      ports.set(`${label}.${DOMAIN}`, Number(new URL(address).port));
      return `${label}.${DOMAIN}`;
    },
    /** Ends open connections too, so that the next call asks the proxy again. */
    reset() {
      Object.assign(self, { log: [], refusal: null, isExpired: false });
      for (const socket of sockets) socket.destroy();
      for (const server of servers) server.closeAllConnections();
    },
    close() {
      self.reset();
      for (const server of servers) server.close();
      rmSync(folder, { recursive: true });
    },
  };
  return self;
}
