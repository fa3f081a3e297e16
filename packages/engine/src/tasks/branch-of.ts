import type { Task } from "@lazy/db/client";

export type TaskBranch = { name: string; target: string; base: string; head: string };

/** For a task that has been started, which sets these four together. */
export function branchOf({ code, branch, target, base, head }: Task): TaskBranch {
  if (!branch || !target || !base || !head) throw new Error(`${code} has no branch yet`);
  return { name: branch, target, base, head };
}
