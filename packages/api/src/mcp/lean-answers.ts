import { checkInAWord } from "@lazy/core/evidence/checks";
import { OUTSIDE_GOALS } from "@lazy/core/prompts/import-prompts";
import type { ReviewView, TaskSummary } from "@lazy/core/tasks/views";
import type { Settlement } from "@lazy/engine/views/read-settlements";
import type { Json } from "./tool";

// A model pays for an answer again in every later request, so these hold only what it acts on.
// lazy_show has the rest.

/** Leaves out what is null, false or empty. */
export function lean(fields: Json): Json {
  const isEmpty = (value: unknown) => (Array.isArray(value) ? value.length === 0 : !value && value !== 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}

/** What a steering tool says of its task. */
export function standing(task: TaskSummary | undefined): Json {
  return lean({
    code: task?.code,
    status: task?.status,
    planning: task?.planning,
    waits_for: task?.waits_for,
  });
}

/** What a list's row and a settlement share. */
function progressOf(task: Settlement | TaskSummary): Json {
  return {
    final_outdated: task.final_outdated,
    stopped: task.stopped,
    spent_budget: task.spent_budget,
  };
}

/** Comes first in an answer that shows these tasks' goals. */
export function outsideGoals(tasks: Pick<TaskSummary, "outside_goal">[]): Json {
  return lean({ caution: tasks.some(({ outside_goal }) => outside_goal) && OUTSIDE_GOALS });
}

export function listedTask(task: TaskSummary, asked: { byParent: boolean; byPerson: boolean }): Json {
  const { code, goal, status, activity, waits_for, progress, retry_at, final, reverted, tags, agent } = task;
  const { owner, cost_usd, accept_refused, driven, updated_at } = task;
  const sometimes = lean({
    ending: task.ending !== "final" && task.ending,
    outside_goal: task.outside_goal,
    flags: task.flags,
    type: task.type !== "task" && task.type,
    parent: !asked.byParent && task.parent,
    activity,
    waits_for,
    progress,
    retry_at,
    check: task.check && checkInAWord(task.check),
    ...progressOf(task),
    verdict: task.verdict,
    diff_stat: task.diff_stat.files > 0 && task.diff_stat,
    reverted,
    planning: task.planning,
    plan_ready: task.plan_ready,
    open_questions: task.open_questions || null,
    agent,
    ...(asked.byPerson && { owner, cost_usd, accept_refused, driven, updated_at }),
  });
  return { code, goal, status, final, tags, ...sometimes };
}

/** A current self-review that found nothing says no more than its verdict. */
function shortReview({ kind, verdict, findings, security, data_integrity, outdated }: ReviewView): Json {
  const isQuiet = kind === "self" && verdict === "clean" && findings.length === 0 && !outdated;
  const more = !isQuiet && lean({ outdated, security, data_integrity });
  return { kind, verdict, findings: findings.map(lean), ...more };
}

/** What a driver judges by is always there, so that a program can rely on it. */
export function settledTask(task: Settlement): Json {
  const { code, status, ending, final, check, flags, held_by, report, rounds_left } = task;
  const { diff_stat, verdict, flagged, problem, uncommitted } = task;
  const note = final && diff_stat.files === 0 && "It has changed no file, whatever its report says.";
  return {
    ...{ code, status, ending, final, check, flags, held_by, report, diff_stat, rounds_left },
    review: task.review && shortReview(task.review),
    raised_items: task.raised_items.map(({ id, blocking, title, explanation, options, about }) => ({
      id,
      blocking,
      ...lean({ title, explanation, options, about }),
    })),
    ...lean({
      ...progressOf(task),
      plan_ready: task.plan_ready,
      verdict,
      flagged,
      problem,
      uncommitted,
      note,
    }),
  };
}
