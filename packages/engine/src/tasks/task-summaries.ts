import { LIMITS } from "@lazy/core/limits";
import type { Activity, TaskSummary, TaskType } from "@lazy/core/tasks/views";
import type { Prisma, Run } from "@lazy/db/client";
import type { Engine } from "../engine";
import { readCapacity } from "../install/runners-online";

/** Selects what a summary shows, and no prompt: a list of thousands must stay light. */
export const SUMMARY_FIELDS = {
  id: true,
  code: true,
  goal: true,
  type: true,
  status: true,
  stopped: true,
  agent: true,
  filesChanged: true,
  additions: true,
  deletions: true,
  createdAt: true,
  updatedAt: true,
  owner: { select: { email: true } },
  turns: { select: { ending: true }, orderBy: { sequence: "desc" }, take: 1 },
  runs: {
    select: { state: true, stepName: true, stopRequestedAt: true },
    where: { state: { not: "ended" } },
  },
} satisfies Prisma.TaskSelect;

type Row = Prisma.TaskGetPayload<{ select: typeof SUMMARY_FIELDS }>;

/** Newest first. */
export async function taskSummaries(engine: Engine, where: Prisma.TaskWhereInput): Promise<TaskSummary[]> {
  const rows = await engine.db.task.findMany({
    where,
    select: SUMMARY_FIELDS,
    orderBy: { createdAt: "desc" },
    take: LIMITS.tasksListed,
  });
  const hasRunner = await hasRunnerFor(engine, rows);
  return rows.map((row) => summarise(row, hasRunner));
}

export async function hasRunnerFor(engine: Engine, rows: Pick<Row, "runs">[]): Promise<boolean> {
  const anyQueued = rows.some(({ runs }) => runs[0]?.state === "queued");
  return !anyQueued || (await readCapacity(engine)).kind === "ready";
}

export function summarise(row: Row, hasRunner: boolean): TaskSummary {
  return {
    id: row.id,
    code: row.code,
    goal: row.goal,
    type: row.type as TaskType,
    status: row.status,
    activity: row.status === "working" ? activityOf(row.runs[0], hasRunner) : null,
    stopped: row.stopped,
    ending: row.turns[0]?.ending ?? null,
    agent: row.agent,
    owner: row.owner.email,
    diff_stat: { files: row.filesChanged, additions: row.additions, deletions: row.deletions },
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
  };
}

function activityOf(
  run: Pick<Run, "state" | "stepName" | "stopRequestedAt"> | undefined,
  hasRunner: boolean,
): Activity {
  if (!run) return "wrapping_up";
  if (run.stopRequestedAt) return "stopping";
  if (run.state === "queued") return hasRunner ? "queued" : "no_runner";
  if (!run.stepName) return "preparing";
  return run.stepName === "work" ? "agent" : "wrapping_up";
}
