import { messageOf } from "@lazy/core/errors";
import { PULSE_EVERY_MS } from "@lazy/core/turns/leases";
import { consume } from "@lazy/queue/consumer";
import type { Engine } from "../engine";
import { beat } from "../install/pulse";
import { endIdlePreviews } from "../previews/preview-runs";
import { repeat } from "../repeat";
import { expireLeases } from "../runs/expire-leases";
import { resumeSuspended } from "../runs/resume-suspended";
import { endStrandedTrials } from "../trials/stop-trial";
import { runJob } from "./run-job";
import { sendToQueue } from "./send-to-queue";

const JOBS_AT_ONCE = 8;
const RESEND_AFTER_MS = 5000;

/** The control role: does the engine's jobs, and reconciles. Any number can run side by side. */
export function startControl(engine: Engine): { stop(): Promise<void> } {
  const onError = (error: Error) =>
    engine.log.warn({ cause: messageOf(error) }, "The control queue had an error");
  const consumer = consume(
    { queue: "control", backend: engine.queueBackend, concurrency: JOBS_AT_ONCE, onError },
    (job) => runJob(engine, job),
  );
  const stopReconciling = repeat(engine, "Reconciling", PULSE_EVERY_MS, () => reconcile(engine));
  return {
    async stop() {
      stopReconciling();
      await consumer.close();
    },
  };
}

/** All the recovery there is: what is still owed goes to the queue again, and silent runners lose their runs. */
export async function reconcile(engine: Engine): Promise<void> {
  await beat(engine, "control");
  const now = engine.now();
  if (await isIdle(engine, now)) return;
  const overdue = await engine.db.outbox.updateManyAndReturn({
    where: { dueAt: { lte: now }, enqueuedAt: { lt: new Date(now.getTime() - RESEND_AFTER_MS) } },
    data: { enqueuedAt: now },
  });
  for (const row of overdue) sendToQueue(engine, row);
  await expireLeases(engine);
  await Promise.all([endIdlePreviews(engine), endStrandedTrials(engine), resumeSuspended(engine)]);
}

/** One cheap look, in place of several, for an install that has nothing under way. */
async function isIdle({ db }: Engine, now: Date): Promise<boolean> {
  const work = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM "Outbox" WHERE "dueAt" <= ${now}
    UNION ALL SELECT 1 FROM "Run" WHERE state = 'leased' OR (state = 'queued' AND (kind IN ('preview', 'trial') OR cardinality("awaitedIds") > 0))
    LIMIT 1`;
  return work.length === 0;
}
