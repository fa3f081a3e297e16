import { REVERTED_NEEDS_PERSON } from "@lazy/core/accept/blockers";
import { roundsLeft } from "@lazy/core/clusters/children";
import { describeBlame } from "@lazy/core/evidence/blame";
import { checkInAWord, isFailing } from "@lazy/core/evidence/checks";
import { failureExcerpt } from "@lazy/core/evidence/failure-excerpt";
import { describeFlag, isSeriousFlag } from "@lazy/core/evidence/flags";
import { isSettled } from "@lazy/core/tasks/statuses";
import type { Actor, RaisedItemView, ReviewView, TaskSummary } from "@lazy/core/tasks/views";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Transaction } from "@lazy/db/client";
import { storedFlags } from "../branches/task-flags";
import { OPEN_REVIEWS, reviewGate } from "../features/review/review-gate";
import { byCaller } from "../kernel/access/by";
import type { Steerer } from "../kernel/access/caller";
import type { Engine } from "../kernel/engine";
import { readConsistently } from "../kernel/read-consistently";
import { readSettings } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { TASK_PARTS } from "../kernel/task";
import { budgetOf } from "../lifecycle/budget";
import { ancestorsOf } from "../lifecycle/family";
import { LATEST_CHECK } from "../runs/read-checks";
import { raisedItemView } from "./raised-item-views";
import { taskSummaries } from "./task-summaries";

/** What a caller needs to decide a task's next step. It has no diff. */
export type Settlement = Pick<
  TaskSummary,
  "code" | "status" | "ending" | "final" | "plan_ready" | "flags" | "stopped" | "diff_stat" | "spent_budget"
> & {
  /** Present if the final is older than the last feedback. */
  final_outdated?: true;
  check: ReturnType<typeof checkInAWord>;
  /** A line for each serious flag, if there is one. */
  flagged?: string[];
  report: string | null;
  problem: string | null;
  uncommitted: string[];
  raised_items: RaisedItemView[];
  /** The verdict of the latest review, which `review` has in full. */
  verdict: ReviewView["verdict"];
  review: ReviewView | null;
  /** Why the task's check, its reviews, or a person's revert, block an accept. */
  held_by: string[];
  /** How often the driver may still send the task back. Null if there is no limit. */
  rounds_left: number | null;
};

const PLAN_NEEDS_PERSON = "Its report is a plan, and no work is done until a person has approved that.";

const checkFailed = (output: string, cause = ""): string =>
  `Its check failed.${cause && ` ${cause}`} Your feedback will carry the output to it. From that:\n${failureExcerpt(output)}`;

/**
 * `key` changes each time the task settles. `pending` has the codes of the tasks that have not settled, and
 * `troubled` the ids of those of them that have ever crashed.
 */
type Settlements = { news: { key: string; settlement: Settlement }[]; pending: string[]; troubled: string[] };

/** Each task's progress, oldest first. A settled task has a `key`, which is the reader's cursor. */
async function readCursors(db: Transaction, ids: string[]) {
  const tasks = await db.task.findMany({
    where: { id: { in: ids } },
    select: {
      id: true,
      code: true,
      status: true,
      resumeAt: true,
      branch: { select: { isReverted: true } },
      turns: { where: { kind: { in: [...WORK_OR_PLAN, "review"] } }, select: { ending: true } },
    },
    orderBy: { createdAt: "asc" },
  });
  return tasks.map(({ id, code, status, resumeAt, branch, turns }) => ({
    id,
    code,
    hasCrashed: turns.some(({ ending }) => ending === "crashed"),
    key: isSettled({ status, retry_at: resumeAt })
      ? `${id}:${turns.length}${branch?.isReverted ? ":reverted" : ""}`
      : null,
  }));
}

/** Reads in full only the settlements whose keys are not in `told`. */
export async function readSettlements(
  engine: Engine,
  caller: Steerer,
  ids: string[],
  told: Set<string>,
): Promise<Settlements> {
  const split = (cursors: Awaited<ReturnType<typeof readCursors>>) => ({
    untold: cursors.flatMap(({ id, key }) => (key && !told.has(key) ? [{ id, key }] : [])),
    pending: cursors.filter(({ key }) => !key).map(({ code }) => code),
    troubled: cursors.filter(({ key, hasCrashed }) => !key && hasCrashed).map(({ id }) => id),
  });
  const glimpse = split(await readCursors(engine.db, ids));
  if (glimpse.untold.length === 0) return { ...glimpse, news: [] };
  return readConsistently(engine, async (db) => {
    const { untold, ...unsettled } = split(await readCursors(db, ids));
    const settlements = await describe(
      engine,
      db,
      byCaller(caller).actor,
      untold.map(({ id }) => id),
    );
    const news = untold.flatMap(({ id, key }) => {
      const settlement = settlements.get(id);
      return settlement ? [{ key, settlement }] : [];
    });
    return { news, ...unsettled };
  });
}

async function describe(
  engine: Engine,
  db: Transaction,
  actor: Actor,
  ids: string[],
): Promise<Map<string, Settlement>> {
  const where = { id: { in: ids } };
  const summaries = new Map((await taskSummaries(engine, where, db)).map((summary) => [summary.id, summary]));
  const tasks = await db.task.findMany({
    where,
    include: {
      ...TASK_PARTS,
      reviews: OPEN_REVIEWS,
      checks: { ...LATEST_CHECK, select: { tail: true } },
      raisedItems: { where: { status: "open" }, orderBy: { serial: "asc" } },
      turns: {
        where: { kind: { in: WORK_OR_PLAN } },
        select: { report: true, problem: true },
        orderBy: { sequence: "desc" },
        take: 1,
      },
    },
  });
  const reader = { env: engine.env, tx: db, projects: new Map() };
  const ancestorsUnder = new Map<string | null, Task[]>();
  const settlements = new Map<string, Settlement>();
  for (const task of tasks) {
    const summary = summaries.get(task.id);
    if (!summary) continue;
    const { id, code, status, ending, final, stopped, diff_stat, spent_budget, reverted } = summary;
    const settings = await readSettings(reader, task);
    const ancestors = ancestorsUnder.get(task.parentId) ?? (await ancestorsOf(db, task));
    ancestorsUnder.set(task.parentId, ancestors);
    const { reviews, holds } = reviewGate(task, ancestors, settings, actor);
    const review = reviews.at(-1) ?? null;
    const blame = summary.check?.blame;
    const cause = blame ? describeBlame(blame, task.target ?? "") : "";
    const flagged = storedFlags(task.branch).filter(({ code }) => isSeriousFlag(code));
    settlements.set(id, {
      code,
      status,
      ending,
      final,
      stopped,
      diff_stat,
      spent_budget,
      ...(summary.final_outdated && { final_outdated: true }),
      check: checkInAWord(summary.check),
      plan_ready: summary.plan_ready,
      flags: summary.flags,
      ...(flagged.length > 0 && { flagged: flagged.map(describeFlag) }),
      report: task.turns[0]?.report ?? null,
      problem: task.turns[0]?.problem ?? null,
      uncommitted: task.branch?.loosePaths ?? [],
      raised_items: task.raisedItems.map((item) => raisedItemView(item, task)),
      review,
      verdict: review?.verdict ?? null,
      held_by: [
        ...(summary.plan_ready ? [PLAN_NEEDS_PERSON] : []),
        ...(isFailing(summary.check) ? [checkFailed(task.checks[0]?.tail ?? "", cause)] : []),
        ...(reverted ? [REVERTED_NEEDS_PERSON] : []),
        ...holds.map(({ fault }) => fault),
      ],
      rounds_left: roundsLeft(settings, budgetOf(task).fixRounds),
    });
  }
  return settlements;
}
