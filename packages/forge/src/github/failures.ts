import { isLazyError, LazyError } from "@lazy/core/errors";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { z } from "zod";
import { rateLimited } from "../rate-limited";
import { GITHUB } from "./site";

const UNNAMED_LIMIT_MS = 60_000;
const LONGEST_LIMIT_MS = 2 * 3_600_000;

/** As octokit throws it. With no `response`, the network failed. */
const requestError = z.object({
  status: z.number(),
  message: z.string(),
  cause: z.unknown().optional(),
  response: z.object({ headers: z.record(z.string(), z.unknown()) }).optional(),
});

export function statusOf(error: unknown): number | null {
  const failure = requestError.safeParse(error).data;
  return failure?.response ? failure.status : null;
}

export function wordsOf(error: unknown): string {
  const message = error instanceof Error ? error.message.replace(/ - https?:\/\/\S+$/, "") : "";
  return clip(oneLine(message), 300).replace(/\.?$/, ".");
}

/** Gives `fallback` for these statuses, which are answers and not faults. */
export function unless<T>(statuses: number[], fallback: T): (error: unknown) => T {
  return (error) => {
    if (statuses.includes(statusOf(error) ?? 0)) return fallback;
    throw error;
  };
}

function limitMs({ status, message, response }: z.infer<typeof requestError>): number | null {
  if (!response || (status !== 403 && status !== 429)) return null;
  const {
    "retry-after": after,
    "x-ratelimit-remaining": left,
    "x-ratelimit-reset": reset,
  } = response.headers;
  if (after) return 1000 * Number(after) || UNNAMED_LIMIT_MS;
  if (left === "0") return 1000 * Number(reset) - Date.now() || UNNAMED_LIMIT_MS;
  return status === 429 || /rate limit/i.test(message) ? UNNAMED_LIMIT_MS : null;
}

/** In Lazy's words, with the next step. */
export function explain(error: unknown): unknown {
  const failure = requestError.safeParse(error).data;
  if (!failure) return error;
  if (isLazyError(failure.cause)) return failure.cause;
  const { status, response } = failure;
  const wait = limitMs(failure);
  if (wait !== null) {
    const retry_at = new Date(Date.now() + Math.min(Math.max(wait, 1000), LONGEST_LIMIT_MS)).toISOString();
    return rateLimited(GITHUB, retry_at);
  }
  if (!response || status >= 500) {
    const cause = response ? `status ${status}` : wordsOf(error).slice(0, -1);
    return new LazyError("forge_unreachable", `GitHub does not answer (${cause}).`);
  }
  const next = [401, 403, 404].includes(status)
    ? " Check that the token or the App's installation still has access to the repository."
    : "";
  return new LazyError("forge_refused", `GitHub answered ${status}: ${wordsOf(error)}${next}`);
}

/** Runs calls to GitHub. An answer of another shape than GitHub's is an outage too, as behind a proxy's error page. */
export async function asking<T>(ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw explain(error);
    throw new LazyError("forge_unreachable", "The answer is not one of GitHub's. Check the API's address.");
  }
}
