import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { PathSet } from "@lazy/core/snapshots/path-set";
import type { Stored } from "./records";
import { type Part, treeOf } from "./store";

export type Plan = {
  /** The topmost files and folders that hold nothing of the task's. */
  roots: Part[];
  /** Where the task has a file of its own, which stays. */
  shadowed: Part[];
};

/** An install sees few of a task's files, so a folder that it added may be one that the task has too. */
export async function planLaying({ folder, parts }: Stored, task: PathSet): Promise<Plan> {
  const plan: Plan = { roots: [], shadowed: [] };
  async function visit(part: Part): Promise<void> {
    const { area, path } = part;
    if (area !== "work" || !(task.reaches(path) || task.covers(path))) return void plan.roots.push(part);
    const place = join(folder, treeOf(part), path);
    if (task.covers(path) || !(await lstat(place)).isDirectory()) return void plan.shadowed.push(part);
    for (const name of await readdir(place))
      if (name === ".git") plan.shadowed.push({ ...part, path: `${path}/${name}` });
      else await visit({ ...part, path: `${path}/${name}` });
  }
  for (const part of parts) await visit(part);
  return plan;
}
