import { isCluster } from "@lazy/core/clusters/children";
import type { CheckSummary } from "@lazy/core/evidence/checks";
import { hasOutsideGoal } from "@lazy/core/imports/outside-goal";
import { LIMITS } from "@lazy/core/limits";
import { isFinished } from "@lazy/core/tasks/statuses";
import type { Activity, TaskSummary, TaskType } from "@lazy/core/tasks/views";
import { type BudgetKey, explainBudget } from "@lazy/core/turns/budgets";
import { isWorkOrPlan } from "@lazy/core/turns/kinds";
import { AWAIT_CHECK, hasFeedbackSinceFinal } from "@lazy/core/turns/next-step";
import { isPlanReady } from "@lazy/core/turns/planning";
import { type PricedUsage, totalUsage } from "@lazy/core/turns/usage";
import type { Prisma, Transaction } from "@lazy/db/client";
import { storedFlags } from "../branches/task-flags";
import type { Engine } from "../kernel/engine";
import { readCapacity } from "../kernel/runners-online";
import { OPEN_QUESTION } from "../lifecycle/open-questions";
import { verdictOf } from "../lifecycle/reviews";
import { explainWaits } from "../runs/connector-work";
import { CHECK_FACTS, checkSummary, LATEST_CHECK, outdatedReader } from "../runs/read-checks";
import { shownCheck, stackChecks } from "../runs/shown-checks";

/** Selects what a summary shows. The prompt is left out, since a list of thousands must stay small. */
const SUMMARY_FIELDS = {
  id: true,
  code: true,
  goal: true,
  type: true,
  status: true,
  stoppedBy: true,
  isFinal: true,
  isPlanning: true,
  projectId: true,
  target: true,
  checks: { ...LATEST_CHECK, select: CHECK_FACTS },
  history: { select: { kind: true, actor: true }, orderBy: { id: "desc" }, take: 1 },
  resumeAt: true,
  spentBudget: true,
  issue: true,
  issueUrl: true,
  importedRef: true,
  tags: true,
  agent: true,
  branch: {
    select: {
      adoption: true,
      diffDigest: true,
      head: true,
      isReverted: true,
      filesChanged: true,
      additions: true,
      deletions: true,
      flags: true,
      childFlags: true,
    },
  },
  createdAt: true,
  updatedAt: true,
  owner: { select: { email: true } },
  parent: { select: { code: true, type: true, status: true, resumeAt: true, agent: true } },
  reviews: {
    select: { head: true, verdict: true, completed: true },
    where: { kind: "separate", landed: false },
    orderBy: { turn: "desc" },
    take: 1,
  },
  _count: { select: { raisedItems: { where: OPEN_QUESTION } } },
  turns: {
    select: { kind: true, cause: true, ending: true, progress: true, usage: true },
    orderBy: { sequence: "desc" },
  },
  runs: {
    select: {
      state: true,
      stepName: true,
      stopRequestedAt: true,
      notBefore: true,
      waitingUntil: true,
      awaitedIds: true,
      isForConnector: true,
    },
    where: { state: { not: "ended" } },
  },
} satisfies Prisma.TaskSelect;

type Row = Prisma.TaskGetPayload<{ select: typeof SUMMARY_FIELDS }>;

/** Newest first. */
export async function taskSummaries(
  engine: Engine,
  where: Prisma.TaskWhereInput,
  db: Transaction = engine.db,
): Promise<TaskSummary[]> {
  const rows = await db.task.findMany({
    where,
    select: SUMMARY_FIELDS,
    orderBy: { createdAt: "desc" },
    take: LIMITS.tasksListed,
  });
  const now = engine.now();
  const queued = (isForConnector: boolean) =>
    rows
      .filter(({ runs: [run] }) => run?.state === "queued" && run.isForConnector === isForConnector)
      .map(({ id }) => id);
  const waits = await explainWaits(db, now, queued(true));
  if (queued(false).length && (await readCapacity(engine, undefined, db)).kind !== "ready")
    for (const id of queued(false)) waits.set(id, NO_WORKER);
  const whyOutdated = outdatedReader(engine, db);
  const stacks = await stackChecks(db, rows);
  const summaries = [];
  for (const row of rows) {
    const check = shownCheck(row.checks[0] ?? null, stacks.get(row.id));
    const checked = check ? checkSummary(check, await whyOutdated(row, check)) : null;
    summaries.push(summarise(row, checked, waits.get(row.id) ?? null, now));
  }
  return summaries;
}

const NO_WORKER =
  "No worker that can take this turn is online. It starts as soon as one is; the operator can find the cause in the worker's log.";

const DOING: Record<string, Activity> = {
  work: "agent",
  plan: "planning",
  ask: "agent",
  sync: "syncing",
  review: "reviewing",
  self_review: "reviewing",
  revise: "reviewing",
};

function summarise(row: Row, check: CheckSummary | null, waitsFor: string | null, now: Date): TaskSummary {
  const [run] = row.runs;
  const activity = row.status === "working" ? activityOf(run, waitsFor === null, now) : null;
  const turn = row.turns.find(({ kind }) => isWorkOrPlan(kind));
  const planning = row.isPlanning && !isFinished(row.status);
  const usage = totalUsage(row.turns.flatMap((one) => one.usage as PricedUsage[]));
  const [review] = row.reviews;
  const { parent } = row;
  const {
    head,
    isReverted = false,
    filesChanged: files = 0,
    additions = 0,
    deletions = 0,
  } = row.branch ?? {};
  const budget = row.spentBudget as BudgetKey | null;
  return {
    id: row.id,
    code: row.code,
    goal: row.goal,
    type: row.type as TaskType,
    status: row.status,
    activity,
    waits_for: activity === "no_runner" ? waitsFor : null,
    stopped: row.stoppedBy !== null,
    ending: turn?.ending ?? null,
    planning,
    plan_ready: planning && isPlanReady(turn),
    final: row.isFinal,
    final_outdated: row.isFinal && hasFeedbackSinceFinal(row.turns),
    check,
    reverted: isReverted,
    accept_refused: row.history.some(({ kind, actor }) => kind === "accept_refused" && actor === "human"),
    retry_at: (row.resumeAt ?? run?.notBefore)?.toISOString() ?? null,
    spent_budget: budget && { key: budget, message: explainBudget(budget) },
    progress: turn && !turn.ending ? turn.progress : null,
    open_questions: row._count.raisedItems,
    verdict: review && review.head === head ? verdictOf(review) : null,
    driven: isCluster(parent) && (parent?.status === "working" || Boolean(parent?.resumeAt)),
    issue: row.issue === null ? null : { number: row.issue, url: row.issueUrl },
    outside_goal: hasOutsideGoal(row),
    parent: parent?.code ?? null,
    tags: row.tags,
    agent: row.agent ?? (isCluster(parent) ? (parent?.agent ?? null) : null),
    owner: row.owner.email,
    diff_stat: { files, additions, deletions },
    flags: storedFlags(row.branch).map(({ code }) => code),
    cost_usd: usage.requests ? usage.cost_usd : null,
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
  };
}

function activityOf(run: Row["runs"][number] | undefined, hasRunner: boolean, now: Date): Activity {
  if (!run) return "wrapping_up";
  if (run.stopRequestedAt) return "stopping";
  if (run.notBefore && run.notBefore > now) return "retrying";
  if (run.stepName === AWAIT_CHECK) return "checking";
  if (run.state === "queued" && run.awaitedIds.length > 0) return "waiting";
  if (run.state === "queued") return hasRunner ? "queued" : "no_runner";
  if (!run.stepName) return "preparing";
  if (run.waitingUntil && run.waitingUntil > now) return "waiting";
  return DOING[run.stepName] ?? "wrapping_up";
}
