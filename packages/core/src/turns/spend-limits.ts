import type { Outcome } from "../runner/protocol";
import type { Settings } from "../settings/schema";
import { describeCost } from "./usage";

export type SpendFacts = {
  /** The topmost task above this one, or itself, and what that has spent with its subtree. */
  root: { code: string; usd: number };
  todayUsd: number;
  /** Of the model that is asked for and those that have answered. */
  unpricedModels: string[];
};

export type Halt = Extract<Outcome, { kind: "failed" }>;

export function hasSpendLimit({ limits }: Settings): boolean {
  return limits.max_task_usd > 0 || limits.max_daily_usd > 0;
}

/** Why no further request may go to a model, if none may. */
export function haltForSpend(
  settings: Settings,
  { root, todayUsd, unpricedModels }: SpendFacts,
): Halt | null {
  const halt = (cause: Halt["cause"], detail: string): Halt => ({ kind: "failed", cause, detail });
  const against = (usd: number, limit: number) =>
    `${describeCost({ cost_usd: usd })} of ${describeCost({ cost_usd: limit })}`;
  const { max_task_usd, max_daily_usd } = settings.limits;
  if (max_task_usd > 0 && root.usd >= max_task_usd)
    return halt(
      "max_task_usd",
      `${root.code} and its subtasks have spent ${against(root.usd, max_task_usd)}.`,
    );
  if (max_daily_usd > 0 && todayUsd >= max_daily_usd)
    return halt("max_daily_usd", `Today the project has spent ${against(todayUsd, max_daily_usd)}.`);
  if (hasSpendLimit(settings) && unpricedModels.length)
    return halt("unpriced_model", `No price is known for ${unpricedModels.join(", ")}.`);
  return null;
}
