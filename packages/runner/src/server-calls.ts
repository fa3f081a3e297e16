import { ERROR_CODES, type ErrorBody, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";

export type { RunnerServer } from "@lazy/core/runner/protocol";

/** A little longer than the server ever holds a call. */
export const CALL_TIMEOUT_MS = LIMITS.longestWaitMs + 5000;

/** The server's error as a `LazyError`; null if this is not one, as from a proxy or a broken connection. */
export function readServerError(body: unknown): LazyError | null {
  const { code, message, ...details } = (body ?? {}) as Partial<ErrorBody>;
  return code && Object.hasOwn(ERROR_CODES, code) ? new LazyError(code, String(message), details) : null;
}
