import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { runCode, whySkipped } from "@lazy/core/schedules/runs";
import type { ScheduledTask } from "@lazy/core/schedules/views";
import { freeName } from "@lazy/core/tasks/codes";
import { withTags } from "@lazy/core/tasks/tags";
import type { Project, Schedule, ScheduleRun, Transaction } from "@lazy/db/client";
import { refreshProject } from "../../branches/origin/refresh-project";
import { chooseRunner } from "../../connections/choose-runner";
import { byCaller } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { readSettings } from "../../kernel/settings-of";
import { topics } from "../../kernel/topics";
import { addAttachments } from "../../lifecycle/attachments";
import { beginTurn } from "../../lifecycle/begin-turn";
import { countAutomaticToday } from "../../lifecycle/budget";
import { type Base, cutBranch } from "../../lifecycle/cut-branch";
import { addTask } from "../tasks/create-task";
import { uploadsOf } from "./find-schedule";

export function taskOf(schedule: Pick<Schedule, "task">): ScheduledTask {
  return schedule.task as ScheduledTask;
}

/** Fetches the branch that a run starts from. */
export async function fetchRunBase(engine: Engine, stale: Project, schedule: Schedule): Promise<Base> {
  const { project, origin, target } = await refreshProject(engine, stale);
  if (!target)
    throw new LazyError("empty_repository", "The repository has no commits yet. Push a first one.");
  const { parent: branch = target.branch } = taskOf(schedule);
  const tip = branch === target.branch ? target.tip : await origin.fetch(branch);
  if (!tip)
    throw new LazyError(
      "not_found",
      `The origin no longer has the branch ${branch}. Push it, or edit the schedule.`,
    );
  return { project, parent: null, branches: origin.branches, root: { branch, tip } };
}

function lastTask(db: Transaction, scheduleId: string) {
  return db.task.findFirst({
    where: { scheduleId },
    select: { code: true, status: true },
    orderBy: { createdAt: "desc" },
  });
}

/** Needs the project's lock. */
export async function whyRunIsSkipped(
  change: Change,
  schedule: Schedule,
  { isByPerson }: { isByPerson: boolean },
): Promise<ReturnType<typeof whySkipped>> {
  const last = await lastTask(change.tx, schedule.id);
  const automaticToday = isByPerson ? null : await countAutomaticToday(change, schedule.projectId);
  return whySkipped({ last, automaticToday }, await readSettings(change, schedule));
}

/** Creates and starts the run's task, as this person. Needs the project's lock. */
export async function startRun(
  change: Change,
  schedule: Schedule,
  { person, base, dueAt }: { person: Person; base: Base; dueAt: Date | null },
): Promise<{ task_id: string }> {
  const { tx, now } = change;
  const { projectId } = schedule;
  const wanted = taskOf(schedule);
  const { goal, prompt, type, agent, model, effort } = wanted;
  const by = byCaller(person);
  const code = await freeName(
    runCode(wanted.code ?? schedule.name, now, schedule.timezone),
    async (name) => (await tx.task.count({ where: { projectId, code: name } })) > 0,
  );
  const fields = {
    ...{ projectId, scheduleId: schedule.id, parentId: null, code, goal, prompt, type, agent, model, effort },
    tags: withTags([], wanted.tags),
    ...(await chooseRunner(change, { teamId: base.project.teamId, userId: by.userId }, wanted.runner)),
  };
  const task = await cutBranch(change, await addTask(change, by, fields, wanted), null, base);
  await addAttachments(change, task, by, await uploadsOf(tx, schedule));
  await beginTurn(change, task, { cause: "start", by, owner: person, plan: wanted.plan });
  // The job publishes the new branch.
  await change.enqueue("task.tidy", task.id);
  await recordRun(change, schedule, { outcome: "started", dueAt, reason: null, taskId: task.id });
  return { task_id: task.id };
}

/** Runs in a row that make no task for one reason share a row, so that they do not push the last task out of view. */
export async function recordRun(
  change: Change,
  { id: scheduleId, projectId }: Schedule,
  run: Pick<ScheduleRun, "outcome" | "dueAt" | "reason" | "taskId">,
): Promise<void> {
  const { scheduleRun } = change.tx;
  const kept = await scheduleRun.findMany({ where: { scheduleId }, orderBy: { id: "desc" } });
  const [latest] = kept;
  const data = { ...run, at: change.now };
  change.signal(topics.project(projectId));
  if (run.reason && latest?.reason === run.reason) {
    await scheduleRun.update({ where: { id: latest.id }, data: { ...data, times: { increment: 1 } } });
    return;
  }
  await scheduleRun.create({ data: { scheduleId, ...data } });
  const old = kept.slice(LIMITS.scheduleRuns - 1).map(({ id }) => id);
  if (old.length) await scheduleRun.deleteMany({ where: { id: { in: old } } });
}
