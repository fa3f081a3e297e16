import { startOfDay } from "@lazy/core/turns/budgets";
import { allInput, sumDollars, totalUsage, type Usage } from "@lazy/core/turns/usage";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { dollarsCounted } from "../../runs/ledger";
import { DAY_MS, readUsage, type UsageInput, type UsageRow } from "./usage-rows";

const ROWS_SHOWN = 50;

/** `cost_usd` leaves out the models that have no price. */
export type Amount = { cost_usd: number; tokens: number } & Pick<
  Usage,
  "cache_read_share" | "estimated_requests" | "unpriced_models"
>;

type Share = Amount & { key: string; name: string };

export type UsageView = {
  total: Amount;
  /** Every day of the period, oldest first. The other lists have the most expensive first. */
  by_day: Share[];
  by_person: Share[];
  by_model: Share[];
  /** `key` is `project/code`, with no code for a deleted project. */
  by_task: Share[];
  /** A limit of 0 means no limit. `today_usd` is what counts against the daily one. */
  limits: {
    project: string;
    today_usd: number;
    max_daily_usd: number;
    max_task_usd: number;
    max_usd_without_human: number;
  }[];
  /** Of the tasks that were accepted or closed in the period. */
  outcomes: { accepted: number; closed: number; turns_per_accept: number | null };
};

function amountOf(rows: UsageRow[]): Amount {
  const sum = totalUsage(rows);
  return {
    cost_usd: sumDollars(rows.map(({ cost_usd }) => cost_usd ?? null)),
    tokens: allInput(sum) + sum.output_tokens,
    cache_read_share: sum.cache_read_share,
    estimated_requests: sum.estimated_requests,
    unpriced_models: sum.unpriced_models,
  };
}

function dearest(rows: UsageRow[], label: (row: UsageRow) => [key: string, name: string]): Share[] {
  const groups = new Map<string, { name: string; rows: UsageRow[] }>();
  for (const row of rows) {
    const [key, name] = label(row);
    const group = groups.get(key) ?? { name, rows: [] };
    group.rows.push(row);
    groups.set(key, group);
  }
  return [...groups]
    .map(([key, group]) => ({ key, name: group.name, ...amountOf(group.rows) }))
    .sort((one, other) => other.cost_usd - one.cost_usd || other.tokens - one.tokens)
    .slice(0, ROWS_SHOWN);
}

export async function showUsage(engine: Engine, caller: Person, input: UsageInput): Promise<UsageView> {
  const { db } = engine;
  const { projects, since, rows } = await readUsage(engine, caller, input);
  const finishedAs = (status: "complete" | "abandoned") => ({
    projectId: { in: projects.map(({ project }) => project.id) },
    status,
    history: { some: { status, at: { gte: since } } },
  });
  const [accepted, closed, turns] = await Promise.all([
    db.task.count({ where: finishedAs("complete") }),
    db.task.count({ where: finishedAs("abandoned") }),
    db.turn.count({ where: { kind: "work", task: finishedAs("complete") } }),
  ]);
  const limits: UsageView["limits"] = [];
  for (const { project } of projects) {
    const { max_daily_usd, max_task_usd, max_usd_without_human } = settingsOf(engine, project).limits;
    const today_usd = await dollarsCounted(db, { projectId: project.id, day: startOfDay(engine.now()) });
    limits.push({ project: project.slug, today_usd, max_daily_usd, max_task_usd, max_usd_without_human });
  }
  return {
    total: amountOf(rows),
    by_day: Array.from({ length: input.days }, (_, at) => {
      const key = new Date(since.getTime() + at * DAY_MS).toISOString().slice(0, 10);
      return { key, name: key, ...amountOf(rows.filter(({ day }) => day === key)) };
    }),
    by_person: dearest(rows, ({ email, person }) => [email, person]),
    by_model: dearest(rows, ({ model }) => [model, model]),
    by_task: dearest(rows, ({ project, task, goal }) => [`${project}/${task}`, goal]),
    limits,
    outcomes: { accepted, closed, turns_per_accept: accepted ? turns / accepted : null },
  };
}
