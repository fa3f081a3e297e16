import type { AppRouter } from "@lazy/api/router";
import { type ErrorBody, isLazyError, namesTokenFault } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { VERSION, VERSION_HEADER, versionMismatch } from "@lazy/core/version";
import { networkProblemIn } from "@lazy/network/problems";
import {
  createTRPCClient,
  httpBatchLink,
  httpSubscriptionLink,
  splitLink,
  type TRPCClient,
} from "@trpc/client";
import { EventSource } from "eventsource";
import { Failure, invalid } from "../failure";
import { type Answer, post } from "./post";
import { progressLink } from "./progress-link";
import type { Target } from "./target";

export type Api = TRPCClient<AppRouter>;

/** If a query takes this long, the server is frozen or gone. */
const QUERY_MS = LIMITS.longestWaitMs + 35_000;

type Send<Got> = (url: string | URL | Request, init?: RequestInit) => Promise<Got>;

/** Someone who is logging in has no token yet. */
type Reachable = Pick<Target, "server"> & Partial<Target>;

/** A `fetch` that signs in, and accepts answers only from a Lazy server of a compatible version. */
export function signedFetch<Got extends Answer>(
  { server, token, isFromVariable }: Reachable,
  transport: (url: string | URL | Request, init: RequestInit) => Promise<Got>,
): Send<Got> {
  const unreachable = (cause: string): Failure =>
    new Failure({
      code: "unreachable",
      message: `Lazy cannot be reached at ${server}: ${cause}. Check that it is running, and that LAZY_URL or your login names it.`,
    });

  async function faultOf(answer: Answer): Promise<Failure | null> {
    const { status, headers } = answer;
    if (status !== 202 && !/json|event-stream/.test(headers.get("content-type") ?? "")) {
      const location = headers.get("location");
      return unreachable(
        location ? `it redirects to ${location}` : `the answer (HTTP ${status}) is not Lazy's`,
      );
    }
    const mismatch = versionMismatch(headers.get(VERSION_HEADER) ?? VERSION, VERSION);
    if (mismatch) return new Failure({ code: "wrong_version", message: mismatch });
    if (status !== 401) return null;
    const { error } = (await answer.json()) as { error?: ErrorBody & { data?: { lazy?: ErrorBody } } };
    const refusal = error?.data?.lazy ?? error;
    if (refusal && namesTokenFault(refusal)) return new Failure(refusal);
    const message = isFromVariable
      ? `LAZY_TOKEN is not, or no longer, valid at ${server}. Make another on your account page, or unset it and run \`lazy login\`.`
      : `Your login has expired or was revoked. Run \`lazy login ${server}\`.`;
    return new Failure({ code: "unauthenticated", message });
  }

  return async (url, init = {}) => {
    const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await transport(url, { ...init, headers, redirect: "manual" }).catch((error: Error) => {
      const problem = networkProblemIn(error);
      if (problem)
        throw new Failure({
          code: "unreachable",
          message: `Lazy cannot be reached at ${server}. ${problem.message}`,
        });
      if (isLazyError(error, "invalid")) throw invalid(error.message);
      const cause = (error.cause ?? error) as NodeJS.ErrnoException;
      if (cause.name === "TimeoutError") throw unreachable("it did not answer");
      throw error.name === "AbortError" ? error : unreachable(cause.code ?? cause.message);
    });
    const fault = await faultOf(response);
    if (!fault) return response;
    if (response.status !== 401) await response.body?.cancel();
    throw fault;
  };
}

export function connect(target: Reachable, headers: Record<string, string> = {}): Api {
  const send = signedFetch(target, post) as Send<Response>;
  const stream = signedFetch(target, async (url, init) => {
    // V8 would otherwise optimise fetch's WebAssembly HTTP parser, and the process would wait for that at
    // exit.
    process.getBuiltinModule("node:v8").setFlagsFromString("--liftoff-only");
    return (await import("@lazy/network/fetch-server")).fetchServer(url, init);
  });
  const url = `${target.server}/api/trpc`;
  const timed: typeof send = (input, init) => {
    const signals = [AbortSignal.timeout(QUERY_MS), ...(init?.signal ? [init.signal] : [])];
    return send(input, { ...init, signal: AbortSignal.any(signals) });
  };
  // Batches of one, because tRPC's plain link loads Node's `fetch` just to check for form data.
  const calls = { url, headers, maxItems: 1, methodOverride: "POST" } as const;
  return createTRPCClient<AppRouter>({
    links: [
      progressLink,
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: httpSubscriptionLink({ url, EventSource, eventSourceOptions: { fetch: stream } }),
        false: splitLink({
          condition: ({ type }) => type === "query",
          true: httpBatchLink({ ...calls, fetch: timed }),
          // No timeout, because the first clone of a large origin is slow.
          false: httpBatchLink({ ...calls, fetch: send }),
        }),
      }),
    ],
  });
}
