import type { Outcome } from "../runner/protocol";
import type { Settings } from "../settings/schema";
import type { SpendCause } from "./budgets";
import { describeCost } from "./usage";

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
