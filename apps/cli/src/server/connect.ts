import type { AppRouter } from "@lazy/api/router";
import { LIMITS } from "@lazy/core/limits";
import { createTRPCClient, httpLink, httpSubscriptionLink, splitLink, type TRPCClient } from "@trpc/client";
import { EventSource } from "eventsource";
import { Failure, invalid } from "../failure";

export type Api = TRPCClient<AppRouter>;

/** A query that takes this long has met a server that is frozen or gone. */
const QUERY_MS = LIMITS.longestWaitMs + 35_000;

export type Send = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** The server's address, and a `fetch` that signs in and accepts only Lazy's own answers. */
export function reach(env: NodeJS.ProcessEnv): { server: string; send: Send } {
  const server = serverOf(env.LAZY_URL?.trim() || "http://localhost:3000");
  const token = env.LAZY_TOKEN?.trim();
  if (!token) {
    throw new Failure({
      code: "unauthenticated",
      message: `LAZY_TOKEN is not set. Make an API token in the web app at ${server}, and set LAZY_TOKEN to it.`,
    });
  }
  if (!/^[\x20-\x7e]+$/.test(token))
    throw invalid("LAZY_TOKEN holds a line break or an unusual character. Copy it again.");

  const unreachable = (cause: string): Failure =>
    new Failure({
      code: "unreachable",
      message: `Lazy cannot be reached at ${server}: ${cause}. Check that it is running, and that LAZY_URL names it.`,
    });

  async function send(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
    const headers = { ...init.headers, authorization: `Bearer ${token}` };
    const response = await fetch(url, { ...init, headers, redirect: "manual" }).catch((error: Error) => {
      if (error.name === "AbortError") throw error;
      const cause = error.cause as NodeJS.ErrnoException | undefined;
      throw unreachable(cause?.code ?? cause?.message ?? "it did not answer");
    });
    if (response.status === 202 || /json|event-stream/.test(response.headers.get("content-type") ?? ""))
      return response;
    await response.body?.cancel();
    const location = response.headers.get("location");
    throw unreachable(
      location ? `it redirects to ${location}` : `the answer (HTTP ${response.status}) is not Lazy's`,
    );
  }

  return { server, send };
}

export function connect(env: NodeJS.ProcessEnv): Api {
  const { server, send } = reach(env);
  const url = `${server}/api/trpc`;
  const timed: typeof send = (input, init) => {
    const signals = [AbortSignal.timeout(QUERY_MS), ...(init?.signal ? [init.signal] : [])];
    return send(input, { ...init, signal: AbortSignal.any(signals) });
  };
  return createTRPCClient<AppRouter>({
    links: [
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: httpSubscriptionLink({ url, EventSource, eventSourceOptions: { fetch: send } }),
        false: splitLink({
          condition: ({ type }) => type === "query",
          true: httpLink({ url, fetch: timed, methodOverride: "POST" }),
          // No time limit of ours: a first clone of a large origin takes long.
          false: httpLink({ url, fetch: send }),
        }),
      }),
    ],
  });
}

/** The address of any of Lazy's pages will do. */
function serverOf(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url.origin;
  throw invalid("LAZY_URL is not an http or https address. Set it to one such as http://localhost:3000.");
}
