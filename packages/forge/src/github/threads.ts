import { LIMITS } from "@lazy/core/limits";
import { z } from "zod";
import { tooLargeError } from "../http/buffer-responses";
import type { Client, Repo } from "./client";
import { ask, pullIn } from "./graphql";

const QUERY = `query Threads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

const threadShape = z.object({
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.string().nullable() })) }),
});

const pageShape = z.object({
  reviewThreads: z.object({
    nodes: z.array(threadShape),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  }),
});

/** `id` is that of the thread's first comment. */
export type Thread = { id: string | null; isResolved: boolean };

export async function listThreads(client: Client, at: Repo, number: number): Promise<Thread[]> {
  const threads: Thread[] = [];
  let after: string | null = null;
  for (let page = 0; page < LIMITS.forgePages; page++) {
    const answer = await ask(client, QUERY, { ...at, number, after });
    const { nodes, pageInfo } = pullIn(pageShape, answer).reviewThreads;
    for (const { isResolved, comments } of nodes)
      threads.push({ id: comments.nodes[0]?.fullDatabaseId ?? null, isResolved });
    if (!pageInfo.hasNextPage) return threads;
    after = pageInfo.endCursor;
  }
  throw tooLargeError();
}
