import type { Assignment } from "@lazy/core/runner/assignment";
import type { RunnerContext } from "../context";
import type { Job } from "../worktree/folder";

/** A run with no agent, and a turn in a copy, name their worktree after themselves, and so get a fresh one. */
export function jobOf({ isolatedRuns }: RunnerContext, assignment: Assignment): Job {
  const own = { id: assignment.lease.run_id };
  const hasInstall = assignment.automation.install !== null;
  if (assignment.kind !== "turn")
    return { ...assignment, task: own, hasInstall, isIsolated: hasInstall || assignment.kind !== "preview" };
  const { author, in_copy } = assignment.turn;
  return {
    ...assignment,
    task: in_copy ? own : assignment.task,
    author,
    hasInstall,
    isIsolated: hasInstall || isolatedRuns.has(own.id),
  };
}
