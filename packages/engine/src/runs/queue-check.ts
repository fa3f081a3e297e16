import type { Stacked } from "@lazy/core/accept/stack";
import type { Blame } from "@lazy/core/evidence/checks";
import type { Check, Prisma } from "@lazy/db/client";
import { setRef } from "@lazy/git/refs";
import { taskRef } from "../branches/task-refs";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { readCapacity } from "../kernel/runners-online";
import { readProject, settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { signalTask } from "../kernel/topics";
import { endRuns, NO_RUNNER_MS, queueRun } from "./agentless";
import { dropOldOutput } from "./check-output";
import { OWN_CHECK } from "./read-checks";

/** A task's merge with its target, and a digest of the settings that a check of it would run with. */
export type MergeToCheck = Pick<Check, "head" | "target" | "onto" | "tree" | "commit"> & { settings: string };

export type NewCheck = MergeToCheck &
  Pick<Check, "cause"> &
  Partial<Pick<Check, "id" | "acceptId" | "isAlone"> & { stack: Stacked[]; blame: Blame }>;

export const NO_WORKER = "No worker is online to run accept_check. Ask the operator to start one.";

/** Ends a task's live check, if it matches, with no result. Its runner finds its lease gone. Needs the task's lock. */
export async function dropCheck(
  change: Change,
  task: Pick<Task, "id" | "projectId" | "parentId">,
  why: string,
  which: Prisma.CheckWhereInput = {},
): Promise<void> {
  const ids = await endRuns(change, { kind: "check", check: { ...which, taskId: task.id } }, why);
  if (!ids.length) return;
  await change.tx.check.updateMany({ where: { id: { in: ids } }, data: { endedAt: change.now } });
  signalTask(change, task);
}

/** Wakes what waits for a check that has ended: its accept, or else the job that follows the task's check. */
export function wakeAfterCheck(
  change: Change,
  { taskId, acceptId }: Pick<Check, "taskId" | "acceptId">,
): Promise<void> {
  return acceptId ? change.enqueue("accept.land", acceptId) : change.enqueue("task.check", taskId);
}

/** Gives the merge the ref by which its runner fetches it. Without one, a backup would not hold it either. */
export async function pinMerge(
  engine: Engine,
  task: Pick<Task, "id" | "projectId">,
  commit: string,
): Promise<string> {
  const ref = taskRef(task.id, "passing", commit);
  await setRef(repoOf(engine, task.projectId), ref, commit);
  return ref;
}

/** Queues a check in place of any that the task has under way. Needs the task's lock. */
export async function queueCheck(
  change: Change,
  task: Task,
  { id: chosen, ...check }: NewCheck,
): Promise<string> {
  const { tx } = change;
  const taskId = task.id;
  await dropCheck(change, task, "A check of a newer merge took its place.");
  await dropOldOutput(change, taskId);
  const project = await readProject(change, task.projectId);
  const id = await queueRun(change, "check", { id: task.projectId, teamId: project.teamId }, chosen);
  await tx.check.createMany({
    data: {
      id,
      taskId,
      ...check,
      diffDigest: task.branch?.head === check.head ? task.branch.diffDigest : "",
      command: settingsOf(change, project).automation.accept_check ?? "",
      earlierFailures: await tx.check.count({ where: { taskId, ...OWN_CHECK, result: "failed" } }),
    },
  });
  signalTask(change, task);
  return id;
}

/** Whether the task's check has waited too long, with no worker that could take it. */
export async function isStranded(engine: Engine, taskId: string): Promise<boolean> {
  const createdAt = { lt: new Date(engine.now().getTime() - NO_RUNNER_MS) };
  const waiting = await engine.db.check.count({ where: { taskId, run: { state: "queued", createdAt } } });
  return waiting > 0 && (await readCapacity(engine)).kind !== "ready";
}
