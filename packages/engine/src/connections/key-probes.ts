import { LazyError, messageOf } from "@lazy/core/errors";
import { type Connection, withConnectionHeaders } from "@lazy/core/models/connection";
import { type ModelProtocol, REPLY_PATHS } from "@lazy/core/models/protocols";
import { formOf, type ReplyForm } from "@lazy/core/models/reply-form";
import { readUpTo } from "@lazy/core/read-up-to";
import { networkProblemIn } from "@lazy/network/problems";
import { request } from "undici";
import { agentFor } from "../kernel/access/guarded-fetch";

const TIMEOUT_MS = 15_000;
/** More than any reply to a probe, which must be whole to be known for one. */
const READ_BYTES = 64 * 1024;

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
  const asked = probe === "empty_request" ? {} : unknownModelRequest(protocol);
  try {
    const { statusCode, body } = await request(endpoint + (isList ? "/v1/models" : REPLY_PATHS[protocol]), {
      method: isList ? "GET" : "POST",
      body: isList ? null : JSON.stringify(asked),
      headers: withConnectionHeaders(connection, {
        "content-type": "application/json",
        ...(protocol === "messages" && { "anthropic-version": "2023-06-01" }),
      }),
      dispatcher: agentFor(pinned_address),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const said = String((await readUpTo(body, READ_BYTES)).bytes);
    return { status: statusCode, form: formOf(said), said };
  } catch (caught) {
    const problem = networkProblemIn(caught);
    if (problem)
      throw new LazyError(
        "key_rejected",
        `Lazy cannot reach ${endpoint} to test the key. ${problem.forTenant} The key was not saved.`,
      );
    const error = caught as NodeJS.ErrnoException;
    const cause = error.name === "TimeoutError" ? "no answer in time" : (error.code ?? messageOf(error));
    throw new LazyError(
      "key_rejected",
      `Lazy cannot reach ${endpoint} to test the key (${cause}). Check the endpoint and this server's network. The key was not saved.`,
    );
  }
}
