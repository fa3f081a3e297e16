import { z } from "zod";
import type { Forge, MergeGroup } from "../forge";
import { number, sha } from "../http/shapes";
import type { Client, Repo } from "./client";
import { ask, GraphqlRefusal } from "./graphql";
import { readStanding } from "./standing";

const ENQUEUE = `mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId }
}`;

const DEQUEUE = `mutation Dequeue($id: ID!) {
  dequeuePullRequest(input: { id: $id }) { clientMutationId }
}`;

/** A queue builds at most 100 groups at a time, from its front. */
const ENTRIES = `query Entries($owner: String!, $repo: String!, $branch: String!) {
  repository(owner: $owner, name: $repo) {
    mergeQueue(branch: $branch) {
      entries(first: 100) { nodes { position headCommit { oid } pullRequest { number headRefOid } } }
    }
  }
}`;

const entryShape = z.object({
  position: z.number(),
  headCommit: z.object({ oid: sha }).nullable(),
  pullRequest: z.object({ number, headRefOid: sha }),
});

const entriesShape = z.object({
  repository: z.object({
    mergeQueue: z.object({ entries: z.object({ nodes: z.array(entryShape) }) }).nullable(),
  }),
});

/** Gives GitHub's words if it declines. */
async function mutate(client: Client, mutation: string, variables: object): Promise<GraphqlRefusal | null> {
  try {
    await ask(client, mutation, variables);
    return null;
  } catch (error) {
    if (error instanceof GraphqlRefusal) return error;
    throw error;
  }
}

export function enqueue(client: Client, id: string, head: string): Promise<GraphqlRefusal | null> {
  return mutate(client, ENQUEUE, { id, head });
}

export function queueCalls(client: Client, at: Repo): Pick<Forge, "dequeuePull" | "listMergeGroups"> {
  return {
    async dequeuePull(pull) {
      const { id, isQueued } = await readStanding(client, at, pull);
      const refusal = isQueued && (await mutate(client, DEQUEUE, { id }));
      // It may have left by itself meanwhile.
      if (refusal && (await readStanding(client, at, pull)).isQueued) throw refusal;
    },

    async listMergeGroups(branch): Promise<MergeGroup[]> {
      // Each group has a branch, and that there is none costs nothing to learn.
      const ref = `heads/gh-readonly-queue/${branch}/`;
      const refs = await client.request("GET /repos/{owner}/{repo}/git/matching-refs/{ref}", { ...at, ref });
      if (!z.array(z.unknown()).parse(refs.data).length) return [];
      const { mergeQueue } = entriesShape.parse(await ask(client, ENTRIES, { ...at, branch })).repository;
      const entries = (mergeQueue?.entries.nodes ?? []).toSorted(
        (one, other) => one.position - other.position,
      );
      const pulls = entries.map(({ pullRequest: pull }) => ({ number: pull.number, head: pull.headRefOid }));
      return entries.flatMap(({ headCommit }, index) =>
        headCommit ? { commit: headCommit.oid, pulls: pulls.slice(0, index + 1) } : [],
      );
    },
  };
}
