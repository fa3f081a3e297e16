import { acceptBlockers } from "@lazy/core/accept/blockers";
import type { Reason } from "@lazy/core/errors";
import { neutralise } from "@lazy/core/text/harmless";
import type { Task } from "@lazy/db/client";
import { treeOf } from "@lazy/git/commits";
import { mergeOver } from "@lazy/git/merge";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import type { Engine } from "../engine";
import { openQuestions } from "../notes/raised-item-views";
import { repoOf } from "../projects/places";
import { branchOf } from "../tasks/branch-of";
import { parentFacts } from "../tasks/family";

/** Merges the task into `tip` without moving anything. `tree` is what would land, if nothing is in the way. */
export async function weighAccept(
  engine: Engine,
  task: Task,
  tip: string,
  reviewedHead?: string,
): Promise<{ blockers: Reason[]; tree: string | null }> {
  const repo = repoOf(engine, task.projectId);
  const { base, head, target } = branchOf(task);
  const [merge, targetTree, questions, busyChildren, parent] = await Promise.all([
    mergeOver(repo, base, tip, head),
    treeOf(repo, tip),
    openQuestions(engine.db, task.id),
    engine.db.task.findMany({
      where: {
        parentId: task.id,
        OR: [{ status: { in: ["working", "merging"] } }, { resumeAt: { not: null } }],
      },
      select: { code: true },
    }),
    task.parentId ? engine.db.task.findUnique({ where: { id: task.parentId } }) : null,
  ]);
  const blockers = acceptBlockers({
    target,
    base,
    head,
    reviewedHead,
    loose: { paths: task.loosePaths, count: task.looseCount },
    questions: questions.map(({ title }) => title),
    busyChildren: busyChildren.map(({ code }) => code),
    parent: parent && parentFacts(parent),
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
