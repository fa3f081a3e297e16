import { LazyError } from "@lazy/core/errors";
import { neutralise } from "@lazy/core/text/harmless";
import type { Project } from "@lazy/db/client";
import { contains, createCommit, type Identity, mergeBase } from "@lazy/git/commits";
import { mergeCommits, mergeOver } from "@lazy/git/merge";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { readTask } from "../kernel/task";
import { advanceBase } from "./adopt-head";
import { branchOf, type Range, rebased } from "./branch-of";
import type { OpenOrigin } from "./origin/origin";
import { isForcePushed, planRebuild, type Rebuild } from "./plan-rebuild";
import { lazyCommitter } from "./signing-key";
import type { Syncing } from "./syncing";
import { taskRef } from "./task-refs";

export type SyncPlan = {
  range: Range;
  merged: string[];
  originHead: string | null;
  conflict: Syncing | null;
  /** People's work on an adopted branch, if they have pushed to it. */
  theirs?: { base: string; head: string };
  /** Set if that was a force-push. */
  rebuild?: Rebuild;
};

const PATHS_KEPT = 200;

/** The origin's copy of the task's branch, if it has commits that Lazy has not merged, or is adopted and has lost some. */
export async function unsyncedCopy(repo: string, origin: OpenOrigin, task: Task): Promise<string | null> {
  const { originName, adoptedName, head, originHead } = branchOf(task);
  const copy = await origin.fetchCopy(originName);
  // An agent may rewrite what Lazy has pushed, but not on a person's branch.
  if (!copy || (copy === originHead && !adoptedName)) return null;
  return !(await contains(repo, head, copy)) || (await isForcePushed(repo, task, copy)) ? copy : null;
}

/**
 * Merges the origin's copy of the branch, then the target, and stops at the first conflict. It moves no ref.
 */
export async function planSync(
  engine: Engine,
  {
    project,
    task,
    origin,
    author,
    withTarget,
  }: { project: Project; task: Task; origin: OpenOrigin | null; author: Identity; withTarget: boolean },
): Promise<SyncPlan> {
  const repo = repoOf(engine, project.id);
  const branch = branchOf(task);
  const { identity } = settingsOf(engine, project);
  const commit = async (tree: string, parents: string[], message: string) =>
    createCommit(repo, {
      tree,
      parents,
      message,
      author,
      ...(await lazyCommitter(engine, project)),
      at: engine.now(),
    });
  const plan: SyncPlan = { range: branch, merged: [], originHead: branch.originHead, conflict: null };

  /** Returns the new head, or null on a conflict. */
  async function merge(theirs: string, from: string, over: string | null): Promise<string | null> {
    const { head, base } = plan.range;
    const message = `Merge ${from} into ${branch.originName}\n`;
    if ((over === null || head === base) && (await contains(repo, theirs, head))) return theirs;
    const result = await (over ? mergeOver(repo, over, head, theirs) : mergeCommits(repo, head, theirs));
    if (result.kind === "clean") return commit(result.tree, [head, theirs], message);
    const shared = over ?? (await mergeBase(repo, head, theirs)) ?? base;
    const carrier = await commit(result.tree, [shared, theirs], message);
    plan.conflict = {
      base: shared,
      theirs,
      message,
      from,
      isTarget: over !== null,
      carrier: { ref: taskRef(task.id, "passing", carrier), commit: carrier },
      paths: result.paths.slice(0, PATHS_KEPT).map(neutralise),
    };
    return null;
  }

  const parent = task.parentId ? await readTask(engine.db, task.parentId) : null;
  const tip = parent ? branchOf(parent).head : await origin?.fetch(branch.target);
  if (!tip)
    throw new LazyError(
      "not_found",
      `The origin no longer has the branch ${branch.target}. Push it again, or give ${task.code} another parent.`,
    );

  const copy = origin && (await unsyncedCopy(repo, origin, task));
  if (copy) {
    const from = `origin/${branch.originName}`;
    const forkOf = async (head: string) => (await mergeBase(repo, tip, head)) ?? branch.base;
    if (branch.adoptedName && copy !== branch.originHead)
      plan.theirs = { base: await forkOf(copy), head: copy };
    if (await isForcePushed(repo, task, copy)) {
      plan.rebuild = await planRebuild(engine, project, task, { copy, tip });
      plan.range = { base: await forkOf(copy), formerBases: [], head: plan.rebuild.head };
    } else {
      const head = await merge(copy, from, null);
      if (!head) return plan;
      plan.range = { ...rebased(branch, await advanceBase(repo, task, head, identity)), head };
    }
    Object.assign(plan, { merged: [from], originHead: copy });
  }
  if (plan.range.base === tip || !withTarget) return plan;
  const head = await merge(tip, branch.target, plan.range.base);
  return head
    ? { ...plan, range: { ...rebased(plan.range, tip), head }, merged: [...plan.merged, branch.target] }
    : plan;
}
