import { randomUUID } from "node:crypto";
import type { Refusal } from "./script";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;

export function countTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}

/** Both APIs put a refusal under `error`. */
export function refusalResponse({ status, message, code, headers }: Refusal): Response {
  const error = { type: ERROR_TYPES[status] ?? "api_error", message, code };
  return Response.json({ type: "error", error, request_id: newId("req") }, { status, headers });
}

export function streamResponse(events: { type: string }[]): Response {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream; charset=utf-8" } });
}
