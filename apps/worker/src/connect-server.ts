import type { AppRouter } from "@lazy/api/router";
import { asRunnerServer, type RunnerServer } from "@lazy/runner/server-calls";
import { createTRPCClient, httpLink } from "@trpc/client";

/** The runner API of the server at `url`. */
export function connectServer(url: string, token: string): RunnerServer {
  const link = httpLink({ url: `${url}/api/trpc`, headers: { authorization: `Bearer ${token}` } });
  return asRunnerServer(createTRPCClient<AppRouter>({ links: [link] }).runner);
}
