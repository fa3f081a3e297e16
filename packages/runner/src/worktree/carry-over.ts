import { type CheckedOut, checkOut, type Target } from "./check-out";
import { asSha } from "./git";
import { restoreIndex, type SavedIndex } from "./operation";
import type { Snapshot } from "./snapshot";
import type { Worktree } from "./worktree";

/** The index that `git merge` would leave. Its tree holds any conflict markers. */
export async function mergeAsIndex({ git }: Worktree, ours: string, theirs: string): Promise<SavedIndex> {
  const args = ["merge-tree", "--write-tree", "--allow-unrelated-histories", "--no-messages", ours, theirs];
  const [staged = "", ...unmerged] = (await git.own(args, { mayDecline: true })).split("\n");
  return { staged: asSha(staged), unmerged };
}

/** Checks `target.at` out with uncommitted files that were made on `madeOn`. Conflicts are left as `git stash pop` would. */
export async function carryOver(
  worktree: Worktree,
  target: Target & { files: string; madeOn: string },
  now: Snapshot | null,
): Promise<CheckedOut & { hasConflicts: boolean }> {
  const { at, files, madeOn } = target;
  // git 2.39 cannot be given a merge base, so both sides are put on children of it.
  const side = (tree: string, message: string) =>
    worktree.git.commit({ tree: `${tree}^{tree}`, parents: [madeOn], message });
  const { staged, unmerged } =
    madeOn === at
      ? { staged: files, unmerged: [] }
      : await mergeAsIndex(worktree, await side(at, "The head"), await side(files, "Uncommitted files"));
  const done = await checkOut(worktree, { ...target, files: staged }, now);
  if (unmerged.length) await restoreIndex(worktree, { staged: at, unmerged });
  return { ...done, hasConflicts: unmerged.length > 0 };
}
