import { LIMITS } from "@lazy/core/limits";
import { STOP_ANSWER_MS } from "@lazy/core/turns/leases";
import type { Task } from "@lazy/db/client";
import type { Engine } from "../engine";
import type { By } from "../tasks/change-task";
import { topics } from "../topics";
import type { Change } from "../transact";
import { waitUntil } from "../wait-until";
import { endTurn } from "./end-turn";

/** Ends a queued turn at once. A running one is ended by its runner or, if that is dead, by its lease. */
export async function requestStop(change: Change, task: Task, by: By): Promise<void> {
  const { tx, now } = change;
  const run = await tx.run.findFirstOrThrow({
    where: { taskId: task.id, state: { not: "ended" } },
    omit: { step: true },
  });
  if (run.state === "queued") return endTurn(change, task, run, { ending: "stopped", problem: null, by });
  if (run.stopRequestedAt) return;
  const leaseExpiresAt = new Date(Math.min(Number(run.leaseExpiresAt), now.getTime() + STOP_ANSWER_MS));
  await tx.run.update({
    where: { id: run.id },
    data: { stopRequestedAt: now, leaseExpiresAt },
    select: { id: true },
  });
}

export async function untilStopped(engine: Engine, taskId: string): Promise<{ id: string }> {
  await waitUntil(engine, {
    topics: [topics.task(taskId)],
    ms: LIMITS.longestWaitMs,
    read: () => engine.db.run.count({ where: { taskId, state: "leased", stopRequestedAt: { not: null } } }),
    isDone: (stopping) => stopping === 0,
  });
  return { id: taskId };
}
