import { LazyError } from "@lazy/core/errors";
import type { WorktreeFacts } from "@lazy/core/runner/checkout";
import type { Settings } from "@lazy/core/settings/schema";
import { Prisma } from "@lazy/db/client";
import { contains, createCommit, hasMerged, type Identity, mergeBase, treeOf } from "@lazy/git/commits";
import { graftCommit, mergeCommits, mergePreferringTheirs } from "@lazy/git/merge";
import { branchRef, resolveCommit, setRef } from "@lazy/git/refs";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import type { Task } from "../kernel/task";
import type { BranchEdits } from "./branch-of";
import { branchOf, rebased } from "./branch-of";
import { measureBranch } from "./measure-branch";
import { staysReverted } from "./reverted-work";
import { syncingOf } from "./syncing";
import { taskRef } from "./task-refs";

type Join = (tree: string, parents: string[], message: string) => Promise<string>;

export async function assertPushed(repo: string, { head, loose }: WorktreeFacts): Promise<void> {
  for (const commit of loose ? [head, loose.commit] : [head]) {
    if ((await resolveCommit(repo, commit)) !== commit) {
      throw new LazyError("invalid", `The server does not have commit ${commit}. Push it first.`);
    }
  }
}

/** The changes to a task's branch when its agent's worktree is at `offered`. Null if there are none. */
export async function adoptHead(
  engine: Engine,
  task: Task,
  offered: string,
  settings: Settings,
): Promise<BranchEdits | null> {
  const repo = repoOf(engine, task.projectId);
  const branch = branchOf(task);
  const join = joinAs(repo, task, settings.identity);
  const head = offered === branch.head ? offered : await withFloor(repo, task, offered, join);
  if (!head) {
    await setRef(repo, taskRef(task.id, "rescued", offered), offered);
    return branch.unmerged === offered ? null : { unmerged: offered };
  }
  if (head === branch.head) return branch.unmerged ? { unmerged: null } : null;
  // The agent amended or reset, as it may. The old head gets a ref, so that no commit is lost.
  if (!(await contains(repo, head, branch.head))) {
    await setRef(repo, taskRef(task.id, "replaced", branch.head), branch.head);
  }
  const syncing = syncingOf(task);
  const synced =
    syncing && (await hasMerged(repo, { head, before: branch.head }, syncing.theirs)) ? syncing : null;
  const base = synced?.isTarget ? synced.theirs : await advanceBase(repo, task, head, settings.identity);
  return {
    ...(await measureBranch(engine, task.projectId, { ...branch, ...rebased(branch, base), head }, settings)),
    ...(synced && { syncing: Prisma.DbNull }),
    // People's commits are now on the branch, and no later rewrite may drop them.
    ...(synced?.isTarget === false && { originHead: synced.theirs, floor: head }),
    isReverted: await staysReverted(repo, task, { base, head }),
    unmerged: null,
  };
}

/** Commits at a fixed time, so that saving the same head again gives the same merge commit. */
function joinAs(repo: string, task: Task, lazy: Identity): Join {
  return (tree, parents, message) =>
    createCommit(repo, { tree, parents, message, author: lazy, committer: lazy, at: task.createdAt });
}

/**
 * An agent may rewrite only its own commits. A head that lacks the floor is merged with it.
 * Null on a conflict.
 */
async function withFloor(repo: string, task: Task, offered: string, join: Join): Promise<string | null> {
  const { base, floor } = branchOf(task);
  if (await contains(repo, offered, floor)) return offered;
  if (await contains(repo, floor, offered)) return floor;
  const merge = await mergeCommits(repo, offered, floor);
  if (!(await contains(repo, base, floor)))
    return merge.kind === "clean"
      ? join(merge.tree, [offered, floor], "Merge the work that was accepted meanwhile\n")
      : null;
  // On a conflict the agent's files win, and the diff shows the reviewer what they undo.
  const tree = merge.kind === "clean" ? merge.tree : `${offered}^{tree}`;
  return join(tree, [offered, floor], "Restore the commits that the branch was cut from\n");
}

/**
 * What a new head has merged from the target is not the task's own work, so the base advances by the same
 * commits.
 */
export async function advanceBase(repo: string, task: Task, head: string, lazy: Identity): Promise<string> {
  const { base, target, head: before } = branchOf(task);
  const tip = await resolveCommit(repo, branchRef(target));
  const [from, to] = tip ? await Promise.all([mergeBase(repo, before, tip), mergeBase(repo, head, tip)]) : [];
  if (!from || !to || from === to) return base;
  const [hadIt, keptOld] = await Promise.all([contains(repo, before, to), contains(repo, head, from)]);
  // After criss-cross merges there are several merge bases, and git may name any of them.
  if (hadIt && keptOld) return base;
  if (from === base && (hadIt || (await contains(repo, to, base)))) return to;
  // After a reopen or a change of parent, the base is not in the target's history.
  // Where the two conflict, the target's side wins, so that the agent's resolution shows as its own work.
  const tree = hadIt
    ? await mergePreferringTheirs(
        repo,
        await graftCommit(repo, base, from),
        await graftCommit(repo, to, from),
      )
    : await mergePreferringTheirs(repo, await graftCommit(repo, base, before), to);
  if (tree === (await treeOf(repo, to))) return to;
  const both = await joinAs(repo, task, lazy)(tree, [base, to], "Base\n");
  await setRef(repo, taskRef(task.id, "base", both), both);
  return both;
}
