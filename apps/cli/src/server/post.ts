import type { IncomingMessage } from "node:http";

/** As much of a `Response` as tRPC's client and the check of an answer read. */
export type Answer = Pick<Response, "status" | "json"> & {
  headers: Pick<Headers, "get">;
  body?: Response["body"];
};

/** `fetch` for one JSON answer. Loading Node's own takes longer than most commands do in all. */
export async function post(url: string | URL | Request, init: RequestInit): Promise<Answer> {
  const isSecure = String(url).startsWith("https:");
  const { request } = isSecure
    ? process.getBuiltinModule("node:https")
    : process.getBuiltinModule("node:http");
  const options = {
    method: "POST",
    headers: init.headers as Record<string, string>,
    signal: init.signal ?? undefined,
    // Only TLS needs the name, and Node takes 5 ms to work it out.
    ...(!isSecure && { servername: "" }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // A connection that is kept could have been closed by the time of the next call, which is then lost.
    request(String(url), { ...options, agent: false }, resolve)
      .on("error", reject)
      .end(init.body);
  });
  let text = "";
  for await (const part of response.setEncoding("utf8")) text += part;
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name.toLowerCase()]?.toString() ?? null },
    json: async () => JSON.parse(text),
  };
}
