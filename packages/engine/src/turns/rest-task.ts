import type { Settings } from "@lazy/core/settings/schema";
import { comeToRest } from "@lazy/core/turns/come-to-rest";
import type { Prisma, Task } from "@lazy/db/client";
import type { By } from "../access/by";
import { changeTask } from "../tasks/change-task";
import type { Change } from "../transact";
import { spentBy } from "./begin-turn";

export const UNREAD_ARRIVAL = { wakes: true, deliveredInTurn: null };

/** Writes where a task with no turn stands, by the facts in `task`, and plans any automatic turn. */
export async function restTask(
  change: Change,
  task: Task,
  settings: Settings,
  event: { kind: string; by: By },
  { mayWake = true, ...more }: Prisma.TaskUncheckedUpdateInput & { mayWake?: boolean } = {},
): Promise<Task> {
  const { cutOff, stoppedBy } = task;
  const hasArrivals =
    mayWake && (await change.tx.note.count({ where: { taskId: task.id, ...UNREAD_ARRIVAL } })) > 0;
  const facts = {
    closing: task.closeReason !== null,
    cutOff,
    hasArrivals,
    stopped: stoppedBy !== null,
    spent: spentBy(task),
  };
  const rest = comeToRest(facts, settings, change.now);
  if (rest.resumeAt) await change.owe("task.wake", task.id, rest.resumeAt);
  return changeTask(change, task, event, {
    ...more,
    ...rest,
    stoppedBy,
    cutOff: rest.status === "interrupted",
  });
}
