import type { Reason } from "@lazy/core/errors";
import type { Accept } from "@lazy/db/client";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import type { Task } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { transitionTask } from "../../lifecycle/change-task";
import { planForgeTurn } from "../../lifecycle/forge-inputs";
import { moveChildrenUp } from "../../lifecycle/left-unfinished";
import { dropCheck } from "../../runs/queue-check";

export type AcceptEnd = { state: "landed"; commit?: string } | { state: "refused"; reasons: Reason[] };

export function endAccept(
  engine: Engine,
  accept: Accept,
  projectId: string,
  end: AcceptEnd,
): Promise<boolean> {
  return transact(engine, async (change) => {
    await lockProject(change, projectId);
    const ended = await closeAccept(change, await lockTask(change, accept.taskId), accept, end);
    if (ended && end.state === "landed") await change.enqueue("project.tidy", projectId);
    return ended;
  });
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
  await dropCheck(
    change,
    task,
    landed ? "The task was accepted." : "The accept was refused.",
    landed ? {} : { acceptId: accept.id },
  );
  if (!landed) {
    const back = await transitionTask(
      change,
      task,
      { type: "accept_refused" },
      { kind: "accept_refused", by: accept },
    );
    if (back.pullState) await planForgeTurn(change, back);

    return true;
  }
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
