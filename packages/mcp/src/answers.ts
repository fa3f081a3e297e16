import { parseJson } from "@lazy/core/text/parse-json";
import {
  ErrorCode,
  isJSONRPCErrorResponse,
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  type JSONRPCErrorResponse,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import { createParser } from "eventsource-parser";
import { ServerProblem } from "./connection";

const NO_RESULT = "It ended its answer without a result. Check its own log, or try again.";

type Failure = JSONRPCErrorResponse["error"];

/** What one HTTP exchange owes to a request. */
export type Answer = {
  /** Passes the body on. If it ends with no response and nothing to resume from, the request fails. */
  watch(body: AsyncIterable<Uint8Array>, isStream: boolean): AsyncIterable<Uint8Array>;
  /** No response will come. */
  giveUp(): void;
};

/**
 * The SDK leaves a request open when its answer ends with no response. This hands it an error in the response's
 * place. Lazy's own has a `ServerProblem` as its data.
 */
export function trackAnswers(
  deliver: (response: JSONRPCErrorResponse) => void,
): (sent: { body: unknown; resumesAt: string | null }) => Answer | null {
  const resumable = new Map<string | null, RequestId>();

  function answerTo(id: RequestId): Answer {
    let [isAnswered, lastEventId] = [false, ""];
    let stray: Failure | undefined;

    function read(json: string): void {
      for (const message of [parseJson(json)].flat()) {
        const isError = isJSONRPCErrorResponse(message);
        if (!isError && !isJSONRPCResultResponse(message)) continue;
        isAnswered ||= String(message.id) === String(id);
        if (isError && message.id === undefined) stray = message.error;
      }
    }

    function giveUp(): void {
      const own = { code: ErrorCode.InternalError, message: NO_RESULT, data: new ServerProblem(NO_RESULT) };
      // What the SDK itself finds wrong with the answer says more, so it goes first.
      setImmediate(deliver, { jsonrpc: "2.0", id, error: stray ?? own });
    }

    async function* watch(body: AsyncIterable<Uint8Array>, isStream: boolean): AsyncGenerator<Uint8Array> {
      const decoder = new TextDecoder();
      const events = createParser({
        onEvent({ id: eventId, event, data }) {
          lastEventId = eventId || lastEventId;
          if ((event || "message") === "message") read(data);
        },
      });
      let plain = "";
      for await (const chunk of body) {
        const text = decoder.decode(chunk, { stream: true });
        if (isStream) events.feed(text);
        else plain += text;
        yield chunk;
      }
      read(plain);
      if (isAnswered) return;
      if (lastEventId && !stray) resumable.set(lastEventId, id);
      else giveUp();
    }

    return { watch, giveUp };
  }

  return ({ body, resumesAt }) => {
    const sent = typeof body === "string" ? parseJson(body) : null;
    const id = isJSONRPCRequest(sent) ? sent.id : resumable.get(resumesAt);
    return id === undefined ? null : answerTo(id);
  };
}
