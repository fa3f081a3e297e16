import { GATE_NAME, type ListedPull, type Requirement } from "@lazy/core/forge/facts";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Forge } from "../forge";
import type { Client, Repo } from "./client";
import type { BranchRules } from "./rules";
import { readStanding, type Standing } from "./standing";
import { listThreads } from "./threads";

// Finds what a pull request lacks, of which REST says only "blocked".

type Found = { unmet: Requirement[]; hasQueue: boolean };

/** A pull request can wait days for a review, so GraphQL is asked again only once it has changed. */
const known = new LRUCache<string, Found>({ max: 10_000 });

const commitShape = z.object({
  commit: z.object({ verification: z.object({ verified: z.boolean() }).optional() }),
});

export type Blocked = {
  pull: ListedPull;
  rules: BranchRules;
  /** Differs whenever the pull request or its access does. */
  version: string;
  /** If it has just been read, nothing is taken from the cache. */
  standing: Standing | null;
};

export async function findUnmet(
  client: Client,
  at: Repo,
  listChecks: Forge["listChecks"],
  blocked: Blocked,
): Promise<Found> {
  const { pull, rules, version, standing } = blocked;
  const key = JSON.stringify([version, rules]);
  const found = (!standing && known.get(key)) || (await beyondChecks(client, at, blocked));
  known.set(key, found);

  const required = rules.checks.filter((name) => name !== GATE_NAME);
  const checks = required.length ? await listChecks(pull.head) : [];
  // Lazy reads a cancelled run as skipped, which GitHub would not let pass. That falls to the general message.
  const lacking = required.filter((name) => {
    const runs = checks.filter((check) => check.name === name);
    return !runs.length || runs.some(({ state }) => state === "pending" || state === "failed");
  });
  return { ...found, unmet: [...lacking.map((name) => ({ kind: "check", name }) as const), ...found.unmet] };
}

async function beyondChecks(client: Client, at: Repo, { pull, rules, standing }: Blocked): Promise<Found> {
  const { reviewDecision, classic, queue } = standing ?? (await readStanding(client, at, pull.number));
  const unmet: Requirement[] = [];
  if (reviewDecision === "REVIEW_REQUIRED") unmet.push({ kind: "review" });
  if (reviewDecision === "CHANGES_REQUESTED") unmet.push({ kind: "changes" });
  if (rules.needsSignatures || classic?.requiresSignatures) {
    const commits = await client.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/commits", {
      ...at,
      pull_number: pull.number,
      per_page: 100,
    });
    const isUnsigned = z
      .array(commitShape)
      .parse(commits)
      .some(({ commit }) => !commit.verification?.verified);
    if (isUnsigned) unmet.push({ kind: "signatures" });
  }
  if (rules.needsResolvedThreads || classic?.requiresConversationResolution) {
    const threads = await listThreads(client, at, pull.number);
    if (threads.some(({ isResolved }) => !isResolved)) unmet.push({ kind: "threads" });
  }
  return { unmet, hasQueue: queue !== null };
}
