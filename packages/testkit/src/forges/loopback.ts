import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

/** Serves a stand-in. Whatever `route` throws is one of its `faults`. */
export async function serveOnLoopback(route: (request: Request) => Promise<Response>, faults: string[]) {
  const answer = (request: Request) =>
    route(request).catch((error) => {
      faults.push(`${request.method} ${request.url}: ${error.stack}`);
      return new Response(null, { status: 500 });
    });
  const http = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(http.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    close: () => new Promise<void>((resolve) => http.close(() => resolve()).closeAllConnections()),
  };
}
