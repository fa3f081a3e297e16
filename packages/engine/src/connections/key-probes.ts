import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { LazyError, messageOf } from "@lazy/core/errors";
import { type Connection, withConnectionHeaders } from "@lazy/core/models/connection";
import { type ModelProtocol, REPLY_PATHS } from "@lazy/core/models/protocols";
import { formOf, type ReplyForm } from "@lazy/core/models/reply-form";
import { readUpTo } from "@lazy/core/read-up-to";

const TIMEOUT_MS = 15_000;
const READ_BYTES = 4096;

export type Probe = "list_models" | "empty_request" | "unknown_model";

/** `said` is the start of the body. */
export type ProbeAnswer = { status: number; form: ReplyForm; said: string };

/** Well formed, and as short as may be, in case a server answers whatever model is named. */
function unknownModelRequest(protocol: ModelProtocol): object {
  const [model, messages] = ["lazy-key-test", [{ role: "user", content: "Hi" }]];
  return protocol === "responses"
    ? { model, input: messages, max_output_tokens: 16 }
    : { model, messages, max_tokens: 1 };
}

/** Follows no redirect. */
export async function sendProbe(connection: Connection, probe: Probe): Promise<ProbeAnswer> {
  const { protocol, endpoint, pinned_address } = connection;
  const isList = probe === "list_models";
  const url = new URL(endpoint + (isList ? "/v1/models" : REPLY_PATHS[protocol]));
  const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, {
    method: isList ? "GET" : "POST",
    ...(pinned_address && { hostname: pinned_address }),
    headers: withConnectionHeaders(connection, {
      host: url.host,
      "content-type": "application/json",
      ...(protocol === "messages" && { "anthropic-version": "2023-06-01" }),
    }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  // A failure during the answer also fails its body.
  request.on("error", () => {});
  request.end(
    isList ? undefined : JSON.stringify(probe === "empty_request" ? {} : unknownModelRequest(protocol)),
  );
  try {
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const said = String((await readUpTo(response, READ_BYTES)).bytes);
    return { status: response.statusCode ?? 500, form: formOf(said), said };
  } catch (caught) {
    const error = caught as NodeJS.ErrnoException;
    const cause = error.name === "AbortError" ? "no answer in time" : (error.code ?? messageOf(error));
    throw new LazyError(
      "key_rejected",
      `Lazy cannot reach ${endpoint} to test the key (${cause}). Check the endpoint and this server's network. The key was not saved.`,
    );
  }
}
