import type { AppRouter } from "@lazy/api/router";
import { CALL_TIMEOUT_MS, type RunnerServer, readServerError } from "@lazy/runner/server-calls";
import { createTRPCClient, httpLink, isTRPCClientError } from "@trpc/client";

type Mutation<Input, Output> = { mutate(input: Input, options: { signal: AbortSignal }): Promise<Output> };

function call<Input, Output>(procedure: Mutation<Input, Output>): (input: Input) => Promise<Output> {
  return (input) =>
    procedure.mutate(input, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) }).catch((error: unknown) => {
      throw (isTRPCClientError<AppRouter>(error) && readServerError(error.data?.lazy)) || error;
    });
}

/** The runner API of the server at `url`. */
export function connectServer(url: string, token: string): RunnerServer {
  const { runner } = createTRPCClient<AppRouter>({
    links: [httpLink({ url: `${url}/api/trpc`, headers: { authorization: `Bearer ${token}` } })],
  });
  return {
    hello: call(runner.hello),
    claim: call(runner.claim),
    heartbeat: call(runner.heartbeat),
    conversation: call(runner.conversation),
    branch: call(runner.branch),
    spend: call(runner.spend),
    append: call(runner.append),
    save: call(runner.save),
    next: call(runner.next),
    rescue: call(runner.rescue),
    checkHeartbeat: call(runner.checkHeartbeat),
    checkResult: call(runner.checkResult),
  };
}
