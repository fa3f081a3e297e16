import { mayWithdraw, tooLateToWithdraw, withdrawFirst, withdrawn } from "@lazy/core/accept/queue";
import { LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { By } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import { findTask, type taskInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { readTask, type Task } from "../../kernel/task";
import { topics } from "../../kernel/topics";
import { waitUntil } from "../../kernel/wait-until";
import { closeAccept } from "./end-accept";

const DEQUEUE_MS = 15_000;

/** Takes a task out of the landing queue, and parks it again. */
export async function withdrawAccept(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const { id, ...receipt } = await actOn(engine, caller, scope, async (change, task, by) => {
    if (!isWithdrawing(task, by)) assertMay("withdraw", task);
    const [queued] = await change.tx.accept.updateManyAndReturn({
      where: { taskId: task.id, state: "landing", queuedAt: { not: null } },
      data: { withdrawnBy: by },
    });
    await (queued ? wakeQueuedAccept(change, task.id) : withdrawIfQueued(change, task, by));
    return queued ? { id: queued.id } : {};
  });
  if (id) await awaitDequeue(engine, scope.task, id);
  return receipt;
}

/** The accept's job takes it out of the forge's queue, which may merge it first. */
async function awaitDequeue(
  engine: Engine,
  { id: taskId, code }: Pick<Task, "id" | "code">,
  id: string,
): Promise<void> {
  const { state } = await waitUntil(engine, {
    topics: [topics.task(taskId)],
    ms: DEQUEUE_MS,
    read: () => engine.db.accept.findUniqueOrThrow({ where: { id }, select: { state: true } }),
    isDone: (accept) => accept.state !== "landing",
  });
  if (state === "landed")
    throw new LazyError("busy", `${code} has landed: the forge's queue merged it first.`);
  if (state === "landing")
    throw new LazyError(
      "busy",
      `${code} is still in the forge's queue. Lazy keeps trying to take it out, and the task says why it cannot.`,
    );
}

/** Makes an accept that waits in the forge's queue look at it now. */
export async function wakeQueuedAccept(change: Change, taskId: string): Promise<void> {
  const accept = await change.tx.accept.findFirst({
    where: { taskId, state: "landing", queuedAt: { not: null } },
    select: { id: true },
  });
  if (!accept) return;
  await change.tx.outbox.deleteMany({ where: { job: "accept.land", subjectId: accept.id } });
  await change.enqueue("accept.land", accept.id);
}

/** Only a person may undo an accept, which another person may have asked for. */
export function isWithdrawing({ status }: Pick<Task, "status">, { actor }: Pick<By, "actor">): boolean {
  return status === "merging" && actor === "human";
}

/** Whoever closes a task or sends it feedback does not want it to land. Needs the project's lock and the task's. */
export async function withdrawIfQueued(change: Change, task: Task, by: By): Promise<Task> {
  if (!isWithdrawing(task, by)) return task;
  const accept = await change.tx.accept.findFirstOrThrow({ where: { taskId: task.id, state: "landing" } });
  if (accept.queuedAt) throw withdrawFirst(task.code);
  const isWithdrawn =
    mayWithdraw(accept, task.pullState === "open") &&
    (await closeAccept(change, task, accept, { state: "refused", reasons: [withdrawn(by.author)] }, by));
  if (!isWithdrawn) throw tooLateToWithdraw(task.code);
  // If it was first in the queue, its job wakes the next.
  await change.enqueue("accept.land", accept.id);
  return readTask(change.tx, task.id);
}
