import type { Settings } from "../settings/schema";
import type { Actor, TurnKind } from "../tasks/views";
import { type Cause, TRIGGERS, type Trigger } from "./causes";

/** `work` becomes `plan` while the task is planning. */
export function kindOf(cause: Cause): TurnKind {
  if (cause === "auto_review") return "review";
  return cause === "ask" || cause === "review" || cause === "sync" ? cause : "work";
}

export type Starter = { actor: Actor; cause: Cause };

/** What a task has used of its turn budgets. */
export type Spent = { withoutHuman: number; automatic: Partial<Record<Trigger, number>> };

const BUDGETS = {
  "limits.max_turns_without_human": "Agents or the builder have started as many turns in a row as it allows",
  "daemon.auto_react_max_retries": "Lazy has started as many turns for the same reason as it allows",
  "daemon.max_auto_turns": "Lazy has started as many turns by itself as it allows",
  "daemon.auto_react_daily_budget": "Lazy has started as many turns in this project today as it allows",
} as const;

/** These limits halt a running turn. The task resumes by itself once its spend is under the limit again. */
const SPEND_LIMITS = {
  "limits.max_task_usd": "The task goes on when that is raised in the project's settings",
  "limits.max_daily_usd":
    "The task goes on at midnight UTC, or when that is raised in the project's settings",
  "limits.max_usd_without_human":
    "The task goes on, with the others that it halted, when a person resumes or unblocks one of them or it is raised in the project's settings",
} as const;
export type SpendLimit = keyof typeof SPEND_LIMITS;

/** A spend limit as the cause of a step's failure. */
export type SpendCause = SpendLimit extends `limits.${infer Cause}` ? Cause : never;

export const TASK_LIMIT = "limits.max_tasks_without_human";
export type BudgetKey = keyof typeof BUDGETS | SpendLimit | typeof TASK_LIMIT;

export function isSpendLimit(key: string | null | undefined): key is SpendLimit {
  return typeof key === "string" && Object.hasOwn(SPEND_LIMITS, key);
}

export function isSpendCause(cause: string): cause is SpendCause {
  return isSpendLimit(`limits.${cause}`);
}

export function isTrigger(cause: Cause): cause is Trigger {
  return TRIGGERS.some((trigger) => trigger === cause);
}

/** The budget that refuses this turn, if one does. `today` counts the project's automatic turns, crashes aside. */
export function spentBudget(
  { limits, daemon }: Settings,
  spent: Spent,
  { actor, cause }: Starter,
  today = 0,
): BudgetKey | null {
  if (!isTrigger(cause)) {
    const most = limits.max_turns_without_human;
    return (actor === "agent" || actor === "builder") && most > 0 && spent.withoutHuman >= most
      ? "limits.max_turns_without_human"
      : null;
  }
  const inAll = Object.values(spent.automatic).reduce((sum, turns) => sum + turns, 0);
  if ((spent.automatic[cause] ?? 0) >= daemon.auto_react_max_retries) return "daemon.auto_react_max_retries";
  if (inAll >= daemon.max_auto_turns) return "daemon.max_auto_turns";
  return cause !== "crash" && today >= daemon.auto_react_daily_budget
    ? "daemon.auto_react_daily_budget"
    : null;
}

export function isOutOfTasks({ limits }: Settings, created: number): boolean {
  return limits.max_tasks_without_human > 0 && created >= limits.max_tasks_without_human;
}

/** The counts after this turn starts. Only a person resets them: a successful turn does not. */
export function charge(spent: Spent, { actor, cause }: Starter): Spent {
  if (isTrigger(cause))
    return { ...spent, automatic: { ...spent.automatic, [cause]: (spent.automatic[cause] ?? 0) + 1 } };
  // Automatic reviews and their fix rounds have a cap of their own.
  if (actor === "system") return spent;
  if (actor !== "human") return { ...spent, withoutHuman: spent.withoutHuman + 1 };
  return { withoutHuman: 0, automatic: kindOf(cause) === "work" ? {} : spent.automatic };
}

/**
 * The spend limit that still halts the task's work after a turn of this kind.
 * An ask or a sync leaves the halted work waiting, and any other turn replaces it.
 */
export function remainingHalt(kind: TurnKind, budget: string | null): SpendLimit | null {
  return (kind === "ask" || kind === "sync") && isSpendLimit(budget) ? budget : null;
}

export function explainBudget(key: BudgetKey): string {
  if (isSpendLimit(key)) return `Spend has reached ${key}. ${SPEND_LIMITS[key]}.`;
  if (key === TASK_LIMIT)
    return `Agents have created as many subtasks as ${key} allows. They can create more once a person acts on one of these tasks, or it is raised in the project's settings.`;
  // The other budgets bound only Lazy's own turns, so a driver may still start one.
  const who = key === "limits.max_turns_without_human" ? "a person" : "whoever steers it";
  return `The budget ${key} is spent. ${BUDGETS[key]}, so the task waits for ${who} to start its next turn.`;
}

const MINUTE_MS = 60_000;
const LONGEST_WAIT_MINUTES = 60;

/** How long to wait before an automatic turn, when its trigger has had `earlier` turns. */
export function backoffMs({ daemon }: Settings, earlier: number): number {
  if (earlier === 0 || daemon.auto_react_backoff === "none") return 0;
  const minutes = daemon.auto_react_backoff === "linear" ? earlier : 5 ** (earlier - 1);
  return MINUTE_MS * Math.min(minutes, LONGEST_WAIT_MINUTES);
}

export function startOfDay(now: Date): Date {
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()));
}
