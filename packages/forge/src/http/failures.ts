import { isLazyError, LazyError } from "@lazy/core/errors";
import type { ForgeWords } from "@lazy/core/forge/words";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { z } from "zod";
import type { Forge, ForgeCalls } from "../forge";
import { rateLimited } from "./rate-limited";

const DEFAULT_RATE_LIMIT_MS = 60_000;
const MAX_RATE_LIMIT_MS = 2 * 3_600_000;

/** A failed request, in the shape of octokit's RequestError. With no `response`, the network failed. */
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

export function errorMessage(error: unknown): string {
  const message = error instanceof Error ? error.message.replace(/ - https?:\/\/\S+$/, "") : "";
  return clip(oneLine(message), 300).replace(/\.?$/, ".");
}

/** A catch handler that gives `fallback` for these expected statuses. */
export function fallbackOn<T>(statuses: number[], fallback: T): (error: unknown) => T {
  return (error) => {
    if (statuses.includes(statusOf(error) ?? 0)) return fallback;
    throw error;
  };
}

function rateLimitMs({ status, message, response }: z.infer<typeof requestError>): number | null {
  if (!response || (status !== 403 && status !== 429)) return null;
  const {
    "retry-after": after,
    "x-ratelimit-remaining": left,
    "x-ratelimit-reset": reset,
  } = response.headers;
  if (after) return 1000 * Number(after) || DEFAULT_RATE_LIMIT_MS;
  if (left === "0") return 1000 * Number(reset) - Date.now() || DEFAULT_RATE_LIMIT_MS;
  return status === 429 || /rate limit/i.test(message) ? DEFAULT_RATE_LIMIT_MS : null;
}

/** Turns a failed request into a `LazyError` that names the next step. */
function toLazyError(forgeName: string, error: unknown): unknown {
  const failure = requestError.safeParse(error).data;
  if (!failure) return error;
  if (isLazyError(failure.cause)) return failure.cause;
  const { status, response } = failure;
  const wait = rateLimitMs(failure);
  if (wait !== null) {
    const retry_at = new Date(Date.now() + Math.min(Math.max(wait, 1000), MAX_RATE_LIMIT_MS)).toISOString();
    return rateLimited(forgeName, retry_at);
  }
  if (!response || status >= 500) {
    const cause = response ? `status ${status}` : errorMessage(error).slice(0, -1);
    return new LazyError("forge_unreachable", `${forgeName} does not answer (${cause}).`);
  }
  const next = [401, 403, 404].includes(status)
    ? " If Lazy has lost its access, an admin connects the project again, in its settings or with lazy project connect."
    : "";
  return new LazyError("forge_refused", `${forgeName} answered ${status}: ${errorMessage(error)}${next}`, {
    forge_status: status,
  });
}

/** Runs calls to a forge and maps their errors. A malformed response, such as a proxy's error page, is an outage. */
export async function withForgeErrors<T>(forgeName: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw toLazyError(forgeName, error);
    throw new LazyError(
      "forge_unreachable",
      `The answer is not one of ${forgeName}'s. Check the API's address.`,
    );
  }
}

/** A forge whose calls throw only what `Forge` promises. */
export function withErrorsMapped(words: ForgeWords, forge: ForgeCalls): Forge {
  const calls: [string, (...args: never[]) => Promise<unknown>][] = Object.entries(forge);
  const wrapped = calls.map(([name, call]) => [
    name,
    (...args: never[]) => withForgeErrors(words.name, () => call(...args)),
  ]);
  return { ...words, ...(Object.fromEntries(wrapped) as ForgeCalls) };
}
