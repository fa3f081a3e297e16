import { join } from "node:path";
import { runProgram } from "@lazy/git/shell-pool";
import { AREAS } from "../worktree/folder";
import type { Stored } from "./records";
import { sealOf, treeOf } from "./store";
import { sumSizes, survey } from "./survey";

/** The ids of the snapshots that this process has built or measured. */
export const surveyed = new Set<string>();

/** Any write, rename or removal moves the ctime of a file or of its folder, and nothing can set that back. */
async function isUnchanged(folder: string): Promise<boolean> {
  const trees = [...AREAS, "layers"].map((name) => join(folder, name));
  const argv = ["find", ...trees, "-cnewer", sealOf(folder), "-print", "-quit"];
  const { code, stdout } = await runProgram(argv, { env: { PATH: process.env.PATH } });
  return code === 0 && stdout.length === 0;
}

/** A power cut leaves the files that were not yet on the disk empty, with their times as they were. */
async function hasItsSize({ id, folder, parts, size }: Stored): Promise<boolean> {
  if (surveyed.has(id)) return true;
  const sizes = [];
  for (const part of parts) sizes.push(await survey(join(folder, treeOf(part), part.path)));
  const { entries, bytes } = sumSizes(sizes);
  if (entries === size.entries && bytes === size.bytes) surveyed.add(id);
  return surveyed.has(id);
}

/** Whether it is sealed, and still as its install left it. */
export async function isIntact(stored: Stored): Promise<boolean> {
  return (await isUnchanged(stored.folder)) && hasItsSize(stored).catch(() => false);
}
