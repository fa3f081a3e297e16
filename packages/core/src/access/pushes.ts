import { branchesCollide } from "../tasks/branch-name";

/** Why a person may not push this ref to a hosted project, or null if they may. */
export function refusePersonsPush(ref: string, taskBranches: readonly string[]): string | null {
  if (/^refs\/(tags|notes)\//.test(ref)) return null;
  const branch = /^refs\/heads\/(.+)$/s.exec(ref)?.[1];
  if (!branch) return "only branches, tags and notes can be pushed";
  return taskBranches.some((taken) => branchesCollide(branch, taken))
    ? "this name belongs to a task's branch, which only Lazy moves; push under another"
    : null;
}
