import { acceptBlockers } from "@lazy/core/accept/blockers";
import type { Reason } from "@lazy/core/errors";
import { neutralise } from "@lazy/core/text/harmless";
import type { Task } from "@lazy/db/client";
import { treeOf } from "@lazy/git/commits";
import { mergeOver } from "@lazy/git/merge";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { branchOf } from "../tasks/branch-of";

/** Merges the task into `tip` without moving anything. `tree` is what would land, if nothing is in the way. */
export async function weighAccept(
  engine: Engine,
  task: Task,
  tip: string,
  reviewedHead?: string,
): Promise<{ blockers: Reason[]; tree: string | null }> {
  const repo = repoOf(engine, task.projectId);
  const { base, head, target } = branchOf(task);
  const [merge, targetTree] = await Promise.all([mergeOver(repo, base, tip, head), treeOf(repo, tip)]);
  const blockers = acceptBlockers({
    target,
    base,
    head,
    reviewedHead,
    loose: { paths: task.loosePaths, count: task.looseCount },
    merge:
      merge.kind === "clean"
        ? { kind: "clean", changesTarget: merge.tree !== targetTree }
        : { kind: "conflict", paths: merge.paths.map(neutralise) },
  });
  return { blockers, tree: merge.kind === "clean" && !blockers.length ? merge.tree : null };
}

/** Against Lazy's copy of the target, with no call to the origin. */
export async function blockersAsLastSeen(
  engine: Engine,
  task: Task,
  reviewedHead?: string,
): Promise<Reason[]> {
  const { base, target } = branchOf(task);
  const tip = await resolveCommit(repoOf(engine, task.projectId), branchRef(target));
  return (await weighAccept(engine, task, tip ?? base, reviewedHead)).blockers;
}
