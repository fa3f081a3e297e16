import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { isParked } from "@lazy/core/tasks/statuses";
import { readHistory } from "@lazy/git/history";
import { setRef } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { followCopies } from "../../branches/copy-commit";
import { looseWorkOf } from "../../branches/loose-work";
import { measureBranch } from "../../branches/measure-branch";
import { ownAmong } from "../../branches/own-commits";
import { publishBranch, taskRef } from "../../branches/task-refs";
import { SYSTEM } from "../../kernel/access/by";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { copyUnfit, openCopier } from "../accept/copy-commits";
import { LIVE_PULL } from "./enqueue-reconcile";
import { type BranchContext, withLockedTask } from "./pull-context";
import type { PlannedPush } from "./push-blockers";

const TOO_LONG = "The messages of its commits are too long to push. Have the agent shorten them.";
const LOOSE =
  "Lazy must reword or sign its commits before it pushes them, and cannot while files are uncommitted. Have the agent commit or discard those.";

/**
 * The forge's own button can land a branch's commits, so they are made fit before they are pushed, and the
 * task's branch moves to the copies. Gives the commit to push, or why there is none; null is no lasting problem.
 */
export async function copyUnpushed(
  context: BranchContext,
  { commit, tip, copy }: Omit<PlannedPush, "cleared">,
): Promise<{ commit: string } | { problem: string | null }> {
  const { engine, project, task: seen, settings } = context;
  const repo = repoOf(engine, project.id);
  const unpushed = await readHistory(repo, commit, copy ? [tip, copy] : [tip]);
  if (unpushed.truncated) return { problem: TOO_LONG };
  const own = await ownAmong(engine, seen, unpushed.commits);
  if (own.length === 0) return { commit };
  const copies = await copyUnfit(await openCopier(engine, project, seen, own), own);
  const head = copies.get(commit);
  if (!head) return { commit };

  const mayMove = (task: Task) =>
    (isParked(task.status) || task.status === "merging") &&
    branchOf(task).head === commit &&
    !hasLooseWork(looseWorkOf(task));
  if (!mayMove(seen)) return { problem: isParked(seen.status) ? LOOSE : null };
  await setRef(repo, taskRef(seen.id, "replaced", commit), commit);
  const measured = await measureBranch(engine, project.id, { ...branchOf(seen), head }, settings);
  const hasMoved = await withLockedTask(context, async (change, task) => {
    if (!mayMove(task)) return false;
    const { tx } = change;
    const taskId = task.id;
    // The files are the same, so what was reviewed or accepted still is.
    await tx.review.updateMany({ where: { taskId, head: commit }, data: { head } });
    await tx.accept.updateMany({ where: { taskId, head: commit, state: "landing" }, data: { head } });
    await followCopies(change, project.id, copies);
    // All of `commit` was fit to push, so its copy is too.
    const cleared = { taskId, ...LIVE_PULL, clearedHead: { not: null } };
    await tx.pullRequest.updateMany({ where: cleared, data: { clearedHead: head } });
    const event = { kind: "commits_rewritten", by: SYSTEM };
    await changeTask(change, task, event, { branch: { ...measured, floor: head } });
    return true;
  });
  if (!hasMoved) return { problem: null };
  await publishBranch(engine, seen);
  return { commit: head };
}
