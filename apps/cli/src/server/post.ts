import type { ClientRequest, IncomingMessage } from "node:http";
import type { Call } from "@lazy/network/request";

/** The part of a `Response` that tRPC's client and `signedFetch` use. */
export type Answer = Pick<Response, "status" | "json"> & {
  headers: Pick<Headers, "get">;
  body?: Response["body"];
};

/** No keep-alive: an idle connection may have been closed by the next call, which would then be lost. */
async function begin(url: string, call: Call): Promise<ClientRequest> {
  // The usual local call loads nothing more. Only TLS needs the server name, and Node takes 5 ms to compute it.
  if (url.startsWith("http:") && !process.env.http_proxy && !process.env.HTTP_PROXY)
    return process
      .getBuiltinModule("node:http")
      .request(url, { ...call, agent: false, ...{ servername: "" } });
  const { createHttpClient } = await import("@lazy/network/request");
  const { isOwnNetwork, targetOf } = await import("@lazy/network/proxies");
  return createHttpClient(url, isOwnNetwork(targetOf(new URL(url))) ? { proxy: null } : {})(url, call);
}

/** A small `fetch` for one JSON answer. Loading Node's own takes longer than most whole commands. */
export async function post(url: string | URL | Request, init: RequestInit): Promise<Answer> {
  const request = await begin(String(url), {
    method: "POST",
    headers: init.headers as Record<string, string>,
    signal: init.signal ?? undefined,
  });
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request.on("response", resolve).on("error", reject).end(init.body);
  });
  let text = "";
  for await (const part of response.setEncoding("utf8")) text += part;
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name.toLowerCase()]?.toString() ?? null },
    json: async () => JSON.parse(text),
  };
}
