import type { IncomingHttpHeaders } from "node:http";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { ModelAccess } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { errorAnswer, type GatewayAnswer, type GatewayRequest, type Route } from "./gateway";
import type { Meter } from "./meter";
import { lastingFailure, unreachable } from "./model-failures";
import { anthropicUpstream, scriptedUpstream } from "./model-upstream";
import { redact } from "./redact";

const MESSAGES = "/v1/messages";
const PATHS = [
  ["POST", MESSAGES],
  ["POST", `${MESSAGES}/count_tokens`],
  ["GET", "/v1/models"],
] as const;

const SENT_HEADERS = /^(accept|content-type|user-agent|x-app|anthropic-(version|beta))$/;
const RETURNED_HEADERS =
  /^(content-type|request-id|retry-after(-ms)?|x-should-retry|anthropic-ratelimit-.*)$/;
const ERROR_BODY_BYTES = 64 * 1024;
/** A shorter key may be an ordinary word, and masking it would damage the model's replies. */
const DISTINCT_KEY_CHARS = 16;

export type ModelRouteOptions = {
  meter: Meter;
  /** Called on the first failure that trying again would not cure. */
  onFailure(outcome: Outcome): void;
  /** How long an endpoint may stay unreachable. */
  patienceMs?: number;
};

function pickHeaders(headers: IncomingHttpHeaders, names: RegExp, without = ""): Record<string, string> {
  const picked = Object.entries(headers).filter(([name]) => names.test(name));
  const texts = picked.map(([name, value]) => [name, String(value)] as const);
  return Object.fromEntries(texts.filter(([, value]) => !without || !value.includes(without)));
}

async function readStart(body: AsyncIterable<Uint8Array>): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= ERROR_BODY_BYTES) break;
  }
  return String(bytes);
}

/** The model API, on the listed paths only. */
export function modelRoutes(
  access: ModelAccess,
  { meter, onFailure, patienceMs = 45_000 }: ModelRouteOptions,
): Route[] {
  if (access.kind === "none") return [];
  const upstream = access.kind === "scripted" ? scriptedUpstream() : anthropicUpstream(access);
  const key = access.kind === "anthropic" ? access.key : "";
  const distinctKey = key.length >= DISTINCT_KEY_CHARS ? key : "";
  let hasAnswered = false;
  let unreachableSince: number | null = null;

  async function forward(method: string, path: string, request: GatewayRequest): Promise<GatewayAnswer> {
    const { body, signal } = request;
    const query = request.query.get("beta") === "true" ? "?beta=true" : "";
    const sent = {
      method,
      path: path + query,
      headers: pickHeaders(request.headers, SENT_HEADERS),
      body,
      signal,
    };
    const answer = await upstream(sent).catch((error: NodeJS.ErrnoException) => error);
    if (answer instanceof Error) {
      const cause = answer.code ?? messageOf(answer);
      if (access.kind === "anthropic" && !signal.aborted) {
        unreachableSince ??= Date.now();
        if (Date.now() - unreachableSince >= patienceMs) onFailure(unreachable(access.endpoint, cause));
      }
      return errorAnswer(502, `The model endpoint cannot be reached (${cause}).`);
    }
    unreachableSince = null;

    const { status } = answer;
    const headers = pickHeaders(answer.headers, RETURNED_HEADERS, distinctKey);
    if (status >= 300) {
      const text = await readStart(redact(answer.body, key));
      // Some endpoints offer nothing but messages, and the CLI does without the rest.
      const failure = path === MESSAGES ? lastingFailure(status, text, hasAnswered) : null;
      if (failure) onFailure(failure);
      return { status: status < 400 ? 502 : status, headers, body: [text] };
    }
    const masked = redact(answer.body, distinctKey);
    if (path !== MESSAGES) return { status, headers, body: masked };
    hasAnswered = true;
    const isStream = headers["content-type"]?.includes("text/event-stream") ?? false;
    return { status, headers, body: meter.watch(masked, isStream) };
  }

  return PATHS.map(([method, path]) => ({
    method,
    path,
    maxBodyBytes: method === "POST" ? LIMITS.modelRequestBytes : 0,
    answer: (request) => forward(method, path, request),
  }));
}
