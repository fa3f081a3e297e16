import { randomUUID } from "node:crypto";
import { codeFromGoal, freeName } from "@lazy/core/tasks/codes";
import type { Prisma } from "@lazy/db/client";
import type { By } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import { readSettings } from "../../kernel/settings-of";
import { readTask } from "../../kernel/task";
import { signalTask } from "../../kernel/topics";
import { chargeTask, renewAllowance } from "../../lifecycle/allowance";
import { addArrival } from "../../lifecycle/arrivals";
import { checkedAncestors } from "./create-task";
import type { Place } from "./find-place";

type Fields = Omit<Prisma.TaskCreateManyInput, "projectId" | "code" | "ownerId" | "type"> & {
  issue: number | null;
  importedRef: string | null;
};

/** A statement may not outlast the database's patience with an idle transaction. */
const ROWS_AT_ONCE = 100;

/**
 * Like `addTask` for each of a person's or a builder's plain tasks, but in a few statements, and a cluster hears
 * of them all at once. Gives their codes. Needs the project's lock.
 */
export async function addTasks(
  change: Change,
  by: By,
  place: Place & { projectId: string },
  all: Fields[],
): Promise<string[]> {
  const { tx, now } = change;
  const { actor, userId, author } = by;
  if (!userId) throw new Error("A task needs a person.");
  const [parent] = await checkedAncestors(change, place);
  const known = await tx.task.findMany({ where: { projectId: place.projectId }, select: { code: true } });
  const codes = new Set(known.map(({ code }) => code));
  const rows = [];
  for (const [index, fields] of all.entries()) {
    const code = await freeName(codeFromGoal(fields.goal), (name) => codes.has(name));
    codes.add(code);
    // Lists go by this time, so each task has its own.
    const createdAt = new Date(now.getTime() - all.length + index + 1);
    rows.push({
      ...fields,
      ...place,
      id: randomUUID(),
      code,
      type: "task",
      ownerId: userId,
      createdAt,
      updatedAt: now,
      tags: [],
    });
  }
  const [first, ...others] = rows;
  if (!first) return [];
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
    await tx.task.createMany({ data: rows.slice(at, at + ROWS_AT_ONCE) });
  await tx.taskEvent.createMany({
    data: rows.map(({ id }) => ({
      taskId: id,
      kind: "created",
      actor,
      userId,
      author,
      status: "backlog",
      at: now,
    })),
  });

  const task = await readTask(tx, first.id);
  signalTask(change, task);
  await addArrival(change, task, by, "created", others);
  if (parent && actor === "human") await renewAllowance(change, task);
  else if (parent) {
    const settings = await readSettings(change, place);
    for (const { id } of rows) await chargeTask(change, { ...task, id }, settings);
  }
  return rows.map(({ code }) => code);
}
