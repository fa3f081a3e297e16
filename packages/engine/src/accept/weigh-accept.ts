import {
  type AcceptFacts,
  acceptBlockers,
  leftoverWarnings,
  noteWarnings,
  rescueWarnings,
} from "@lazy/core/accept/blockers";
import { protectedChanges, unseenPaths } from "@lazy/core/accept/protected-files";
import type { Reason } from "@lazy/core/errors";
import type { Mergeability } from "@lazy/core/forge/facts";
import { FINISHED_STATUSES, isBusy } from "@lazy/core/tasks/statuses";
import type { Actor, RescuedWork } from "@lazy/core/tasks/views";
import { neutralise } from "@lazy/core/text/harmless";
import type { Project, Task } from "@lazy/db/client";
import { treeOf } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { rawLfsFiles } from "@lazy/git/lfs";
import { mergeOver } from "@lazy/git/merge";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { undeclaredGitlinks } from "@lazy/git/submodules";
import type { Engine } from "../engine";
import { openQuestions } from "../notes/raised-item-views";
import { repoOf } from "../projects/places";
import { settingsPaths } from "../projects/read-settings-file";
import { reviewGate } from "../review/review-views";
import { settingsOf } from "../settings/settings-of";
import { branchOf } from "../tasks/branch-of";
import { parentFacts } from "../tasks/family";
import { looseWorkOf } from "../tasks/loose-work";
import { remeasure } from "../tasks/remeasure";
import { rescuedWork } from "../tasks/rescued-work";
import { protectedChangesOf, undecidedFiles } from "./undecided-files";

export type Asker = {
  actor: Actor;
  reviewedHead?: string | undefined;
  overrides?: string[];
  isUnsynced?: boolean;
  /** Of an accept under way, which runs the check anew whatever an earlier one found. */
  acceptId?: string;
  /** Leaves out what the forge itself holds against it. */
  withoutForge?: boolean;
};

/** `tree` is what would land, if nothing is in the way. */
export type Weighed = { blockers: Reason[]; warnings: Reason[]; rescued: RescuedWork[]; tree: string | null };

/** Merges the task into `tip` without moving anything. */
export async function weighAccept(
  engine: Engine,
  project: Project,
  seen: Task,
  tip: string,
  asker: Asker,
): Promise<Weighed> {
  const { db } = engine;
  const { actor, reviewedHead, overrides = [], isUnsynced = false, acceptId } = asker;
  const task = await remeasure(engine, project, seen);
  const repo = repoOf(engine, project.id);
  const { base, head, target } = branchOf(task);
  const settings = settingsOf(engine, project);
  const [merge, targetTree, questions, children, parent, gate, undecided, notes, gitlinks, rescued] =
    await Promise.all([
      mergeOver(repo, base, tip, head),
      treeOf(repo, tip),
      openQuestions(db, task.id),
      db.task.findMany({
        where: { parentId: task.id, status: { notIn: FINISHED_STATUSES } },
        select: { code: true, status: true, resumeAt: true },
        orderBy: { createdAt: "asc" },
      }),
      task.parentId ? db.task.findUnique({ where: { id: task.parentId } }) : null,
      reviewGate(db, task, settings, actor),
      undecidedFiles(db, task),
      db.note.count({
        where: { taskId: task.id, deliveredInTurn: null, raisedItemId: null, actor: { not: "system" } },
      }),
      undeclaredGitlinks(repo, base, head),
      rescuedWork(engine, task),
    ]);
  const check = await db.run.findFirst({
    where: { projectId: task.projectId, check: { acceptId, accept: { taskId: task.id }, tree: merge.tree } },
    select: { failure: true },
    orderBy: { createdAt: "desc" },
  });
  // A second diff is too dear for each view of a task, so only a landing reads the merge's own files.
  const landing = acceptId && merge.kind === "clean" ? await changedFiles(repo, tip, merge.tree) : [];
  const blockers = acceptBlockers({
    target,
    base,
    head,
    reviewedHead,
    isUnsynced,
    loose: looseWorkOf(task),
    undeclaredGitlinks: gitlinks.map(neutralise),
    questions: questions.map(({ title }) => title),
    reviewHolds: overrides.includes("review")
      ? []
      : gate.holds.map(({ code, message }) => ({ code, message })),
    undecided: undecided.map(({ path }) => path),
    unseenProtected: unseenPaths(
      protectedChanges(
        landing,
        settings.permissions.protected,
        landing.length ? await settingsPaths(repo, tip) : [],
      ),
      protectedChangesOf(task),
    ),
    rawLfs: landing.length ? (await rawLfsFiles(repo, merge.tree, landing)).map(neutralise) : [],
    busyChildren: children
      .filter(({ status, resumeAt }) => isBusy(status) || resumeAt)
      .map(({ code }) => code),
    parent: parent && parentFacts(parent),
    forge:
      task.parentId || asker.withoutForge ? { isProtected: false } : await forgeFacts(engine, task, target),
    failedCheck:
      overrides.includes("check") || !settings.automation.accept_check ? null : (check?.failure ?? null),
    merge:
      merge.kind === "clean"
        ? { kind: "clean", changesTarget: merge.tree !== targetTree }
        : { kind: "conflict", paths: merge.paths.map(neutralise) },
  });
  return {
    blockers,
    warnings: [
      ...gate.warnings,
      ...noteWarnings(notes),
      ...rescueWarnings(rescued),
      ...leftoverWarnings(children.map(({ code }) => code)),
    ],
    rescued,
    tree: blockers.length ? null : merge.tree,
  };
}

async function forgeFacts({ db }: Engine, task: Task, target: string): Promise<AcceptFacts["forge"]> {
  if (task.pullState === "open") {
    const pull = await db.pullRequest.findFirst({ where: { taskId: task.id, state: "open" } });
    return { pull: (pull?.mergeability ?? "unknown") as Mergeability };
  }
  const where = { projectId: task.projectId, protectedBranches: { has: target } };
  return { isProtected: (await db.forgeLink.count({ where })) > 0 };
}

/** Against Lazy's copy of the target, with no call to the origin. */
export async function weighAsLastSeen(
  engine: Engine,
  project: Project,
  task: Task,
  asker: Asker,
): Promise<Weighed> {
  const { base, target } = branchOf(task);
  const tip = await resolveCommit(repoOf(engine, project.id), branchRef(target));
  return weighAccept(engine, project, task, tip ?? base, asker);
}
