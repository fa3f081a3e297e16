import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { isIP, type LookupFunction } from "node:net";
import type { ModelAccess } from "@lazy/core/runner/assignment";
import { scriptedModel } from "@lazy/sample/scripted-model";
import { MODEL_APIS } from "./model-apis";

const CONNECT_MS = 15_000;
const SILENCE_MS = 10 * 60_000;

export type UpstreamRequest = {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body: Buffer;
  signal: AbortSignal;
};
export type UpstreamAnswer = {
  status: number;
  headers: IncomingMessage["headers"];
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
};
export type Upstream = (request: UpstreamRequest) => Promise<UpstreamAnswer>;

export function scriptedUpstream(): Upstream {
  const model = scriptedModel();
  return async ({ path, body, ...init }) => {
    const response = await model(
      new Request(`http://model${path}`, { ...init, body: body.length ? body : null }),
    );
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { status: response.status, headers: Object.fromEntries(response.headers), body: [bytes] };
  };
}

function pinTo(address: string): LookupFunction {
  const family = isIP(address);
  return (_host, options, found) =>
    options.all ? found(null, [{ address, family }]) : found(null, address, family);
}

/** Adds the real key. It follows no redirect, and shares no connection with a run pinned elsewhere. */
export function providerUpstream(access: Extract<ModelAccess, { key: string }>): Upstream {
  return ({ method, path, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const url = new URL(access.endpoint.replace(/\/+$/, "") + path);
      const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, {
        method,
        headers: {
          ...headers,
          ...(access.is_bearer
            ? { authorization: `Bearer ${access.key}` }
            : MODEL_APIS[access.kind].keyHeader(access.key)),
          "accept-encoding": "identity",
        },
        agent: false,
        lookup: access.pinned_address ? pinTo(access.pinned_address) : undefined,
        timeout: CONNECT_MS,
        signal,
      });
      request.on("socket", (socket) => socket.once("connect", () => socket.setTimeout(SILENCE_MS)));
      request.on("timeout", () => request.destroy(new Error("the connection timed out")));
      request.on("error", reject);
      request.on("response", (answer) =>
        resolve({ status: answer.statusCode ?? 502, headers: answer.headers, body: answer }),
      );
      request.end(body);
    });
}
