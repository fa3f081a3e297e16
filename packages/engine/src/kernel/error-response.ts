import { ERROR_CODES, errorBody, isLazyError } from "@lazy/core/errors";
import type { Engine } from "./engine";
import { retryHeader } from "./rate-limits";

/** Answers a request with what it threw, as JSON. An unexpected error is logged, with `failure` as its message. */
export function errorResponse({ log }: Engine, thrown: unknown, failure: string): Response {
  if (!isLazyError(thrown)) log.error({ err: thrown }, failure);
  const error = errorBody(thrown);
  return Response.json({ error }, { status: ERROR_CODES[error.code].status, headers: retryHeader(error) });
}
