/** A task's branch that was submitted to an origin with no forge. */
export type SubmittedBranch = {
  /** Its name on the origin. */
  name: string;
  /** The commit that Lazy last pushed or merged there. Null if the origin no longer has the branch. */
  head: string | null;
  /** The task has commits that the origin's branch lacks. */
  unpushed: boolean;
};

/** Where a submitted branch stands, and what comes next. */
export function describeSubmitted({ name, head, unpushed }: SubmittedBranch, target: string | null): string {
  if (!head) return `The origin no longer has ${name}. Submit the task again to push it.`;
  return unpushed
    ? `The task has commits that ${name} on the origin lacks. Submit it again to push them.`
    : `Merge ${name} into ${target} on the origin, and Lazy completes the task.`;
}
