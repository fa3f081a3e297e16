import type { OwedMerge } from "@lazy/core/runner/checkout";
import type { Box } from "../box";
import { AGENT_INDEX } from "./git";
import type { Worktree } from "./worktree";

const IN_THE_MIDDLE = `for mark in MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply
do [ -e .git/$mark ] && exit 0; done; exit 1`;

/** `no-ff` keeps the second parent even where it is an ancestor of the first, as after a change of parent. */
const MARK_AS_MERGING = `printf '%s\\n' "$1" > .git/MERGE_HEAD; printf %s "$2" > .git/MERGE_MSG; printf no-ff > .git/MERGE_MODE`;

export async function isInTheMiddle(box: Box): Promise<boolean> {
  return (await box.exec(["sh", "-c", IN_THE_MIDDLE], { mayDecline: true })).ok;
}

/** Leaves the worktree as `git merge` does at a conflict, but over the task's base, which git cannot be told. */
export async function beginMerge({ box, git, checkpoint }: Worktree, merge: OwedMerge): Promise<boolean> {
  const { base, theirs, message, carrier } = merge;
  if (await isInTheMiddle(box))
    return (await git.refs(["rev-parse", "-q", "--verify", "MERGE_HEAD"], { mayDecline: true })) === theirs;
  if (await git.refs(["status", "--porcelain", "--untracked-files=no"])) return false;
  await checkpoint.bringIn([carrier]);
  const head = await git.refs(["rev-parse", "HEAD"]);
  const env = { GIT_INDEX_FILE: AGENT_INDEX, [`GITHEAD_${head}`]: "HEAD" };
  return box.spare(async () => {
    await git.refs(["merge-recursive", base, "--", head, theirs], { env, mayDecline: true });
    if (
      !(await git.own(["ls-files", "--unmerged"], { env })) &&
      !(await git.refs(["status", "--porcelain", "--untracked-files=no"]))
    )
      return false;
    await box.exec(["sh", "-c", MARK_AS_MERGING, "sh", theirs, message]);
    return true;
  });
}
