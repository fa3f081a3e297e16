import type { AppRouter } from "@lazy/api/router";
import { type ErrorBody, errorBody, isLazyError, isWorthRetrying } from "@lazy/core/errors";
import { isTRPCClientError } from "@trpc/client";

const NO_ANSWER: ErrorBody = {
  code: "internal",
  message: "Lazy did not answer. Check your connection and that the server is running, then try again.",
};

/** What to tell a person about a call that failed. */
export function failureOf(error: unknown): ErrorBody {
  if (isLazyError(error)) return errorBody(error);
  return (isTRPCClientError<AppRouter>(error) && error.data?.lazy) || NO_ANSWER;
}

export function isUnanswered(error: unknown): boolean {
  return failureOf(error) === NO_ANSWER;
}

export function isTransient(error: unknown): boolean {
  return isWorthRetrying(failureOf(error));
}
