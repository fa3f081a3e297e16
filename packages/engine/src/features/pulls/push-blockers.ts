import { type Leak, secretInFiles, secretInHistory } from "@lazy/core/accept/leaks";
import { ciUnapproved, except, isCiDefinition, protectedChanges } from "@lazy/core/accept/protected-files";
import type { Reason } from "@lazy/core/errors";
import { neutralise } from "@lazy/core/text/harmless";
import { contains, mergeBase } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { branchOf } from "../../branches/branch-of";
import { leakFinder } from "../../branches/find-leaks";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";

/** `tip` is the target's, `copy` the origin's copy of the branch, and `cleared` a commit whose secrets a person allowed. */
export type PlannedPush = { commit: string; tip: string; copy: string | null; cleared: string | null };

/** `needsSquash`: a secret is only in commits that the agent may not rewrite. */
export type PushBlockers = { commit: string; reasons: Reason[]; needsSquash: boolean };

/** Why a task's branch must not go to the origin. */
export async function pushBlockers(engine: Engine, task: Task, push: PlannedPush): Promise<PushBlockers> {
  const { commit, tip, copy, cleared } = push;
  const repo = repoOf(engine, task.projectId);
  const { base, floor, approvals, adoptedName } = branchOf(task);
  const fork = (await mergeBase(repo, tip, commit)) ?? base;
  const finder = await leakFinder(engine, task.projectId);
  const inHistory = await finder.inHistory(commit, [tip, copy, cleared]);
  const isNew = ({ name }: Leak) => inHistory.some((leak) => leak.name === name && leak.path !== null);
  // A secret that a person's own commits have is on the origin already.
  const from = (adoptedName && copy) || fork;
  const inFiles = inHistory.length ? (await finder.inFiles({ from, to: commit })).filter(isNew) : [];
  const isFixed = await Promise.all(
    inHistory.slice(0, 20).map((leak) => contains(repo, floor, leak.commit ?? commit)),
  );

  const ciSince = async (from: string) =>
    protectedChanges(await changedFiles(repo, from, commit), [])
      .filter(({ path }) => isCiDefinition(path))
      .map((change) => ({ ...change, path: neutralise(change.path) }));
  const unapproved = except(await ciSince(fork), approvals).map(({ path }) => path);
  // What someone has pushed there by hand has run already.
  const unsent = copy && unapproved.length ? (await ciSince(copy)).map(({ path }) => path) : unapproved;
  const ci = unapproved.filter((path) => unsent.includes(path));

  const secret = inFiles.length ? secretInFiles(inFiles) : secretInHistory(inHistory, true);
  return {
    commit,
    reasons: [
      ...(inHistory.length ? [secret] : []),
      ...(ci.length ? [ciUnapproved(ci.map(finder.mask.text))] : []),
    ],
    needsSquash: inFiles.length === 0 && isFixed.includes(true),
  };
}
