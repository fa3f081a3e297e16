import type { IncomingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { type ModelProtocol, REPLY_PATHS } from "@lazy/core/models/protocols";
import { formOf, type NoReply, noReplyIn } from "@lazy/core/models/reply-form";
import { secretsOf } from "@lazy/core/models/secrets";
import { readUpTo } from "@lazy/core/read-up-to";
import type { ModelAccess } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import type { Mask } from "@lazy/core/text/mask";
import { type NetworkProblem, networkProblemIn } from "@lazy/network/problems";
import { errorAnswer, type GatewayAnswer, type GatewayRequest, type Route } from "./gateway";
import type { Meter } from "./meter";
import { askingForUsage, withoutUsageChunk } from "./model-chat-usage";
import { lastingFailure, notTheApi } from "./model-failures";
import { PROTOCOL_ROUTES, RETURNED_HEADERS } from "./model-protocols";
import { ERROR_BODY_BYTES, type Refusal, readRefusal } from "./model-refusal";
import { readReply } from "./model-reply";
import { readModelRequest } from "./model-request";
import { connectionUpstream, scriptedUpstream, type Upstream, type UpstreamAnswer } from "./model-upstream";
import { type Masks, masksFor, redact, redactStream } from "./redact";
import type { SpendGate } from "./spend-gate";

const UNREPORTED =
  "The model endpoint did not report the tokens of a reply. Lazy estimates them, at four characters to a token, and counts the estimate against the spend limits.";

const NOT_AN_OBJECT = "The request's body must be one JSON object, in UTF-8 with no byte order mark.";

export type ModelRouteOptions = {
  meter: Meter;
  gate: SpendGate;
  allowsWebSearch: boolean;
  /** Called on a failure that trying again soon would not cure. */
  onFailure(outcome: Outcome): void;
  warn(text: string): void;
};

function pickHeaders(headers: IncomingHttpHeaders, names: RegExp, mask?: Mask): Record<string, string> {
  const picked = Object.entries(headers).filter(([name]) => names.test(name));
  const texts = picked.map(([name, value]) => [name, String(value)] as const);
  return Object.fromEntries(texts.filter(([, value]) => !mask || mask.text(value) === value));
}

async function* followedBy(
  body: AsyncIterable<Uint8Array>,
  last: () => Promise<void>,
): AsyncGenerator<Uint8Array> {
  try {
    yield* body;
  } finally {
    await last();
  }
}

function protocolRoutes(
  protocol: ModelProtocol,
  upstream: Upstream,
  masks: Masks,
  { meter, gate, allowsWebSearch, onFailure, warn }: ModelRouteOptions,
): Route[] {
  const { replies, meteredPaths, freeRoutes, sentHeaders } = PROTOCOL_ROUTES[protocol];
  const replyPaths = replies.map((one) => REPLY_PATHS[one]);
  const metered = [...replyPaths, ...meteredPaths];
  let hasAnswered = false;
  let hasWarned = false;
  let lastProblem = "";

  function endsTheStep(refusal: Refusal): boolean {
    const failure = lastingFailure(refusal, hasAnswered);
    if (failure) onFailure(failure);
    return failure !== null;
  }

  function answerNoApi(path: string, status: number, form: NoReply): GatewayAnswer {
    const { detail, isLasting } = notTheApi(status, form, hasAnswered);
    if (isLasting && replyPaths.includes(path))
      onFailure({ kind: "failed", cause: "model_unreachable", detail });
    return errorAnswer(status >= 400 && isLasting ? status : 502, detail);
  }

  /** The agent tries again while the proxy is down, and few agents show why. */
  function answerNoWay(path: string, { forTenant: detail, isLasting }: NetworkProblem): GatewayAnswer {
    if (isLasting && replyPaths.includes(path)) onFailure({ kind: "failed", cause: "network", detail });
    else if (!isLasting && detail !== lastProblem) warn(`The model endpoint cannot be reached. ${detail}`);
    lastProblem = detail;
    return errorAnswer(502, detail);
  }

  async function passRefusal(path: string, answer: UpstreamAnswer): Promise<GatewayAnswer> {
    const { status } = answer;
    const headers = pickHeaders(answer.headers, RETURNED_HEADERS, masks.inErrors);
    const { bytes, truncated } = await readUpTo(Readable.from(answer.body), ERROR_BODY_BYTES);
    // A cut may fall inside a secret, whose start a mask's stream holds back.
    const text = truncated
      ? masks.inErrors.stream().write(String(bytes))
      : masks.inErrors.text(String(bytes));
    // A proxy's 401 and 429 mean what the API's do, whatever page comes with them.
    if (formOf(text) === "page" && status >= 400 && status !== 401 && status !== 429)
      return answerNoApi(path, status, "page");
    const refusal = readRefusal(status, headers, formOf(text) === "page" ? "a web page" : text);
    // Some endpoints offer nothing but the path for replies, and the CLI does without the rest.
    const mayPass = replyPaths.includes(path) && !endsTheStep(refusal);
    // Codex gives up on a 429, and on some codes of a 503, but backs off from a plain 503.
    if (mayPass && path === REPLY_PATHS.responses && (status === 429 || status === 503)) {
      const busy = errorAnswer(503, `The model API answered ${status}: ${refusal.message}`);
      return { ...busy, headers: { ...headers, ...busy.headers } };
    }
    return { status: status < 400 ? 502 : status, headers, body: [text] };
  }

  async function passReply(path: string, answer: UpstreamAnswer, request: Buffer) {
    const { status } = answer;
    const headers = pickHeaders(answer.headers, RETURNED_HEADERS, masks.inReplies);
    const isMetered = metered.includes(path);
    const reply = await readReply(answer.body).catch((error: unknown) => {
      if (isMetered) meter.unanswered(request);
      throw error;
    });
    const isStream = typeof reply !== "string";
    const body = isStream ? redactStream(reply, masks) : [Buffer.from(redact(reply, masks))];
    if (!isMetered) return { status, headers, body };
    const noReply = !isStream && noReplyIn(reply);
    if (noReply) {
      meter.unanswered(request);
      return answerNoApi(path, status, noReply);
    }
    hasAnswered = true;
    const watched = meter.watch(body, {
      isStream,
      request,
      onError: (error) => endsTheStep(readRefusal(200, {}, JSON.stringify({ error }))),
      onUnreported() {
        if (!hasWarned) warn(UNREPORTED);
        hasWarned = true;
      },
    });
    return {
      status,
      headers: { ...headers, "content-type": isStream ? "text/event-stream" : "application/json" },
      body: followedBy(isStream && answer.hasUnaskedUsage ? withoutUsageChunk(watched) : watched, gate.after),
    };
  }

  async function forward(method: string, path: string, request: GatewayRequest): Promise<GatewayAnswer> {
    const { body, signal } = request;
    const asked = readModelRequest(body, allowsWebSearch);
    if (method === "POST" && !asked) return errorAnswer(400, NOT_AN_OBJECT);
    if (asked && metered.includes(path)) {
      const { model, refusal } = asked;
      if (refusal) return errorAnswer(400, refusal);
      const halt = await gate.before(model, signal);
      if (halt) {
        onFailure(halt);
        return errorAnswer(402, "Lazy has halted this turn.");
      }
    }
    const query = request.query.get("beta") === "true" ? "?beta=true" : "";
    const sent = { method, path: path + query, headers: pickHeaders(request.headers, sentHeaders), signal };
    const isChat = path === REPLY_PATHS.chat_completions;
    const answer = await (isChat ? askingForUsage(upstream) : upstream)({ ...sent, body }).catch(
      (error: NodeJS.ErrnoException) => error,
    );
    if (answer instanceof Error) {
      if (signal.aborted && metered.includes(path)) meter.unanswered(body);
      const problem = networkProblemIn(answer);
      if (problem) return answerNoWay(path, problem);
      return errorAnswer(502, `The model endpoint cannot be reached (${answer.code ?? messageOf(answer)}).`);
    }
    return answer.status >= 300 ? passRefusal(path, answer) : passReply(path, answer, body);
  }

  return [...metered.map((path) => ["POST", path] as const), ...freeRoutes].map(([method, path]) => ({
    method,
    path,
    maxBodyBytes: method === "POST" ? LIMITS.modelRequestBytes : 0,
    answer: (request) => forward(method, path, request),
  }));
}

/** The model API, on the listed paths only. The sample's scripted model speaks every protocol. */
export function modelRoutes(access: ModelAccess, options: ModelRouteOptions): Route[] {
  if (access.kind === "connection")
    return protocolRoutes(access.protocol, connectionUpstream(access), masksFor(secretsOf(access)), options);
  if (access.kind !== "scripted") return [];
  return (["messages", "responses"] as const).flatMap((protocol) =>
    protocolRoutes(protocol, scriptedUpstream(), masksFor({ credentials: [], all: [] }), options),
  );
}
