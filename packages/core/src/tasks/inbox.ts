import { isFailing } from "../evidence/checks";
import { isSpendLimit } from "../turns/budgets";
import { isFailure, isResting } from "./statuses";
import type { TaskSummary } from "./views";

export type Need =
  | "refused"
  | "reverted"
  | "question"
  | "failure"
  | "plan"
  | "budget"
  | "check"
  | "approval"
  | "findings"
  | "stopped"
  | "review"
  | "waiting";

export const NEED_NAMES: Record<Need, string> = {
  refused: "Accept refused",
  reverted: "Reverted",
  question: "Has a question",
  failure: "Failed",
  plan: "Plan ready",
  budget: "Budget spent",
  check: "Check failed",
  approval: "Needs approval",
  findings: "Has findings",
  stopped: "Stopped",
  review: "Ready for review",
  waiting: "Waiting for you",
};

export type InboxItem = TaskSummary & {
  project: string;
  need: Need;
  /** The question, the cause or the report, in one line. */
  detail: string;
};

/**
 * Why a task needs a person, the most urgent reason first.
 * Null if it continues by itself, or a driver handles it.
 */
export function needOf(task: TaskSummary): Need | null {
  if (!isResting(task.status)) return null;
  // The person who asked for the accept assumes that it landed.
  if (task.accept_refused) return "refused";
  // A driver cannot approve a plan.
  if (task.retry_at || (task.driven && !task.plan_ready)) return null;
  if (task.open_questions) return "question";
  if (task.stopped) return "stopped";
  if (isSpendLimit(task.spent_budget?.key)) return "budget";
  if (isFailure(task.ending)) return "failure";
  if (task.plan_ready) return "plan";
  // A task that is final needs only a review, even if agents have used up their turns on it.
  const isAutomatic = task.spent_budget?.key.startsWith("daemon.");
  if (task.spent_budget && (isAutomatic || !task.final)) return "budget";
  if (task.reverted) return "reverted";
  // It is back in the inbox once there is a result.
  if (task.check?.state === "running") return null;
  if (isFailing(task.check)) return "check";
  if (task.status === "conflict") return "approval";
  if (task.verdict && task.verdict !== "clean") return "findings";
  return task.final || task.status === "submitted" ? "review" : "waiting";
}
