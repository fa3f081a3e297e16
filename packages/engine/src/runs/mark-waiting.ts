import { LIMITS } from "@lazy/core/limits";
import type { TurnCaller } from "../kernel/access/caller";
import { leased } from "../kernel/access/turn-token";
import type { Engine } from "../kernel/engine";
import { topics } from "../kernel/topics";

/** What a call waits on: any of several tasks, until it times out; one task; several accepts; or a check. */
export type Awaited =
  { codes: string[]; until: number | null } | { id: string } | { acceptIds: string[] } | { checkId: string };

/** A wait on several tasks also ends when a child arrives, which the waiter's own id stands for. */
async function idsOf({ db }: Engine, waiter: TurnCaller["task"], awaited: Awaited): Promise<string[]> {
  if ("id" in awaited) return [awaited.id];
  if ("acceptIds" in awaited) {
    // The last in the queue ends last, as a rule, and a turn that resumes too early only waits again.
    const where = { id: { in: awaited.acceptIds.slice(-1) } };
    return (await db.accept.findMany({ where, select: { taskId: true } })).map(({ taskId }) => taskId);
  }
  if ("checkId" in awaited) return [awaited.checkId];
  const where = { projectId: waiter.projectId, code: { in: awaited.codes } };
  return [waiter, ...(await db.task.findMany({ where, select: { id: true } }))].map(({ id }) => id);
}

/** Shows that an agent waits on other runs, or with null that it does not. It lapses by itself if the agent gives the call up. */
export async function markWaiting(
  engine: Engine,
  { lease, task }: TurnCaller,
  awaited: Awaited | null,
): Promise<void> {
  const data = {
    waitingUntil: awaited && new Date(engine.now().getTime() + 1.5 * LIMITS.longestWaitMs),
    awaitedIds: awaited ? await idsOf(engine, task, awaited) : [],
    awaitedUntil: awaited && "until" in awaited && awaited.until !== null ? new Date(awaited.until) : null,
  };
  await engine.db.run.updateMany({ where: leased(lease), data });
  engine.signals.publish([topics.task(task.id), topics.project(task.projectId)]);
}
