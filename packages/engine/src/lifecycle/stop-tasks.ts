import { actionsFor } from "@lazy/core/tasks/statuses";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import { lockTask } from "../kernel/locks";
import { haltTask } from "./stop-turn";

/** Stops those of these tasks that can be stopped, and returns their ids. Needs the project's lock. */
export async function stopEach(change: Change, ids: string[], by: By): Promise<string[]> {
  const stopped: string[] = [];
  for (const id of ids) {
    const task = await lockTask(change, id);
    if (!actionsFor(task).includes("stop")) continue;
    await haltTask(change, task, { type: "stopped" }, by);
    stopped.push(id);
  }
  return stopped;
}

/** Leaves out parked tasks that only wait for a review, since a stop would mark those as stopped too. */
export async function stopBusy(change: Change, ids: string[], by: By): Promise<string[]> {
  const busy = await change.tx.task.findMany({
    where: {
      id: { in: ids },
      OR: [{ status: "working" }, { resumeAt: { not: null } }, { spentBudget: { not: null } }],
    },
    select: { id: true },
  });
  const isBusy = new Set(busy.map(({ id }) => id));
  return stopEach(
    change,
    ids.filter((id) => isBusy.has(id)),
    by,
  );
}
