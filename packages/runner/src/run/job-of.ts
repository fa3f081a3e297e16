import type { Assignment } from "@lazy/core/runner/assignment";
import type { RunnerContext } from "../context";
import type { Job } from "../worktree/folder";

/** A run with no agent names its worktree after itself, so that it gets a fresh one. */
export function jobOf({ isolatedRuns }: RunnerContext, assignment: Assignment): Job {
  const { run_id } = assignment.lease;
  return assignment.kind === "turn"
    ? { ...assignment, author: assignment.turn.author, isIsolated: isolatedRuns.has(run_id) }
    : { ...assignment, task: { id: run_id }, isIsolated: assignment.kind !== "preview" };
}
