import { isLazyError } from "@lazy/core/errors";
import { describeCheck, isReusable } from "@lazy/core/evidence/checks";
import { AWAIT_CHECK } from "@lazy/core/turns/next-step";
import type { Project, Run } from "@lazy/db/client";
import type { Change, TaskChanged, TurnEnded } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockTask } from "../../kernel/locks";
import type { JobResult } from "../../kernel/outbox";
import { readCapacity } from "../../kernel/runners-online";
import { settingsOf } from "../../kernel/settings-of";
import { TASK_PARTS, type Task } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { addNotice } from "../../lifecycle/transcript";
import { lockRun, type TurnRun } from "../../runs/lease";
import { dropCheck, isStranded, NO_WORKER, queueCheck } from "../../runs/queue-check";
import { checkView, latestCheck, WHOLE_CHECK } from "../../runs/read-checks";
import { continueAfterCheck } from "../../runs/steps/after-check";
import { enqueueReconcile } from "../pulls/enqueue-reconcile";
import { type Prepared, prepareMerge } from "./prepare-merge";

/** The end of a check enqueues this job again, so the poll only notices that the workers have gone. */
const STILL_RUNNING = { retryInMs: 10_000 };

/** Follows a check that no accept waits for. It starts the one that the task's turn waits for, and ends that wait. */
export async function followCheck(engine: Engine, taskId: string): Promise<JobResult> {
  const task = await engine.db.task.findUnique({
    where: { id: taskId },
    include: { ...TASK_PARTS, project: true, runs: { where: { state: "queued", stepName: AWAIT_CHECK } } },
  });
  if (!task) return "done";
  const [run] = task.runs;
  const [checkId] = run?.awaitedIds ?? [];
  const isDue = checkId && !(await engine.db.check.count({ where: { id: checkId } }));
  const prepared = run && isDue ? await prepareForTurn(engine, task, run) : null;
  const isHopeless = await isStranded(engine, taskId);

  return transact(engine, async (change) => {
    const held = run && (await lockRun(change, run.id));
    const locked = held?.task ?? (await lockTask(change, taskId));
    if (isHopeless) await dropCheck(change, locked, NO_WORKER, { acceptId: null });
    if (checkId && held?.task && held.run.state === "queued" && held.run.awaitedIds.includes(checkId))
      await followForTurn(change, held, checkId, prepared);
    if (await change.tx.check.count({ where: { taskId, endedAt: null, acceptId: null } }))
      return STILL_RUNNING;
    if (locked.pullState) await enqueueReconcile(change, taskId);
    return "done";
  });
}

/** The merge to check, or why there is none. */
async function prepareForTurn(
  engine: Engine,
  task: Task & { project: Project },
  run: Run,
): Promise<Prepared | string> {
  // An install whose agents all run on connectors may have no worker, and its turns must not wait for one.
  if (run.isForConnector && (await readCapacity(engine)).kind !== "ready") return NO_WORKER;
  return prepareMerge(engine, task.project, task).catch((error: unknown) => {
    if (!isLazyError(error)) throw error;
    return error.message;
  });
}

async function followForTurn(
  change: Change,
  held: TurnRun,
  id: string,
  prepared: Prepared | string | null,
): Promise<void> {
  const { tx } = change;
  const { task, turn } = held;
  const goOn = async (notice: string, level: "info" | "warning" = "info") => {
    await addNotice(change, turn, notice, level);
    await continueAfterCheck(change, held);
  };
  const check = await tx.check.findUnique({ where: { id }, include: WHOLE_CHECK });
  if (check && !check.endedAt) return;
  if (check?.result)
    return goOn(
      `The check ${describeCheck(checkView(check))}.`,
      check.result === "failed" ? "warning" : "info",
    );
  if (check || !prepared || typeof prepared === "string")
    return goOn(`The check did not run. ${check?.run.failure ?? prepared}`, "warning");

  const { merge, conflicts } = prepared;
  if (!settingsOf(change, held.project).automation.accept_check)
    return goOn("The project no longer has a check.");
  const latest = await latestCheck(tx, task.id);
  if (latest && isReusable(latest, merge, change.now))
    return goOn("The check has already passed on these files.");
  if (conflicts.length)
    await addNotice(
      change,
      turn,
      `The task conflicts with ${merge.target}, so its work is checked alone.`,
      "warning",
    );
  await queueCheck(change, task, { ...merge, id, cause: "final", isAlone: conflicts.length > 0 });
}

/** A stop ends the check that the turn was waiting for. */
export async function dropCheckOnStop(change: Change, task: Task, { turn }: TurnEnded): Promise<void> {
  if (turn.ending === "stopped") await dropCheck(change, task, "The turn was stopped.", { cause: "final" });
}

export async function dropCheckOnClose(change: Change, task: Task, { before }: TaskChanged): Promise<void> {
  if (task.status === "abandoned" && before.status !== "abandoned")
    await dropCheck(change, task, "The task was closed.");
}
