import { LazyError } from "@lazy/core/errors";
import type { Lease } from "@lazy/core/runner/lease";
import type { Run, Task } from "@lazy/db/client";
import type { Engine } from "../engine";
import { lockTask } from "../tasks/change-task";
import { type Change, transact } from "../transact";

export type RunRow = Omit<Run, "step">;

/** A run with its task. */
export type Held = { run: RunRow; task: Task };

export function leased(lease: Lease): { id: string; attempt: number; state: "leased" } {
  return { id: lease.run_id, attempt: lease.attempt, state: "leased" };
}

export function staleLease(): LazyError {
  return new LazyError("stale_lease", "This turn has ended, or has gone to another runner.");
}

/** Without a lock: for the git work that comes before a transaction. */
export async function readHeld(engine: Engine, lease: Lease): Promise<Held> {
  const found = await engine.db.run.findUnique({
    where: leased(lease),
    omit: { step: true },
    include: { task: true },
  });
  if (!found) throw staleLease();
  const { task, ...run } = found;
  return { run, task };
}

/** Locks a run's task, then reads the run. Null if there is no such run. */
export async function lockRun(change: Change, runId: string): Promise<Held | null> {
  const found = await change.tx.run.findUnique({ where: { id: runId }, select: { taskId: true } });
  if (!found) return null;
  const task = await lockTask(change, found.taskId);
  return { task, run: await change.tx.run.findUniqueOrThrow({ where: { id: runId }, omit: { step: true } }) };
}

export async function lockHeld(change: Change, lease: Lease): Promise<Held> {
  const held = await lockRun(change, lease.run_id);
  if (held?.run.state !== "leased" || held.run.attempt !== lease.attempt) throw staleLease();
  return held;
}

/** A transaction that only the current holder of the lease gets. */
export function underLease<T>(
  engine: Engine,
  lease: Lease,
  write: (change: Change, held: Held) => Promise<T>,
): Promise<T> {
  return transact(engine, async (change) => write(change, await lockHeld(change, lease)));
}
