import { NO_LIMITS } from "@lazy/core/access/tokens";
import { isLazyError, isTransient, type Reason } from "@lazy/core/errors";
import { nextTime } from "@lazy/core/schedules/cron";
import type { Project, Schedule } from "@lazy/db/client";
import type { Person } from "../../kernel/access/caller";
import { whoCanSteer } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { JobResult } from "../../kernel/outbox";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import type { Base } from "../../lifecycle/cut-branch";
import { lockSchedule } from "./find-schedule";
import { fetchRunBase, recordRun, startRun, whyRunIsSkipped } from "./make-run";
import { pauseForLeaver, setTimer } from "./set-timer";

const WHILE_THE_ORIGIN_IS_DOWN = { retryInMs: 60_000 };

type Due = Schedule & { project: Project; nextAt: Date };

/**
 * Makes the run that is due. The run and the move to the next time are one transaction, which goes ahead only
 * if the schedule is as it was read, so each time fires once however many workers try. The next time counts
 * from now, so any number of missed runs are made up by one.
 */
export async function fireSchedule(engine: Engine, id: string): Promise<JobResult> {
  const found = await engine.db.schedule.findUnique({ where: { id }, include: { project: true } });
  if (!found?.nextAt) return "done";
  const due = { ...found, nextAt: found.nextAt };
  const early = due.nextAt.getTime() - engine.now().getTime();
  if (early > 0) return { retryInMs: early };

  try {
    // A run that is skipped need not wait for the origin.
    if (await ifUnchanged(engine, due, (change) => fire(change, due, null))) return "done";
    const base = await fetchRunBase(engine, due.project, due);
    await ifUnchanged(engine, due, (change) => fire(change, due, base));
  } catch (error) {
    if (!isLazyError(error)) throw error;
    const isPassing = isTransient(error);
    await ifUnchanged(engine, due, (change) =>
      isPassing ? noteProblem(change, due, error.message) : pass(change, due, "failed", error),
    );
    if (isPassing) return WHILE_THE_ORIGIN_IS_DOWN;
  }
  return "done";
}

/** True once there is nothing left to do. Whoever changed the schedule has given it a new job. */
function ifUnchanged(
  engine: Engine,
  due: Due,
  write: (change: Change) => Promise<boolean>,
): Promise<boolean> {
  return transact(engine, async (change) => {
    const now = await lockSchedule(change, due);
    const isSame = now?.version === due.version && now.nextAt?.getTime() === due.nextAt.getTime();
    return isSame ? write(change) : true;
  });
}

/** False if the run would start, and has no base yet. */
async function fire(change: Change, due: Due, base: Base | null): Promise<boolean> {
  const [owner] = await whoCanSteer(change.tx, due.project.teamId, [due.ownerId]);
  if (!owner) {
    await pauseForLeaver(change, due.project.teamId, due.ownerId);
    return true;
  }
  const skipped = await whyRunIsSkipped(change, due, { isByPerson: false });
  if (skipped) return pass(change, due, "skipped", skipped);
  if (!base) return false;
  const { id: userId, name, email } = owner;
  const actor = due.actor === "builder" ? "builder" : "human";
  const person: Person = {
    kind: "person",
    actor,
    userId,
    name,
    email,
    isOperator: false,
    limits: { ...NO_LIMITS, only: due.tokenOnly },
    credential: null,
  };
  await startRun(change, due, { person, base, dueAt: due.nextAt });
  await setTimer(change, due, nextTime(due, change.now));
  return true;
}

/** Goes on to the next time with no task. */
async function pass(
  change: Change,
  due: Due,
  outcome: "skipped" | "failed",
  { code, message }: Reason,
): Promise<true> {
  await recordRun(change, due, { outcome, reason: message, dueAt: due.nextAt, taskId: null });
  // An unfinished task is in the inbox itself.
  const problem = code === "busy" ? null : `Its last run made no task. ${message}`;
  await setTimer(change, due, nextTime(due, change.now), { problem });
  return true;
}

async function noteProblem(change: Change, { id, projectId }: Due, cause: string): Promise<true> {
  const problem = `A run is due, and Lazy keeps trying. ${cause}`;
  await change.tx.schedule.update({ where: { id }, data: { problem }, select: { id: true } });
  change.signal(topics.project(projectId));
  return true;
}
