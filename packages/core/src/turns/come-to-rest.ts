import type { Settings } from "../settings/schema";
import type { TaskStatus } from "../tasks/views";
import { type BudgetKey, backoffMs, type Spent, spentBudget } from "./budgets";

export type RestFacts = {
  /** Someone closed or rejected the task while its turn ran. */
  closing: boolean;
  /** Its last work turn crashed, and nobody has parked it since. */
  cutOff: boolean;
  stopped: boolean;
  spent: Spent;
};

export type Rest = { status: TaskStatus; resumeAt: Date | null; spentBudget: BudgetKey | null };

/** Where a task stands once a turn has ended. It follows from the facts, never from where it stood before. */
export function comeToRest(
  { closing, cutOff, stopped, spent }: RestFacts,
  settings: Settings,
  now: Date,
): Rest {
  const parked = { resumeAt: null, spentBudget: null };
  if (closing) return { ...parked, status: "abandoned" };
  if (!cutOff || stopped) {
    const forAgents = spentBudget(settings, spent, { actor: "agent", cause: "unblock" });
    return { ...parked, status: "blocked", spentBudget: forAgents };
  }
  if (!settings.daemon.auto_resume) return { ...parked, status: "interrupted" };
  const budget = spentBudget(settings, spent, { actor: "system", cause: "crash" });
  if (budget) return { ...parked, status: "blocked", spentBudget: budget };
  const resumeAt = new Date(now.getTime() + backoffMs(settings, spent.automatic.crash ?? 0));
  return { ...parked, status: "interrupted", resumeAt };
}
