import type { Reason } from "../errors";
import { isParked } from "../tasks/statuses";
import type { TaskSummary, TaskView } from "../tasks/views";
import { isFailing } from "./checks";
import { isSeriousFlag } from "./flags";

/** What is worth knowing about a subtask, beside its flags. All but the first are about one that has landed. */
export type SubtaskRisk = "failing" | "unchecked" | "flaky" | "not_final" | "mended";

export type Subtask = Pick<TaskSummary, "status" | "check" | "final" | "final_outdated">;

export function riskOfSubtask(
  { status, check, final, final_outdated }: Subtask,
  hasCheck: boolean,
): SubtaskRisk | null {
  if (status !== "complete") return status !== "working" && isFailing(check) ? "failing" : null;
  if (hasCheck && check?.state !== "passed") return "unchecked";
  if (check?.flaky) return "flaky";
  if (!final || final_outdated) return "not_final";
  return check?.earlier_failures ? "mended" : null;
}

/** What to say of a task with no final. An adopted one has changes before its first turn. */
export function describeUndeclared({ turns }: Pick<TaskView, "turns">): string {
  return turns.length
    ? "The agent did not say that the work is done."
    : "A person began this work, and no agent has looked at it yet.";
}

/** These reasons say what `evidence.check` says. */
export function isAboutCheck({ code }: Reason): boolean {
  return ["check_failed", "no_check", "flaky_check", "partial_check"].includes(code);
}

/**
 * Whether a parked task is safe to land, worst first.
 * `unproven`: nothing speaks against it, but no check of this merge speaks for it.
 */
export type Standing = "blocked" | "checking" | "risky" | "unproven" | "proven";

type Facts = Pick<TaskView, "status" | "final" | "accept_blockers" | "accept_warnings" | "evidence"> & {
  children: Subtask[];
};

/** Null for a task that is not waiting for a decision. */
export function standingOf(task: Facts): Standing | null {
  const { check, check_command, flags } = task.evidence;
  if (!isParked(task.status)) return null;
  if (task.accept_blockers.length > 0 || (check_command && isFailing(check))) return "blocked";
  if (check?.state === "running") return "checking";
  const subtasks = task.children.map((child) => riskOfSubtask(child, check_command !== null));
  const isRisky =
    !task.final ||
    task.accept_warnings.some(({ code }) => code !== "no_check") ||
    flags.some(({ code }) => isSeriousFlag(code)) ||
    subtasks.some((risk) => risk && risk !== "mended");
  if (isRisky) return "risky";
  return check?.state === "passed" ? "proven" : "unproven";
}
