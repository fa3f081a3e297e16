import type { AppRouter } from "@lazy/api/router";
import { fetchServer } from "@lazy/network/fetch-server";
import { asRunnerServer, type RunnerServer, runnerHeaders } from "@lazy/runner/server-calls";
import { createTRPCClient, httpLink } from "@trpc/client";

/** The runner API of the server at `url`. */
export function connectServer(url: string, token: string): RunnerServer {
  const link = httpLink({ url: `${url}/api/trpc`, headers: runnerHeaders(token), fetch: fetchServer });
  return asRunnerServer(createTRPCClient<AppRouter>({ links: [link] }).runner);
}
