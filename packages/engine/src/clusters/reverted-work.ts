import type { Task, Transaction } from "@lazy/db/client";
import { treeOf } from "@lazy/git/commits";
import { replayOn } from "@lazy/git/merge";
import { branchOf } from "../tasks/branch-of";

/** Whether a branch changes just what `commit` did, whatever it has been synced with since. */
export async function isSameWork(
  repo: string,
  commit: string,
  { base, head }: { base: string; head: string },
): Promise<boolean> {
  const again = await replayOn(repo, { base: `${commit}^`, head: commit }, base);
  return (await treeOf(repo, again)) === (await treeOf(repo, head));
}

/** Whether a task offers work that a person has reverted: its own, or a sibling's made anew. */
export async function offersRevertedWork(db: Transaction, repo: string, task: Task): Promise<boolean> {
  if (task.isReverted || !task.parentId) return task.isReverted;
  const reverted = await db.task.findMany({
    where: { parentId: task.parentId, revertedCommit: { not: null } },
    select: { revertedCommit: true },
  });
  for (const { revertedCommit } of reverted)
    if (revertedCommit && (await isSameWork(repo, revertedCommit, branchOf(task)))) return true;
  return false;
}
