import type { Heartbeat } from "@lazy/core/runner/protocol";
import { renewedUntil } from "@lazy/core/turns/leases";
import type { Engine } from "../engine";
import { topics } from "../topics";
import { waitUntil } from "../wait-until";
import { leased, underLease } from "./lease";

/** The heartbeat. It doubles as the line on which a stop reaches the runner at once. */
export async function renewLease(
  engine: Engine,
  { lease, usage, wait_ms }: Heartbeat,
): Promise<{ stop: boolean }> {
  const taskId = await underLease(engine, lease, async (change, { run }) => {
    const leaseExpiresAt = renewedUntil(change.now, engine.env.leaseMs, run.stopRequestedAt);
    await change.tx.run.update({ where: { id: run.id }, data: { leaseExpiresAt }, select: { id: true } });
    const metered = await change.tx.turn.updateMany({
      where: { id: run.turnId, usage: { not: usage } },
      data: { usage },
    });
    if (metered.count) change.signal(topics.task(run.taskId));
    return run.taskId;
  });
  const run = await waitUntil(engine, {
    topics: [topics.task(taskId)],
    ms: wait_ms,
    read: () => engine.db.run.findUnique({ where: leased(lease), select: { stopRequestedAt: true } }),
    isDone: (reading) => reading?.stopRequestedAt !== null,
  });
  return { stop: Boolean(run?.stopRequestedAt) };
}
