import { isSettled } from "@lazy/core/tasks/statuses";
import type { Engine } from "../kernel/engine";
import { signalTask } from "../kernel/topics";
import { transact } from "../kernel/transact";
import { UNSENT_ARRIVAL } from "../lifecycle/inputs";
import { notifyRunners } from "../lifecycle/notify-runners";
import { lockRun } from "./lease";

/**
 * Offers the runners each suspended turn whose wait may be over. One that is offered too early only waits
 * again, so this need not know what each tool waits for.
 */
export async function resumeSuspended(engine: Engine): Promise<void> {
  const { db } = engine;
  const runs = await db.run.findMany({
    where: { state: "queued", stepName: null, awaitedIds: { isEmpty: false } },
    select: { id: true, attempt: true, taskId: true, awaitedIds: true, awaitedUntil: true },
  });
  if (runs.length === 0) return;
  const id = { in: runs.flatMap(({ awaitedIds }) => awaitedIds) };
  const [tasks, endedChecks, arrivals] = await Promise.all([
    db.task.findMany({ where: { id }, select: { id: true, status: true, resumeAt: true } }),
    db.check.findMany({ where: { id, endedAt: { not: null } }, select: { id: true } }),
    db.turnInput.findMany({
      where: { taskId: { in: runs.flatMap(({ taskId }) => taskId ?? []) }, ...UNSENT_ARRIVAL },
      select: { taskId: true },
    }),
  ]);
  const settledTasks = tasks.filter(({ status, resumeAt }) => isSettled({ status, retry_at: resumeAt }));
  const settled = new Set([...settledTasks, ...endedChecks].map((one) => one.id));
  const withArrival = new Set(arrivals.map(({ taskId }) => taskId));
  for (const { id, attempt, taskId, awaitedIds, awaitedUntil } of runs) {
    const hasTimedOut = awaitedUntil !== null && awaitedUntil <= engine.now();
    if (hasTimedOut || awaitedIds.some((one) => (one === taskId ? withArrival : settled).has(one)))
      await resume(engine, id, attempt);
  }
}

function resume(engine: Engine, id: string, attempt: number): Promise<void> {
  return transact(engine, async (change) => {
    const held = await lockRun(change, id);
    if (!held?.task || held.run.state !== "queued" || held.run.attempt !== attempt) return;
    await change.tx.run.update({ where: { id }, data: { awaitedIds: [] }, select: { id: true } });
    await notifyRunners(change, held.run);
    signalTask(change, held.task);
  });
}
