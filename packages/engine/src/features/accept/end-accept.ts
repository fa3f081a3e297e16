import type { Reason } from "@lazy/core/errors";
import type { Accept } from "@lazy/db/client";
import type { By } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import type { Task } from "../../kernel/task";
import { signalQueue } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { transitionTask } from "../../lifecycle/change-task";
import { planForgeTurn } from "../../lifecycle/forge-inputs";
import { moveChildrenUp } from "../../lifecycle/left-unfinished";
import { dropCheck } from "../../runs/queue-check";

export type AcceptEnd =
  { state: "landed"; commit?: string; top?: string } | { state: "refused"; reasons: Reason[] };

/** Ends accepts of one project together. */
export function endAccepts(
  engine: Engine,
  projectId: string,
  accepts: Accept[],
  end: AcceptEnd,
): Promise<void> {
  return transact(engine, async (change) => {
    await lockProject(change, projectId);
    let hasEnded = false;
    for (const accept of accepts)
      if (await closeAccept(change, await lockTask(change, accept.taskId), accept, end)) hasEnded = true;
    if (hasEnded && end.state === "landed") await change.enqueue("project.tidy", projectId);
  });
}

/**
 * Ends the check that an accept waits for, if that is under way. The rest of its stack then waits for none, and
 * is stacked anew. Gives the accept that leads that stack. Needs the project's lock.
 */
export async function dropAwaitedCheck(change: Change, { id }: Accept, why: string): Promise<string | null> {
  const { tx } = change;
  const check = await tx.check.findFirst({
    where: { endedAt: null, awaitedBy: { some: { id } } },
    select: { id: true, taskId: true, acceptId: true },
  });
  if (!check) return null;
  await dropCheck(change, await lockTask(change, check.taskId), why, { id: check.id });
  await tx.accept.updateMany({ where: { checkId: check.id }, data: { checkId: null } });
  return check.acceptId;
}

/**
 * Completes the task, or parks it again. Does nothing, and returns false, if another worker has made or
 * pushed a commit since `accept` was read. Needs the project's lock and the task's.
 */
export async function closeAccept(
  change: Change,
  task: Task,
  accept: Accept,
  end: AcceptEnd,
  withdrawnBy?: By,
): Promise<boolean> {
  const landed = end.state === "landed";
  const { count } = await change.tx.accept.updateMany({
    where: {
      id: accept.id,
      state: "landing",
      commit: accept.commit,
      ...(!landed && { pushes: accept.pushes }),
    },
    data: { reasons: [], ...end },
  });
  if (count === 0) return false;
  signalQueue(change, task.projectId);
  if (!landed) {
    const lead = await dropAwaitedCheck(change, accept, `The accept of ${task.code} has ended.`);
    if (lead) await change.enqueue("accept.land", lead);
    const entry = withdrawnBy
      ? { kind: "accept_withdrawn", by: withdrawnBy }
      : { kind: "accept_refused", by: accept };
    const back = await transitionTask(change, task, { type: "accept_refused" }, entry);
    if (back.pullState) await planForgeTurn(change, back);
    return true;
  }
  await dropCheck(change, task, "The task was accepted.");
  await transitionTask(
    change,
    task,
    { type: "accepted" },
    { kind: "accepted", by: accept },
    {
      budget: { fixRounds: 0 },
      branch: task.branch?.revertedCommit ? { revertedCommit: null, isReverted: false } : null,
    },
  );
  await change.tx.review.updateMany({ where: { taskId: task.id }, data: { landed: true } });
  // The accept of a subtask tidies up in its own job.
  if (!task.parentId) await change.enqueue("task.tidy", task.id);
  await moveChildrenUp(change, task, accept);
  return true;
}
