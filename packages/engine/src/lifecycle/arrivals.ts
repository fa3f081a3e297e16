import { type Arrival, arrivalNote } from "@lazy/core/clusters/children";
import { isParked } from "@lazy/core/tasks/statuses";
import { type By, SYSTEM } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import { lockTask } from "../kernel/locks";
import type { Task } from "../kernel/task";
import { clusterOf } from "./as-child";
import { changeTask } from "./change-task";
import { addNote } from "./inputs";
import { restTask } from "./rest-task";

/**
 * Tells a cluster of a child that someone other than its driver added, and in the same note of the `others`
 * that were created with it. The note and the end of the driver's turn take the same lock, so either that turn
 * reads the note or its end sees it. Needs the project's lock.
 */
export async function addArrival(
  change: Change,
  child: Task,
  by: By,
  how: Parameters<typeof arrivalNote>[1],
  others: Arrival[] = [],
): Promise<void> {
  // The only agent that can put a task under a cluster is its driver.
  const found = by.actor !== "agent" && (await clusterOf(change.tx, child));
  if (!found) return;
  const cluster = await lockTask(change, found.id);
  if (cluster.status === "backlog") return;
  const isUnderWay =
    cluster.status === "working" &&
    !(await change.tx.run.count({
      where: { taskId: cluster.id, state: "leased", stopRequestedAt: { not: null } },
    }));
  const wakes = cluster.stoppedBy === null || isUnderWay;
  await addNote(change, cluster, SYSTEM, {
    kind: "arrival",
    text: arrivalNote([child, ...others], how),
    wakes,
  });
  const event = { kind: "child_arrived", by };
  const attended = await changeTask(change, cluster, event);
  if (wakes && isParked(cluster.status) && !cluster.resumeAt)
    await restTask(change, attended, { kind: "wake_planned", by: SYSTEM });
}
