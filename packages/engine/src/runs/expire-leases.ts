import { lapsedBefore } from "@lazy/core/turns/leases";
import { afterLapsedLease } from "@lazy/core/turns/next-step";
import { SYSTEM } from "../access/by";
import type { Engine } from "../engine";
import { readPulse } from "../install/pulse";
import { expirePreviews } from "../previews/preview-runs";
import { transact } from "../transact";
import { endTurn } from "../turns/end-turn";
import { expireChecks } from "./check-runs";
import { lockRun } from "./lease";
import { requeueRun } from "./requeue-run";

/** Takes runs away from runners that have gone silent. */
export async function expireLeases(engine: Engine): Promise<void> {
  const server = await readPulse(engine, "web");
  const lapsed = lapsedBefore(server, { leaseMs: engine.env.leaseMs, stopRequested: false });
  await Promise.all([expireChecks(engine, lapsed), expirePreviews(engine, lapsed)]);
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
      const decision = afterLapsedLease({
        requeues: run.requeues,
        agentBegan: run.stepIndex > 0,
        stopRequested,
      });
      if (decision.kind === "requeue") await requeueRun(change, held, null);
      else await endTurn(change, task, run, { ...decision, by: SYSTEM });
    });
  }
}
