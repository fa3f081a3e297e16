import { closesQuietly, QUIET_REASON } from "@lazy/core/schedules/runs";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { FINISHED_STATUSES, isParked } from "@lazy/core/tasks/statuses";
import { branchOf } from "../../branches/branch-of";
import { looseWorkOf } from "../../branches/loose-work";
import { SYSTEM } from "../../kernel/access/by";
import type { Change, TurnEnded } from "../../kernel/change";
import type { Task } from "../../kernel/task";
import { transitionTask } from "../../lifecycle/change-task";
import { levelsBelow } from "../../lifecycle/family";

/** The entries that a run begins with: its creation, and its first turn. */
const OWN_ENTRIES = 2;

/** Closes a schedule's task that ended with nothing for anyone to look at, so the next run is not skipped. */
export async function closeIfQuiet(change: Change, task: Task, { turn }: TurnEnded): Promise<Task> {
  if (!task.scheduleId || task.parentId || !isParked(task.status) || task.resumeAt) return task;
  const { tx } = change;
  const below = (await levelsBelow(tx, [task.id])).flat();
  const inTree = { taskId: { in: [task.id, ...below] } };
  const byPeople = await tx.taskEvent.count({ where: { ...inTree, actor: { in: ["human", "builder"] } } });
  const isQuiet = closesQuietly({
    turn,
    hasWork:
      branchOf(task).filesChanged > 0 ||
      hasLooseWork(looseWorkOf(task)) ||
      (await tx.rescue.count({ where: { taskId: task.id, settled: false } })) > 0,
    hasRaisedItems: (await tx.raisedItem.count({ where: inTree })) > 0,
    hasOpenSubtasks:
      (await tx.task.count({ where: { id: { in: below }, status: { notIn: FINISHED_STATUSES } } })) > 0,
    wasAttended: byPeople > OWN_ENTRIES,
  });
  if (!isQuiet) return task;
  const closed = { type: "closed", reason: QUIET_REASON, rejected: false } as const;
  return transitionTask(change, task, closed, { kind: "closed", by: SYSTEM });
}
