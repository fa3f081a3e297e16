import { LazyError } from "@lazy/core/errors";
import type { CheckView } from "@lazy/core/evidence/checks";
import { z } from "zod";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import type { Task } from "../../kernel/task";
import { topics } from "../../kernel/topics";
import { waitMsInput, waitUntil } from "../../kernel/wait-until";
import { checkView, latestChecks, outdatedReader, WHOLE_CHECK } from "../../runs/read-checks";
import { readShownCheck } from "../../runs/shown-checks";

const PAGE = 200;
const CHECKS_LISTED = 50;

export const readCheckInput = taskInput.extend({
  /** By default, the task's latest. */
  check_id: z.uuid().optional(),
  /** The `cursor` of the last answer. The call then waits for a change, and returns only the newer output. */
  cursor: z
    .string()
    .regex(/^\d{1,9}\.\d{1,9}$/, "give the cursor of an earlier answer")
    .optional(),
  timeout_ms: waitMsInput,
});

/** With `has_more`, more output is ready than fits in this page. */
export type CheckReading = { check: CheckView; output: string; has_more: boolean; cursor: string };

/** A check with its output so far. Throws if it ended without having run. */
export async function readCheck(
  engine: Engine,
  caller: Steerer,
  { check_id, cursor, timeout_ms, ...input }: z.infer<typeof readCheckInput>,
): Promise<CheckReading> {
  const { task } = await findTask(engine, caller, input, "read");
  const id = check_id ?? (await readShownCheck(engine.db, task))?.id;
  if (!id) throw new LazyError("not_found", `${task.code} has had no check yet.`);
  return waitUntil(engine, {
    topics: [topics.run(id)],
    ms: timeout_ms,
    read: () => readAfter(engine, task, id, Number.parseInt(cursor ?? "0", 10)),
    isDone: (reading) => reading.cursor !== cursor || reading.check.state !== "running",
  });
}

/** Returns the check once it has a result, or still `running` when the time is up. */
export async function awaitCheck(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput> & { check_id: string; timeout_ms: number },
): Promise<CheckView> {
  const { task } = await findTask(engine, caller, input, "read");
  return waitUntil(engine, {
    topics: [topics.task(task.id)],
    ms: input.timeout_ms,
    read: async () => (await readOne(engine, task, input.check_id)).check,
    isDone: ({ state }) => state !== "running",
  });
}

/** A task's checks, newest first, each as it was when it ended. */
export async function listChecks(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<CheckView[]> {
  const { task } = await findTask(engine, caller, input, "read");
  const checks = await latestChecks(engine.db, task.id, CHECKS_LISTED);
  return checks.map((check) => checkView(check));
}

async function readOne(
  engine: Engine,
  task: Task,
  id: string,
): Promise<{ check: CheckView; lastSeq: number }> {
  const { code, projectId } = task;
  const ofItsStack = { task: { projectId }, stack: { array_contains: [{ code }] } };
  const where = { id, OR: [{ taskId: task.id }, ofItsStack] };
  const row = await engine.db.check.findUnique({ where, include: WHOLE_CHECK });
  if (!row)
    throw new LazyError("not_found", `Check not found on ${task.code}. Look at the task for its latest.`);
  if (row.endedAt && !row.result)
    throw new LazyError(
      "check_not_run",
      `The check of ${task.code} has no result. ${row.run.failure ?? ""}`.trim(),
    );
  const outdatedBy = row.cause === "stack" ? null : await outdatedReader(engine)(task, row);
  return { check: checkView(row, outdatedBy, code), lastSeq: row.outputSeq };
}

async function readAfter(engine: Engine, task: Task, id: string, after: number): Promise<CheckReading> {
  const { check, lastSeq } = await readOne(engine, task, id);
  const pieces = await engine.db.checkOutput.findMany({
    where: { checkId: id, seq: { gt: after, lte: lastSeq } },
    orderBy: { seq: "asc" },
    take: PAGE,
  });
  const seq = pieces.at(-1)?.seq ?? after;
  return {
    check,
    // An old check keeps only the end of its output.
    output: lastSeq === 0 && after === 0 ? check.output : pieces.map(({ text }) => text).join(""),
    has_more: seq < lastSeq,
    cursor: `${seq}.${Number(check.started_at !== null)}`,
  };
}
