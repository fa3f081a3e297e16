import { subtasksFirst } from "@lazy/core/accept/queue";
import { LIMITS } from "@lazy/core/limits";
import type { TaskSummary, TaskView } from "@lazy/core/tasks/views";
import { reasonText } from "../tasks/reason-text";

/** A selected task, as the dialog first showed it and as it is now. One that was not parked has not been read. */
export type Candidate = { summary: TaskSummary; first?: TaskView | undefined; now?: TaskView | undefined };

export type LeftOut = { task: TaskSummary; reasons: string[] };

/** What the dialog shows, and so all that it may send. */
export type Plan = { accepted: TaskView[]; leftOut: LeftOut[] };

const isReady = (task: TaskView) => task.actions.includes("accept") && task.accept_blockers.length === 0;

/** A task may drop out while the dialog is open, but none may slip in or change under the pointer. */
function whyLeftOut({ first, now = first }: Candidate): string[] {
  if (!first || !now?.actions.includes("accept")) return ["Only a parked task can be accepted."];
  if (now.accept_blockers.length > 0) return now.accept_blockers.map(reasonText);
  if (now.head !== first.head) return ["It has new commits since you opened this. Read its changes."];
  return isReady(first) && now.target === first.target
    ? []
    : ["It has changed since you opened this. Open this again to accept it."];
}

/** Keeps the order of `candidates`. */
export function planAccepts(candidates: Candidate[]): Plan {
  const ready = candidates.flatMap((one) => (whyLeftOut(one).length ? [] : one.summary));
  const plan: Plan = { accepted: [], leftOut: [] };
  for (const candidate of candidates) {
    const { summary, first, now = first } = candidate;
    const reasons = whyLeftOut(candidate);
    const subtasks = ready.flatMap(({ code, parent }) => (parent === summary.code ? code : []));
    if (!reasons.length && subtasks.length) reasons.push(subtasksFirst(subtasks).message);
    if (!reasons.length && plan.accepted.length === LIMITS.tasksAccepted)
      reasons.push(`At most ${LIMITS.tasksAccepted} tasks are accepted at once.`);
    if (now && !reasons.length) plan.accepted.push(now);
    else plan.leftOut.push({ task: now ?? summary, reasons });
  }
  return plan;
}
