import { messageOf } from "@lazy/core/errors";
import { consume } from "@lazy/queue/consumer";
import type { Job } from "@lazy/queue/jobs";
import type { Engine } from "../kernel/engine";
import { repeat } from "../kernel/repeat";
import { createJobSlots, type Slotted } from "./job-slots";
import { runJob } from "./run-job";

const TAKEN_AT_ONCE = 4;
const REPORT_EVERY_MS = 2000;

/**
 * For this long, a job that waits behind its own team's other jobs does not count against the install's
 * health.
 */
const LONGEST_WAIT_MS = 5 * 60_000;

type Taken = Slotted & { outboxId: string; since: number };

/**
 * BullMQ's free edition has no fair shares, so a worker takes each job off the queue at once, and assigns its
 * own slots.
 */
export function takeJobs(engine: Engine): { stop(): Promise<void> } {
  const onError = (error: unknown) =>
    engine.log.warn({ cause: messageOf(error) }, "The control queue had an error");
  const slots = createJobSlots<Taken>();

  const take = async (job: Job) =>
    slots.add({
      key: `${job.outboxId} ${job.tries}`,
      share: (await teamOf(engine, job.outboxId)) ?? "no team",
      outboxId: job.outboxId,
      since: engine.now().getTime(),
      run: () => runJob(engine, job).catch(onError),
    });

  /**
   * Marks this worker's jobs as attended to, since an unreported row counts against the install's health.
   * A row that is not running is still resent to the queue, so that another worker may take it.
   */
  async function report(): Promise<void> {
    const now = engine.now();
    const isRecent = ({ since }: Taken) => now.getTime() - since < LONGEST_WAIT_MS;
    const running = slots.running().map(({ outboxId }) => outboxId);
    const waiting = slots.hasRoom() ? slots.waiting().filter(isRecent) : [];
    const held = [...running, ...waiting.map(({ outboxId }) => outboxId)];
    if (!held.length) return;
    await engine.db.$executeRaw`
      UPDATE "Outbox" SET "runningAt" = ${now},
        "enqueuedAt" = CASE WHEN id = ANY(${running}::uuid[]) THEN ${now} ELSE "enqueuedAt" END
      WHERE id IN (SELECT id FROM "Outbox" WHERE id = ANY(${held}::uuid[]) AND "dueAt" <= ${now} FOR UPDATE SKIP LOCKED)`;
  }

  const consumer = consume(
    { queue: "control", backend: engine.queueBackend, concurrency: TAKEN_AT_ONCE, onError },
    take,
  );
  const stopReporting = repeat(engine, "Reporting on jobs", REPORT_EVERY_MS, report);
  return {
    stop() {
      slots.close();
      stopReporting();
      return consumer.close();
    },
  };
}

/** Ids are unique across tables, so this need not know what kind of row a job is about. */
async function teamOf({ db }: Engine, outboxId: string): Promise<string | undefined> {
  const [project] = await db.$queryRaw<{ teamId: string }[]>`
    SELECT p."teamId" FROM "Outbox" o
    LEFT JOIN "Task" t ON t.id = coalesce(
      (SELECT "taskId" FROM "Accept" WHERE id = o."subjectId"),
      (SELECT "taskId" FROM "Notification" WHERE id = o."subjectId"),
      (SELECT "taskId" FROM "PullRequest" WHERE id = o."subjectId"),
      o."subjectId")
    JOIN "Project" p ON p.id = coalesce(
      t."projectId", (SELECT "projectId" FROM "Schedule" WHERE id = o."subjectId"), o."subjectId")
    WHERE o.id = ${outboxId}::uuid`;
  return project?.teamId;
}
