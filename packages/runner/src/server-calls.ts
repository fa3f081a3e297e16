import { ERROR_CODES, type ErrorBody, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { PROTOCOL, PROTOCOL_HEADER, type RunnerServer } from "@lazy/core/runner/protocol";

export type { RunnerServer };

/** A little longer than the server ever holds a call. */
export const CALL_TIMEOUT_MS = LIMITS.longestWaitMs + 5000;

/** Without both of these, fetch keeps a copy of all that it uploads. */
export const STREAMED = { redirect: "error", window: null } as const;

export function runnerHeaders(token: string): Record<string, string> {
  return { authorization: `Bearer ${token}`, [PROTOCOL_HEADER]: String(PROTOCOL) };
}

type Mutation<Input, Output> = { mutate(input: Input, options: { signal: AbortSignal }): Promise<Output> };

/** The `runner` part of a tRPC client. */
type RunnerClient = {
  [Name in keyof RunnerServer]: Mutation<
    Parameters<RunnerServer[Name]>[0],
    Awaited<ReturnType<RunnerServer[Name]>>
  >;
};

/** The server's error as a `LazyError`; null if this is not one, as from a proxy or a broken connection. */
export function asLazyError(body: unknown): LazyError | null {
  const { code, message, ...details } = (body ?? {}) as Partial<ErrorBody>;
  return code && Object.hasOwn(ERROR_CODES, code) ? new LazyError(code, String(message), details) : null;
}

/** Why a plain request failed. `words` are for an answer that is not Lazy's, as from a proxy. */
export async function failureIn(response: Response, words: string): Promise<LazyError> {
  const answer = (await response.json().catch(() => null)) as { error?: unknown } | null;
  return (
    asLazyError(answer?.error) ?? new LazyError(response.status >= 500 ? "internal" : "forbidden", words)
  );
}

function call<Input, Output>(procedure: Mutation<Input, Output>): (input: Input) => Promise<Output> {
  return (input) =>
    procedure.mutate(input, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) }).catch((error: unknown) => {
      throw asLazyError((error as { data?: { lazy?: unknown } } | null)?.data?.lazy) ?? error;
    });
}

export function asRunnerServer(client: RunnerClient): RunnerServer {
  return {
    hello: call(client.hello),
    claim: call(client.claim),
    heartbeat: call(client.heartbeat),
    conversation: call(client.conversation),
    branch: call(client.branch),
    spend: call(client.spend),
    append: call(client.append),
    notes: call(client.notes),
    save: call(client.save),
    next: call(client.next),
    rescue: call(client.rescue),
    stage: call(client.stage),
    result: call(client.result),
  };
}
