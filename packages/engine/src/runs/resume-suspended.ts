import { isSettled } from "@lazy/core/tasks/statuses";
import type { Run } from "@lazy/db/client";
import type { Engine } from "../kernel/engine";
import { signalTask } from "../kernel/topics";
import { transact } from "../kernel/transact";
import { UNSENT_ARRIVAL } from "../lifecycle/inputs";
import { notifyRunners } from "../lifecycle/notify-runners";
import { lockRun } from "./lease";
import { readCrashing } from "./read-crashing";

/**
 * Offers the runners each suspended turn whose wait may be over. One that is offered too early only waits
 * again, so this need not know what each tool waits for.
 */
export async function resumeSuspended(engine: Engine): Promise<void> {
  const { db } = engine;
  const runs = await db.run.findMany({
    where: { state: "queued", stepName: null, awaitedIds: { isEmpty: false } },
    select: { id: true, attempt: true, taskId: true, turnId: true, awaitedIds: true, awaitedUntil: true },
  });
  if (runs.length === 0) return;
  const id = { in: runs.flatMap(({ awaitedIds }) => awaitedIds) };
  const [tasks, endedChecks, arrivals, crashing] = await Promise.all([
    db.task.findMany({ where: { id }, select: { id: true, status: true, resumeAt: true } }),
    db.check.findMany({ where: { id, endedAt: { not: null } }, select: { id: true } }),
    db.turnInput.findMany({
      where: { taskId: { in: runs.flatMap(({ taskId }) => taskId ?? []) }, ...UNSENT_ARRIVAL },
      select: { taskId: true },
    }),
    readCrashing(db, id.in),
  ]);
  const settledTasks = tasks.filter(({ status, resumeAt }) => isSettled({ status, retry_at: resumeAt }));
  const settled = new Set([...settledTasks, ...endedChecks].map((one) => one.id));
  const withArrival = new Set(arrivals.map(({ taskId }) => taskId));
  for (const run of runs) {
    const { id, attempt, taskId, awaitedIds, awaitedUntil } = run;
    const hasTimedOut = awaitedUntil !== null && awaitedUntil <= engine.now();
    const hasNews = awaitedIds.some((one) => (one === taskId ? withArrival : settled).has(one));
    if (hasTimedOut || hasNews || (await hasUntoldCrash(engine, run, crashing)))
      await resume(engine, id, attempt);
  }
}

/** Only a `lazy_wait`, which awaits its own task too, ends for a crash, and only once. */
async function hasUntoldCrash(
  { db }: Engine,
  { taskId, turnId, awaitedIds }: Pick<Run, "taskId" | "turnId" | "awaitedIds">,
  crashing: { id: string; key: string }[],
): Promise<boolean> {
  const awaited = crashing.filter(({ id }) => id !== taskId && awaitedIds.includes(id));
  if (awaited.length === 0 || !turnId || !taskId || !awaitedIds.includes(taskId)) return false;
  const turn = await db.turn.findUnique({ where: { id: turnId }, select: { toldOf: true } });
  return awaited.some(({ key }) => !turn?.toldOf.some((entry) => entry.startsWith(`${key} `)));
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
