import { lapsedBefore } from "@lazy/core/turns/leases";
import { afterLapsedLease } from "@lazy/core/turns/next-step";
import type { Engine } from "../engine";
import { readPulse } from "../install/pulse";
import { SYSTEM, signalTask } from "../tasks/change-task";
import { transact } from "../transact";
import { endTurn } from "../turns/end-turn";
import { lockRun } from "./lease";

/** Takes runs away from runners that have gone silent. */
export async function expireLeases(engine: Engine): Promise<void> {
  const server = await readPulse(engine, "web");
  const silent = await engine.db.run.findMany({
    where: { state: "leased", leaseExpiresAt: { lt: engine.now() } },
    select: { id: true },
  });
  for (const { id } of silent) {
    await transact(engine, async (change) => {
      const held = await lockRun(change, id);
      if (held?.run.state !== "leased") return;
      const { task, run } = held;
      const stopRequested = run.stopRequestedAt !== null;
      const cutOff = lapsedBefore(server, { leaseMs: engine.env.leaseMs, stopRequested });
      if (!cutOff || !run.leaseExpiresAt || run.leaseExpiresAt >= cutOff) return;

      engine.log.warn({ taskId: task.id, runId: id, attempt: run.attempt }, "A runner's lease lapsed");
      const end = afterLapsedLease({ attempt: run.attempt, agentBegan: run.stepIndex > 0, stopRequested });
      if (end !== "requeue") return endTurn(change, task, run, { ...end, by: SYSTEM });
      await change.tx.run.update({
        where: { id },
        data: { state: "queued", claimKey: null, leaseExpiresAt: null },
      });
      await change.owe("run.ring", id);
      signalTask(change, task);
    });
  }
}
