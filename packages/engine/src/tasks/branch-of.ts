import type { Task } from "@lazy/db/client";
import { changedFiles } from "@lazy/git/diff";

export type TaskBranch = { name: string; target: string; base: string; head: string; floor: string };

export type StoredStat = Pick<Task, "filesChanged" | "additions" | "deletions">;

/** For a task whose branch has been cut, which sets these together. */
export function branchOf({ code, branch, target, base, head, floor }: Task): TaskBranch {
  if (!branch || !target || !base || !head || !floor) throw new Error(`${code} has no branch yet`);
  return { name: branch, target, base, head, floor };
}

export async function measureBranch(repo: string, base: string, head: string): Promise<StoredStat> {
  const files = await changedFiles(repo, base, head);
  const sum = (key: "additions" | "deletions") =>
    Math.min(
      files.reduce((total, file) => total + file[key], 0),
      2 ** 31 - 1,
    );
  return { filesChanged: files.length, additions: sum("additions"), deletions: sum("deletions") };
}
