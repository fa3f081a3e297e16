import type { Reason } from "@lazy/core/errors";
import type { Accept } from "@lazy/db/client";
import type { Engine } from "../engine";
import { changeTask, lockTask } from "../tasks/change-task";
import { transact } from "../transact";

export type AcceptEnd = { state: "landed" } | { state: "refused"; reasons: Reason[] };

/**
 * Completes the task, or puts it back where it was. Does nothing, and says so, if another worker has
 * made or pushed a commit since `accept` was read.
 */
export function endAccept(engine: Engine, accept: Accept, end: AcceptEnd): Promise<boolean> {
  return transact(engine, async (change) => {
    const task = await lockTask(change, accept.taskId);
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
    const event = { kind: landed ? "accepted" : "accept_refused", by: accept };
    await changeTask(change, task, event, { status: landed ? "complete" : accept.statusBefore });
    if (landed) await change.owe("project.tidy", task.projectId);
    return true;
  });
}
