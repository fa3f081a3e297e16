import { lstat, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { PathSet } from "@lazy/core/snapshots/path-set";
import type { Worktree } from "../worktree/worktree";
import type { Stored } from "./records";
import { type Part, treeOf } from "./store";

export type Plan = {
  /** The topmost files and folders that hold nothing of the task's. */
  roots: Part[];
  /** Where the task has a file of its own, which stays. */
  shadowed: Part[];
};

/**
 * The names of folders in which the repository expects files of its own, such as `.yarn` by `!.yarn/patches`.
 * Git would pass over those too if the whole folder were a root.
 */
export async function sharedFolders({ git }: Worktree): Promise<Set<string>> {
  const args = ["grep", "--untracked", "-h", "-I", "-e", "^!", "--", ":(glob)**/.gitignore"];
  const lines = (await git.own(args, { mayDecline: true }).catch(() => "")).split("\n");
  return new Set([
    ".yarn",
    ...lines.flatMap((line) => line.trim().slice(1).split("/").filter(Boolean).slice(0, -1)),
  ]);
}

/** An install sees few of a task's files, so a folder that it added may be one that the task has too. */
export async function planLaying(
  { folder, parts }: Stored,
  task: PathSet,
  shared: Set<string>,
): Promise<Plan> {
  const plan: Plan = { roots: [], shadowed: [] };
  async function visit(part: Part): Promise<void> {
    const { area, path } = part;
    const isTasks = task.reaches(path) || task.covers(path);
    if (area !== "work" || !(isTasks || shared.has(basename(path)))) return void plan.roots.push(part);
    const place = join(folder, treeOf(part), path);
    if (task.covers(path) || !(await lstat(place)).isDirectory())
      return void (isTasks ? plan.shadowed : plan.roots).push(part);
    for (const name of await readdir(place))
      if (name === ".git") plan.shadowed.push({ ...part, path: `${path}/${name}` });
      else await visit({ ...part, path: `${path}/${name}` });
  }
  for (const part of parts) await visit(part);
  return plan;
}
