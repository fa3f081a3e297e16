import { constants } from "node:fs";
import { chmod, copyFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { foldersAbove } from "@lazy/core/snapshots/path-set";
import type { InstallFile } from "@lazy/core/snapshots/recipe";
import { giveToSandbox, makeSandboxFolder } from "@lazy/sandbox/folders";
import type { Worktree } from "../worktree/worktree";
import { readInputs } from "./read-inputs";

/** Copies the worktree's `paths` into the new folder `root`, and says what it wrote. */
export async function stageInputs(worktree: Worktree, paths: string[], root: string): Promise<InstallFile[]> {
  const made = new Set<string>();
  async function placeOf(path: string): Promise<string> {
    for (const folder of foldersAbove(path)) {
      if (!made.has(folder)) await makeSandboxFolder(join(root, folder));
      made.add(folder);
    }
    return join(root, path);
  }
  const links = new Map<string, string>();
  const files = await readInputs(worktree, paths, {
    async file(path, isExecutable, bytes) {
      const place = await placeOf(path);
      await writeFile(place, bytes, { flag: "wx" });
      await chmod(place, isExecutable ? 0o755 : 0o644);
    },
    copy: async (from, path) => copyFile(join(root, from), await placeOf(path), constants.COPYFILE_EXCL),
    link: (path, target) => void links.set(path, target),
  });
  // Links are made after every file and folder, so that nothing is written through one.
  for (const path of links.keys()) await placeOf(path);
  for (const [path, target] of links) await symlink(target, join(root, path));
  for (const { path } of files) await giveToSandbox(join(root, path));
  return files;
}
