import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { HostedRepository } from "./repository";
import { isBlocked, reviewDecision, ruleOf, threadsOf } from "./rules";

// The stand-in's GraphQL API. Each query is validated and run against GitHub's published schema.

const require = createRequire(import.meta.url);
let schema: unknown;

class Refusal extends Error {}

const nodeId = (repo: HostedRepository, pull) => `PR_${repo.json.id}_${pull.number}`;

function pageOf(rows: unknown[], { first, after = null }) {
  if (!(first >= 1 && first <= 100)) throw new Error("A connection needs `first`, from 1 to 100.");
  const end = Number(after) + first;
  return {
    nodes: rows.slice(Number(after), end),
    pageInfo: { hasNextPage: end < rows.length, endCursor: String(end) },
  };
}

function queueNode(repo: HostedRepository, branch: string) {
  const rule = ruleOf(repo, branch, "merge_queue");
  const entries = repo.queue.entries.map(({ pull, commit }, index) => ({
    position: index + 1,
    state: "AWAITING_CHECKS",
    headCommit: commit && { oid: commit },
    pullRequest: () => pullNode(repo, pull),
  }));
  return rule && { configuration: { mergeMethod: rule.merge_method }, entries: (at) => pageOf(entries, at) };
}

function pullNode(repo: HostedRepository, pull) {
  const threads = threadsOf(repo, pull).map(({ id }) => ({
    isResolved: repo.resolved.has(id),
    comments: (at) => pageOf([{ fullDatabaseId: String(id) }], at),
  }));
  const removals = pull.leftQueue
    ? [{ __typename: "RemovedFromMergeQueueEvent", reason: pull.leftQueue }]
    : [];
  return {
    id: nodeId(repo, pull),
    number: pull.number,
    merged: pull.merged,
    headRefOid: pull.head.sha,
    isInMergeQueue: repo.queue.has(pull.number),
    isMergeQueueEnabled: Boolean(queueNode(repo, pull.base.ref)),
    mergeQueue: queueNode(repo, pull.base.ref),
    reviewDecision: reviewDecision(repo, pull),
    baseRef: { refUpdateRule: null },
    reviewThreads: (at) => pageOf(threads, at),
    timelineItems: { nodes: removals },
  };
}

function rootOf(repositories: HostedRepository[]) {
  const byId = (id: string) =>
    repositories
      .flatMap((repo) => repo.pulls.map((pull) => ({ repo, pull })))
      .find(({ repo, pull }) => nodeId(repo, pull) === id);
  return {
    repository({ owner, name }) {
      const repo = repositories.find(({ json }) => json.full_name === `${owner}/${name}`);
      if (!repo) throw new Refusal("Could not resolve to a Repository.");
      return {
        mergeQueue: ({ branch }) => queueNode(repo, branch),
        pullRequest: ({ number }) =>
          pullNode(
            repo,
            repo.pulls.find((pull) => pull.number === number),
          ),
      };
    },
    async enqueuePullRequest({ input }) {
      const { repo, pull } = byId(input.pullRequestId);
      if (input.expectedHeadOid !== pull.head.sha) throw new Refusal("The head is not the expected one.");
      if (repo.queue.has(pull.number)) throw new Refusal("Pull request is already in the queue.");
      if (await isBlocked(repo, pull)) throw new Refusal("Pull request has unmet requirements.");
      await repo.queue.add(pull.number);
      return {};
    },
    async dequeuePullRequest({ input }) {
      const { repo, pull } = byId(input.id);
      if (!repo.queue.has(pull.number)) throw new Refusal("Pull request is not in the queue.");
      await repo.queue.remove(pull.number, "manual");
      return {};
    },
  };
}

/** `repositories` are those that the token reaches. A fault is a query or an answer that the schema does not allow. */
export async function answerGraphql(repositories: HostedRepository[], { query, variables }) {
  // Loaded late: the schema is large, and most tests never ask.
  const { buildClientSchema, graphql } = require("graphql");
  const file = new URL("schema.json", import.meta.resolve("@octokit/graphql-schema"));
  schema ??= buildClientSchema(JSON.parse(readFileSync(file, "utf8")), { assumeValid: true });
  const rootValue = rootOf(repositories);
  const { data, errors } = await graphql({ schema, source: query, variableValues: variables, rootValue });
  return {
    body: { data, errors: errors?.map(({ message }) => ({ type: "UNPROCESSABLE", message })) },
    faults: (errors ?? []).flatMap((error) => (error.originalError instanceof Refusal ? [] : error.message)),
  };
}
