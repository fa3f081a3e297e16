import { z } from "zod";
import { line } from "../http/shapes";
import type { Client, Repo } from "./client";
import { ask, GraphqlRefusal, pullIn } from "./graphql";

// What only GraphQL says of a pull request: its place in a merge queue, its reviews' verdict, and the classic
// protection that REST shows to admins alone.

const QUEUE_FIELDS = `
  isInMergeQueue
  isMergeQueueEnabled
  mergeQueue { configuration { mergeMethod } }
  timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
    nodes { ... on RemovedFromMergeQueueEvent { reason } }
  }`;

const queryWith = (fields: string) => `query Standing($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      id
      merged
      reviewDecision
      baseRef { refUpdateRule { requiresSignatures requiresConversationResolution requiresLinearHistory } }
      ${fields}
    }
  }
}`;

const classicShape = z.object({
  requiresSignatures: z.boolean(),
  requiresConversationResolution: z.boolean(),
  requiresLinearHistory: z.boolean(),
});

const standingShape = z
  .object({
    id: z.string(),
    merged: z.boolean(),
    reviewDecision: z.string().nullable(),
    baseRef: z.object({ refUpdateRule: classicShape.nullable() }).nullable(),
    isMergeQueueEnabled: z.boolean().default(false),
    isInMergeQueue: z.boolean().default(false),
    mergeQueue: z.object({ configuration: z.object({ mergeMethod: line.nullable() }).nullable() }).nullish(),
    timelineItems: z.object({ nodes: z.array(z.object({ reason: line.nullable() })) }).optional(),
  })
  .transform((found) => {
    const leftQueue = found.timelineItems?.nodes[0]?.reason?.toLowerCase().replaceAll("_", " ");
    return {
      id: found.id,
      reviewDecision: found.reviewDecision,
      classic: found.baseRef?.refUpdateRule ?? null,
      /** Null if the target has no merge queue. */
      queue: found.isMergeQueueEnabled
        ? { method: found.mergeQueue?.configuration?.mergeMethod?.toLowerCase() }
        : null,
      isQueued: found.isInMergeQueue,
      /** The queue also removes what it merges, and REST may say `merged` a little later. */
      isMerged: found.merged || leftQueue === "merged",
      leftQueue,
    };
  });

export type Standing = z.output<typeof standingShape>;

export async function readStanding(client: Client, at: Repo, number: number): Promise<Standing> {
  const answer = await ask(client, queryWith(QUEUE_FIELDS), { ...at, number }).catch((error: unknown) => {
    // An older Enterprise Server has no merge queue.
    if (error instanceof GraphqlRefusal && error.isUnknownField)
      return ask(client, queryWith(""), { ...at, number });
    throw error;
  });
  return pullIn(standingShape, answer);
}
