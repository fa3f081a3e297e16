import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

export type ReceivedMail = { to: string[]; headers: string; body: string };

/** A real SMTP server on a loopback port, which keeps what it is sent. With a certificate, it offers STARTTLS. */
export async function startMailServer(certificate?: { key: Buffer; cert: Buffer }) {
  const mails: ReceivedMail[] = [];
  const state = { refuses: false };
  const smtp = new SMTPServer({
    ...certificate,
    disabledCommands: certificate ? ["AUTH"] : ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    closeTimeout: 100,
    async onData(stream, { envelope }, done) {
      const [headers, ...rest] = (await text(stream)).split("\r\n\r\n");
      if (state.refuses) return done(new Error("The mailbox is full"));
      const unquoted = rest.join("\n\n").replaceAll("=\r\n", "").replaceAll("=3D", "=");
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), headers, body: unquoted });
      done();
    },
  });
  // A client that does not trust the certificate hangs up.
  smtp.on("error", () => {});
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  return Object.assign(state, {
    url: `smtp://127.0.0.1:${smtp.server.address().port}`,
    mailsTo: (address: string) => mails.filter(({ to }) => to.includes(address)),
    close: () => new Promise<void>((resolve) => smtp.close(resolve)),
  });
}

/** Stands in for a webhook's receiver. It answers with `status`, and sends `/away?to=URL` on. */
export async function startReceiver() {
  const posts: { headers: IncomingHttpHeaders; body: string }[] = [];
  const state = { status: 200 };
  const http = createServer(async (request, response) => {
    const location = new URL(request.url, "http://receiver").searchParams.get("to");
    if (location) return response.writeHead(307, { location }).end();
    const body = await text(request);
    if (state.status === 200) posts.push({ headers: request.headers, body });
    response.writeHead(state.status).end("the receiver's own words");
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address() as AddressInfo;
  return Object.assign(state, {
    port,
    url: `http://127.0.0.1:${port}`,
    posts,
    close: () => http.close().closeAllConnections(),
  });
}
