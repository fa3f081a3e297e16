import type { OwedMerge } from "@lazy/core/runner/checkout";
import { AGENT_INDEX } from "./git";
import { examine } from "./inspect";
import { findOperation, markAsMerging } from "./operation";
import { joinWithNul, listChanges, NO_ENTRY, setEntries, topRepository } from "./repository";
import { hideFromAgent } from "./setup-changes";
import type { Snapshot } from "./snapshot";
import type { Worktree } from "./worktree";

/** Undoes what `setup` did to files that are about to get new versions. It runs again before the next turn. */
export async function makeWay(
  worktree: Worktree,
  { bySetup }: Snapshot,
  { from, to }: { from: string; to: string },
): Promise<void> {
  const top = topRepository(worktree);
  const incoming = new Set(bySetup.length ? (await listChanges(top, from, to)).map(({ path }) => path) : []);
  const inTheWay = bySetup.filter(({ path, before }) => incoming.has(path) && before !== NO_ENTRY);
  if (inTheWay.length === 0) return;
  await worktree.remember({ setup: null });
  await hideFromAgent(
    worktree,
    bySetup.filter(({ path }) => !incoming.has(path)),
  );
  await setEntries(
    top,
    inTheWay.map(({ path, before }) => [path, before]),
  );
  const stdin = joinWithNul(inTheWay.map(({ path }) => path));
  await top.own(["checkout-index", "--force", "-u", "-z", "--stdin"], { stdin });
}

/** Leaves the worktree as `git merge` does at a conflict, but over the task's base, which git cannot be told. */
export async function beginMerge(worktree: Worktree, merge: OwedMerge): Promise<boolean> {
  const { box, git, checkpoint } = worktree;
  const { base, theirs, message, carrier } = merge;
  await checkpoint.bringIn([carrier]);
  if (await findOperation(box))
    return (await git.refs(["rev-parse", "-q", "--verify", "MERGE_HEAD"], { mayDecline: true })) === theirs;
  const { at: head, snapshot } = await examine(worktree);
  const env = { GIT_INDEX_FILE: AGENT_INDEX, [`GITHEAD_${head}`]: "HEAD" };
  const isStaged = () => git.own(["diff-index", "--cached", "--name-only", head], { env });
  if (snapshot.changes.some(({ before }) => before !== NO_ENTRY) || (await isStaged())) return false;
  return box.spare(async () => {
    await makeWay(worktree, snapshot, { from: base, to: theirs });
    await git.refs(["update-index", "-q", "--refresh"], { env, mayDecline: true });
    await git.refs(["merge-recursive", base, "--", head, theirs], { env, mayDecline: true });
    if (!(await isStaged())) return false;
    await markAsMerging(box, theirs, message);
    return true;
  });
}
