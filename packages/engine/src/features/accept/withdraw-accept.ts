import { mayWithdraw, tooLateToWithdraw, withdrawn } from "@lazy/core/accept/queue";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { By } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import { findTask, type taskInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { readTask, type Task } from "../../kernel/task";
import { closeAccept } from "./end-accept";

/** Takes a task out of the landing queue, and parks it again. */
export async function withdrawAccept(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  return actOn(engine, caller, scope, async (change, task, by) => {
    if (!isWithdrawing(task, by)) assertMay("withdraw", task);
    await withdrawIfQueued(change, task, by);
  });
}

/** Only a person may undo an accept, which another person may have asked for. */
export function isWithdrawing({ status }: Pick<Task, "status">, { actor }: Pick<By, "actor">): boolean {
  return status === "merging" && actor === "human";
}

/** Whoever closes a task or sends it feedback does not want it to land. Needs the project's lock and the task's. */
export async function withdrawIfQueued(change: Change, task: Task, by: By): Promise<Task> {
  if (!isWithdrawing(task, by)) return task;
  const accept = await change.tx.accept.findFirstOrThrow({ where: { taskId: task.id, state: "landing" } });
  const isWithdrawn =
    mayWithdraw(accept, task.pullState === "open") &&
    (await closeAccept(change, task, accept, { state: "refused", reasons: [withdrawn(by.author)] }, by));
  if (!isWithdrawn) throw tooLateToWithdraw(task.code);
  // If it was first in the queue, its job wakes the next.
  await change.enqueue("accept.land", accept.id);
  return readTask(change.tx, task.id);
}
