import { LazyError } from "@lazy/core/errors";
import type { WorktreeFacts } from "@lazy/core/runner/protocol";
import type { Task } from "@lazy/db/client";
import { contains, createCommit, type Identity, mergeBase } from "@lazy/git/commits";
import { mergeCommits } from "@lazy/git/merge";
import { branchRef, resolveCommit, setRef } from "@lazy/git/refs";
import { branchOf, measureBranch, type StoredStat } from "../tasks/branch-of";
import { keepingRef } from "../tasks/task-refs";

export type Adopted = Pick<Task, "unmerged"> & Partial<StoredStat & { head: string; base: string }>;

type Join = (tree: string, parents: string[], message: string) => Promise<string>;

export async function assertPushed(repo: string, { head, loose }: WorktreeFacts): Promise<void> {
  for (const commit of loose ? [head, loose.commit] : [head]) {
    if ((await resolveCommit(repo, commit)) !== commit) {
      throw new LazyError("invalid", `The server does not have commit ${commit}. Push it first.`);
    }
  }
}

/** What changes on a task when its agent's worktree is at `offered`. Null if nothing does. */
export async function adoptHead(
  repo: string,
  task: Task,
  offered: string,
  lazy: Identity,
): Promise<Adopted | null> {
  const branch = branchOf(task);
  // A fixed time, so that saving the same head again makes the same merge.
  const join: Join = (tree, parents, message) =>
    createCommit(repo, { tree, parents, message, author: lazy, committer: lazy, at: task.createdAt });
  const head = offered === branch.head ? offered : await withFloor(repo, task, offered, join);
  if (!head) {
    await setRef(repo, keepingRef(task.id, "rescued", offered), offered);
    return task.unmerged === offered ? null : { unmerged: offered };
  }
  if (head === branch.head) return task.unmerged ? { unmerged: null } : null;
  // The agent amended or reset. That is its right, but no commit that was on the branch is lost.
  if (!(await contains(repo, head, branch.head))) {
    await setRef(repo, keepingRef(task.id, "replaced", branch.head), branch.head);
  }
  const base = await advanceBase(repo, task, head, join);
  return { unmerged: null, head, base, ...(await measureBranch(repo, base, head)) };
}

/** An agent may rewrite only its own commits. A head that lacks others' is merged with them; null if it conflicts. */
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

/** What the agent merged from the target is not the task's own work. */
async function advanceBase(repo: string, task: Task, head: string, join: Join): Promise<string> {
  const { base, target } = branchOf(task);
  const tip = await resolveCommit(repo, branchRef(target));
  const shared = tip && tip !== base ? await mergeBase(repo, head, tip) : null;
  if (!shared || (await contains(repo, base, shared))) return base;
  if (await contains(repo, shared, base)) return shared;
  // After a reopen or a change of parent, the base is not in the target's history, and neither is the task's own.
  const both = await join((await mergeCommits(repo, base, shared)).tree, [base, shared], "Base\n");
  await setRef(repo, keepingRef(task.id, "base", both), both);
  return both;
}
