import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestForge } from "./test-forge";

/**
 * A proxy in front of a real Gitea, so that a test can play an outage. Gitea's webhooks come to it too, at
 * `/relay?to=URL`, so that a test can drop or change them.
 */
export async function startFront(hooks: () => Pick<TestForge, "interfere" | "post"> & { backend: string }) {
  const http = createServer(async (incoming, outgoing) => {
    const { interfere, post, backend } = hooks();
    const { method, headers } = incoming;
    const { pathname, searchParams } = new URL(incoming.url, backend);
    if (pathname === "/relay") {
      const own = Object.entries(headers).filter(([name]) => /^(x-|content-type)/.test(name));
      post({ url: searchParams.get("to"), headers: Object.fromEntries(own), body: await text(incoming) });
      return outgoing.end();
    }
    const fault = interfere?.(method, pathname);
    if (fault)
      return outgoing.writeHead(fault.status, Object.fromEntries(fault.headers)).end(await fault.text());
    const onward = request(backend + incoming.url, { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    close: () => http.close().closeAllConnections(),
  };
}
