import type { Append } from "@lazy/core/runner/protocol";
import type { Engine } from "../kernel/engine";
import { topics } from "../kernel/topics";
import { transact } from "../kernel/transact";
import { insertEvents } from "../lifecycle/transcript";
import { rulesOf } from "./kinds";
import { lockLeased, lockTaskOfRun } from "./lease";

/** To a turn's transcript, or to the output of a run with no agent. Events that were stored before are skipped. */
export async function appendEvents(engine: Engine, batch: Append): Promise<void> {
  if (!(await appendToTurn(engine, batch))) await appendOutput(engine, batch);
}

/** One statement. False if the lease is not that of a running turn. */
async function appendToTurn({ db, signals, now }: Engine, { lease, from, events }: Append): Promise<boolean> {
  // `run` is locked so that it gives the newest count, even after a wait for the task.
  const [run] = await db.$queryRaw<{ taskId: string }[]>`
    WITH task AS (${lockTaskOfRun(lease.run_id)}),
    run AS (
      SELECT id, "taskId", "turnId", "eventsReceived" FROM "Run"
      WHERE id = ${lease.run_id}::uuid AND attempt = ${lease.attempt} AND state = 'leased'
        AND "taskId" = (SELECT id FROM task)
      FOR NO KEY UPDATE),
    batch AS (
      SELECT run."taskId", (SELECT sequence FROM "Turn" WHERE id = run."turnId") AS turn, event, position
      FROM run, jsonb_array_elements(${JSON.stringify(events)}::jsonb) WITH ORDINALITY AS sent (event, position)
      WHERE ${from}::int + position > run."eventsReceived"),
    counted AS (
      UPDATE "Run" SET "eventsReceived" = ${from + events.length}
      WHERE id = (SELECT id FROM run) AND EXISTS (SELECT 1 FROM batch)),
    ${insertEvents(now())}
    SELECT "taskId" FROM run`;
  if (run) signals.publish([topics.transcript(run.taskId)]);
  return run !== undefined;
}

function appendOutput(engine: Engine, { lease, from, events }: Append): Promise<void> {
  return transact(engine, async (change) => {
    const { run } = await lockLeased(change, lease);
    const unseen = events.slice(Math.max(0, run.eventsReceived - from));
    if (run.kind === "turn" || !unseen.length) return;
    const data = { eventsReceived: from + events.length };
    await change.tx.run.update({ where: { id: run.id }, data, select: { id: true } });
    await rulesOf(run.kind).onOutput?.(change, run.id, unseen);
  });
}
