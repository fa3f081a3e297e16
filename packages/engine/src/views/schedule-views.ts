import { describeCron, nextTimes } from "@lazy/core/schedules/cron";
import { QUIET_REASON } from "@lazy/core/schedules/runs";
import type { ScheduleView } from "@lazy/core/schedules/views";
import type { Prisma } from "@lazy/db/client";
import type { z } from "zod";
import { scheduleIn, type scheduleInput } from "../features/schedules/find-schedule";
import { taskOf } from "../features/schedules/make-run";
import type { Person } from "../kernel/access/caller";
import { findProject, type ProjectScope, type projectInput } from "../kernel/access/scope";
import { steeredProjects } from "../kernel/access/visible";
import type { Engine } from "../kernel/engine";
import { uploadView } from "../kernel/files/uploads";
import { projectName, schedulesUrl } from "../kernel/places";
import { taskSummaries } from "./task-summaries";

const NEXT_SHOWN = 3;

const PARTS = {
  owner: { select: { name: true, email: true } },
  uploads: { orderBy: { createdAt: "asc" } },
  runs: { orderBy: { id: "desc" }, include: { task: { select: { closeReason: true } } } },
} satisfies Prisma.ScheduleInclude;

async function scheduleViews(engine: Engine, scope: ProjectScope, only?: string): Promise<ScheduleView[]> {
  const rows = await engine.db.schedule.findMany({
    where: { projectId: scope.project.id, id: only },
    include: PARTS,
    orderBy: { name: "asc" },
  });
  const ids = rows.flatMap(({ runs }) => runs.flatMap(({ taskId }) => taskId ?? []));
  const tasks = new Map((await taskSummaries(engine, { id: { in: ids } })).map((task) => [task.id, task]));
  return rows.map((row) => {
    const { name, cron, timezone, nextAt, owner, version } = row;
    const after = new Date(Math.max(Number(nextAt), engine.now().getTime()));
    const next = nextAt ? [nextAt, ...nextTimes(row, after, NEXT_SHOWN - 1)] : [];
    return {
      name,
      project: projectName(scope),
      url: schedulesUrl(engine, scope),
      cron,
      when: describeCron(cron),
      timezone,
      owner: owner.email,
      owner_name: owner.name,
      paused: nextAt === null,
      next_runs: next.map((at) => at.toISOString()),
      problem: row.problem,
      task: taskOf(row),
      attachments: row.uploads.map((upload) => uploadView(engine.env, upload)),
      runs: row.runs.map(({ outcome, dueAt, at, reason, times, taskId, task }) => ({
        outcome,
        due_at: dueAt?.toISOString() ?? null,
        at: at.toISOString(),
        reason,
        times,
        task: tasks.get(taskId ?? "") ?? null,
        quiet: task?.closeReason === QUIET_REASON,
      })),
      version,
    };
  });
}

export async function listSchedules(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<ScheduleView[]> {
  return scheduleViews(engine, await findProject(engine, caller, input.project, "read"));
}

export async function showSchedule(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof scheduleInput>,
): Promise<ScheduleView> {
  const scope = await findProject(engine, caller, input.project, "read");
  const { id } = await scheduleIn(engine.db, scope.project.id, input.name);
  const [view] = await scheduleViews(engine, scope, id);
  // It was deleted in between, which the lookup then says.
  return view ?? showSchedule(engine, caller, input);
}

/** The schedules that do not run although nobody meant that, in all the projects where the caller can act. */
export async function listTroubledSchedules(
  engine: Engine,
  caller: Person,
): Promise<Pick<ScheduleView, "project" | "name" | "owner" | "problem">[]> {
  const scopes = await steeredProjects(engine, caller);
  const names = new Map(scopes.map((scope) => [scope.project.id, projectName(scope)]));
  const rows = await engine.db.schedule.findMany({
    where: { projectId: { in: [...names.keys()] }, problem: { not: null } },
    select: { projectId: true, name: true, problem: true, owner: PARTS.owner },
    orderBy: { name: "asc" },
  });
  return rows.map(({ projectId, owner, ...row }) => ({
    ...row,
    project: names.get(projectId) ?? "",
    owner: owner.email,
  }));
}
