import { isDeferred } from "@lazy/core/clusters/children";
import { isFailing } from "@lazy/core/evidence/checks";
import { isFailure } from "@lazy/core/tasks/statuses";
import type { Activity, TaskSummary } from "@lazy/core/tasks/views";
import { isSpendLimit } from "@lazy/core/turns/budgets";
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleStop,
  CircleX,
  ClipboardList,
  Clock,
  GitPullRequest,
  LoaderCircle,
  type LucideIcon,
  MessageCircleQuestion,
  RotateCw,
  ShieldAlert,
  Undo2,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";

type Look = { word: string; icon: LucideIcon; ink: string };

const busy = (word: string): Look => ({
  word,
  icon: LoaderCircle,
  ink: "text-warn motion-safe:animate-spin",
});

const ACTIVITIES: Record<Activity, Look> = {
  queued: { word: "Queued", icon: Clock, ink: "text-warn" },
  no_runner: { word: "Waiting for a runner", icon: Clock, ink: "text-warn" },
  retrying: { word: "At a usage limit", icon: Clock, ink: "text-warn" },
  waiting: busy("Waiting on subtasks"),
  reviewing: busy("Reviewing"),
  syncing: busy("Resolving a conflict"),
  checking: busy("Checking"),
  preparing: busy("Preparing"),
  planning: busy("Planning"),
  agent: busy("Working"),
  wrapping_up: busy("Wrapping up"),
  stopping: busy("Stopping"),
};

export const VERDICTS = {
  clean: "Clean",
  needs_work: "Needs work",
  needs_human: "Needs a decision",
  failed: "Review failed",
};

const READY: Look = { word: "Ready for review", icon: CircleDot, ink: "text-accent" };
const CHECK_FAILED: Look = { word: "Check failed", icon: CircleAlert, ink: "text-bad" };
const BUDGET_SPENT: Look = { word: "Budget spent", icon: CirclePause, ink: "text-warn" };
const WAITING: Look = { word: "Waiting for you", icon: CirclePause, ink: "text-accent" };

function parked({
  stopped,
  ending,
  final,
  open_questions,
  spent_budget,
  verdict,
  retry_at,
  reverted,
  accept_refused,
  check,
  plan_ready,
}: TaskSummary): Look {
  if (retry_at) return { word: "Waking soon", icon: RotateCw, ink: "text-warn" };
  if (accept_refused) return { word: "Accept refused", icon: CircleAlert, ink: "text-bad" };
  if (open_questions) return { word: "Has a question", icon: MessageCircleQuestion, ink: "text-accent" };
  if (stopped) return { word: "Stopped", icon: CircleStop, ink: "text-faint" };
  if (isSpendLimit(spent_budget?.key)) return BUDGET_SPENT;
  if (isFailure(ending)) return { word: "Failed", icon: CircleAlert, ink: "text-bad" };
  if (plan_ready) return { word: "Plan ready", icon: ClipboardList, ink: "text-accent" };
  if (reverted) return { word: "Reverted", icon: Undo2, ink: "text-warn" };
  if (check?.state === "running") return ACTIVITIES.checking;
  if (isFailing(check)) return CHECK_FAILED;
  if (verdict && verdict !== "clean") return { word: VERDICTS[verdict], icon: ShieldAlert, ink: "text-warn" };
  if (final) return READY;
  return spent_budget ? BUDGET_SPENT : WAITING;
}

function statusLook(task: TaskSummary): Look {
  switch (task.status) {
    case "backlog":
      return { word: "Backlog", icon: CircleDashed, ink: "text-faint" };
    case "working":
      return ACTIVITIES[task.activity ?? "agent"];
    case "blocked":
      return task.parent && isDeferred(task, task.parent)
        ? { ...WAITING, word: task.reverted ? "Reverted, deferred" : "Deferred", ink: "text-warn" }
        : parked(task);
    case "submitted":
      if (task.spent_budget && !task.open_questions) return BUDGET_SPENT;
      return [READY, WAITING].includes(parked(task))
        ? { ...READY, word: "Submitted", icon: GitPullRequest }
        : parked(task);
    case "conflict":
      return task.open_questions || isFailing(task.check)
        ? parked(task)
        : { word: "Needs approval", icon: ShieldAlert, ink: "text-warn" };
    case "interrupted":
      return { word: task.retry_at ? "Resuming soon" : "Interrupted", icon: RotateCw, ink: "text-warn" };
    case "pairing":
      return { word: "Pairing", icon: Users, ink: "text-warn" };
    case "merging":
      return busy("Merging");
    case "complete":
      return { word: "Accepted", icon: CircleCheck, ink: "text-good" };
    case "abandoned":
      return { word: "Closed", icon: CircleX, ink: "text-faint" };
  }
}

/** Whether the task's status already says that its check runs or has failed. */
export function tellsOfCheck(task: TaskSummary): boolean {
  return [CHECK_FAILED, ACTIVITIES.checking].includes(statusLook(task));
}

export function Status({ task }: { task: TaskSummary }): ReactNode {
  const { word, icon: Icon, ink } = statusLook(task);
  return (
    <span title={`Status: ${task.status}`} className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <Icon className={ink} />
      {word}
    </span>
  );
}
