import type { Settings } from "../settings/schema";
import type { TaskStatus } from "../tasks/views";
import { type BudgetKey, backoffMs, type Spent, spentBudget } from "./budgets";

export type RestFacts = {
  /** Someone closed or rejected the task while its turn ran. */
  closing: boolean;
  /** Its last work turn crashed, and nobody has parked it since. */
  cutOff: boolean;
  /** It is a cluster, and has not been told of a child that arrived. */
  hasArrivals: boolean;
  stopped: boolean;
  spent: Spent;
};

export type Rest = { status: TaskStatus; resumeAt: Date | null; spentBudget: BudgetKey | null };

/** Children that arrive within this time make one wake. */
const GATHER_MS = 1500;

/**
 * Where a task stands when no turn runs. It follows from the facts, never from where it stood before.
 * `blocked` stands for any parked status.
 */
export function comeToRest(facts: RestFacts, settings: Settings, now: Date): Rest {
  const { closing, cutOff, hasArrivals, stopped, spent } = facts;
  const parked = { status: "blocked", resumeAt: null, spentBudget: null } as const;
  if (closing) return { ...parked, status: "abandoned" };
  if (stopped || !(cutOff || hasArrivals))
    return { ...parked, spentBudget: spentBudget(settings, spent, { actor: "agent", cause: "unblock" }) };
  if (cutOff && !settings.daemon.auto_resume) return { ...parked, status: "interrupted" };
  const cause = cutOff ? "crash" : "child_added";
  const budget = spentBudget(settings, spent, { actor: "system", cause });
  if (budget) return { ...parked, spentBudget: budget };
  const wait = Math.max(backoffMs(settings, spent.automatic[cause] ?? 0), cutOff ? 0 : GATHER_MS);
  return { ...parked, status: cutOff ? "interrupted" : "blocked", resumeAt: new Date(now.getTime() + wait) };
}
