import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { removeSandboxFolder } from "@lazy/sandbox/folders";
import { mirrorPath } from "../git/mirror";

/** The projects of which this runner holds a mirror. Every worktree and cache has one. */
export async function listProjects(dir: string): Promise<string[]> {
  const names = await readdir(join(dir, "mirrors")).catch(() => []);
  return [...new Set(names.flatMap((name) => /^[0-9a-f-]{36}/.exec(name) ?? []))];
}

/** The mirror is removed last, so that a removal which is cut off is retried. */
export async function eraseProject(dir: string, projectId: string): Promise<void> {
  for (const kind of ["worktrees", "caches", "tools", "snapshots"])
    await removeSandboxFolder(join(dir, kind, projectId));
  await rm(mirrorPath(dir, projectId), { recursive: true, force: true });
}
