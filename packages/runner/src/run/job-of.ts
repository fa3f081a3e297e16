import type { Assignment } from "@lazy/core/runner/assignment";
import type { Job } from "../worktree/folder";

/** A run with no agent names its worktree after itself, so that it gets a fresh one. */
export function jobOf(assignment: Assignment): Job {
  return assignment.kind === "turn"
    ? { ...assignment, author: assignment.turn.author }
    : { ...assignment, task: { id: assignment.lease.run_id }, isIsolated: assignment.kind !== "preview" };
}
