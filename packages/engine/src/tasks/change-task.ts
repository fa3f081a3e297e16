import type { Actor } from "@lazy/core/tasks/views";
import type { Prisma, Task } from "@lazy/db/client";
import type { Person } from "../access/caller";
import { topics } from "../topics";
import type { Change } from "../transact";

export type By = { actor: Actor; userId: string | null };

export const SYSTEM: By = { actor: "system", userId: null };

export function byPerson(person: Person): By & { userId: string } {
  return { actor: "human", userId: person.userId };
}

/** Guards names that are unique in a project. Take it before any task's lock. */
export async function lockProject({ tx }: Change, projectId: string): Promise<void> {
  await tx.$executeRaw`SELECT 1 FROM "Project" WHERE id = ${projectId}::uuid FOR NO KEY UPDATE`;
}

/** Guards the task with its turns, runs and accepts. */
export async function lockTask({ tx }: Change, taskId: string): Promise<Task> {
  await tx.$executeRaw`SELECT 1 FROM "Task" WHERE id = ${taskId}::uuid FOR NO KEY UPDATE`;
  return tx.task.findUniqueOrThrow({ where: { id: taskId } });
}

export function signalTask(change: Change, task: Pick<Task, "id" | "projectId">): void {
  change.signal(topics.task(task.id), topics.project(task.projectId));
}

/** Writes a change to a locked task, with its history event. */
export async function changeTask(
  change: Change,
  task: Task,
  event: { kind: string; by: By },
  data: Prisma.TaskUncheckedUpdateInput,
): Promise<Task> {
  const changed = await change.tx.task.update({
    where: { id: task.id },
    data: { ...data, updatedAt: change.now },
  });
  await recordEvent(change, changed, event);
  return changed;
}

export async function recordEvent(
  change: Change,
  task: Task,
  { kind, by }: { kind: string; by: By },
): Promise<void> {
  await change.tx.taskEvent.create({
    data: { taskId: task.id, kind, actor: by.actor, userId: by.userId, status: task.status, at: change.now },
  });
  signalTask(change, task);
}
