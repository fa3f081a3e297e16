import type { Grant, Outcome } from "../runner/protocol";
import type { Settings } from "../settings/schema";
import type { SpendCause } from "./budgets";
import { DEAREST_PRICE, hourWriteRate, type Price, priceOf, searchFee } from "./prices";
import { countedCost, describeCost, type ModelUsage, sumDollars } from "./usage";

/** An amount that no limit asks for may be left at 0. */
export type SpendFacts = {
  /** The code of the topmost task above this one, or its own. */
  root: string;
  /** What that task has spent with its subtasks: in all, and since a person last acted on one of them. */
  treeUsd: number;
  unattendedUsd: number;
  /** Its subtasks that a person made or approved. */
  approved: number;
  todayUsd: number;
};

export type Halt = Extract<Outcome, { kind: "failed" }>;

export function hasSpendLimit({ limits }: Settings): boolean {
  return limits.max_task_usd > 0 || limits.max_daily_usd > 0 || limits.max_usd_without_human > 0;
}

/** Why no further request may go to a model, if none may. A limit that a person's acting cannot lift comes first. */
export function haltForSpend({ limits }: Settings, facts: SpendFacts): Halt | null {
  const reached = (cause: SpendCause, usd: number, limit: number, who: string, when = ""): Halt | null => {
    if (limit === 0 || usd < limit) return null;
    const amounts = `${describeCost({ cost_usd: usd })} of ${describeCost({ cost_usd: limit })}`;
    return { kind: "failed", cause, detail: `${who} spent ${amounts}${when}.` };
  };
  const tree = `${facts.root} and its subtasks have`;
  const allowance = (limits.max_usd_without_human * (10 + facts.approved)) / 10;
  return (
    reached("max_task_usd", facts.treeUsd, limits.max_task_usd, tree) ??
    reached("max_daily_usd", facts.todayUsd, limits.max_daily_usd, "Today the project has") ??
    reached("max_usd_without_human", facts.unattendedUsd, allowance, tree, " since a person last acted")
  );
}

const GRANT_USD = 2;

/** Short, because a withdrawn key or a lowered limit is noticed only when the runner asks again. */
export const GRANT_MS = 5000;

/** A grant is given only while this many more would fit, so that turns seldom have to wait for one to end. */
const SPARE_GRANTS = 5;

/** The runner knows only the list. For any other price, it counts each kind of token at the highest that could apply. */
export function newGrant(ownPrices: Price[]): Grant {
  const highest = (rate: (price: Price) => number) => Math.max(...[DEAREST_PRICE, ...ownPrices].map(rate));
  const price = {
    input: highest(({ input }) => input),
    output: highest(({ output }) => output),
    cache_read: highest(({ cache_read }) => cache_read),
    cache_write: highest(({ cache_write }) => cache_write),
    cache_write_1h: highest(hourWriteRate),
    web_searches: highest(searchFee),
  };
  return { usd: GRANT_USD, ms: GRANT_MS, price };
}

/** Never less than the server will count for this usage. */
export function drawnOnGrant({ price }: Grant, usage: ModelUsage[]): number {
  const atMost = (row: ModelUsage) =>
    Math.max(countedCost(price, row), countedCost(priceOf(row.model) ?? price, row));
  return sumDollars(usage.map(atMost));
}

/** How many other turns hold a grant that counts against each limit. */
export type HeldGrants = { tree: number; unattended: number; project: number };

/** For a turn that has reached no limit: it waits while others' grants may have used up the rest. */
export function roomForSpend(
  settings: Settings,
  facts: SpendFacts,
  held: HeldGrants,
): "wait" | "ask" | "grant" {
  const isReachedWith = (more: number) =>
    haltForSpend(settings, {
      ...facts,
      treeUsd: facts.treeUsd + GRANT_USD * (held.tree + more),
      unattendedUsd: facts.unattendedUsd + GRANT_USD * (held.unattended + more),
      todayUsd: facts.todayUsd + GRANT_USD * (held.project + more),
    }) !== null;
  if (isReachedWith(0)) return "wait";
  return isReachedWith(1 + SPARE_GRANTS) ? "ask" : "grant";
}
