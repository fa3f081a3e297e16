import { existsSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { mirrorPath } from "../git/mirror";
import { largeFilesIn } from "../lfs/downloads";
import { listSnapshots, sealedBytes } from "../snapshots/store";
import { toolsFolder } from "../tools/store";
import { listProjects } from "../worktree/erase-project";
import { listWorktrees, sharedCache } from "../worktree/folder";
import type { Sizes } from "./measure";

/** A folder that a runner keeps for later runs. */
export type Kept = {
  kind: "worktree" | "snapshot" | "large files" | "cache" | "tools" | "mirror";
  path: string;
  projectId: string;
  team: string;
  bytes: number;
  usedAt: number;
};

const teamFile = (dir: string, projectId: string) => join(mirrorPath(dir, projectId), "lazy-team");

const changedAt = async (path: string) => (await stat(path).catch(() => null))?.mtimeMs ?? 0;

/** Records a project's team, and that the project was used just now. */
export async function noteUse(dir: string, projectId: string, team: string): Promise<void> {
  if (existsSync(mirrorPath(dir, projectId))) await writeFile(teamFile(dir, projectId), team);
}

/** A project's folders, in the order of eviction among those last used at the same time. */
function projectFolders(dir: string, projectId: string): [Kept["kind"], string][] {
  const mirror = mirrorPath(dir, projectId);
  return [
    ["large files", largeFilesIn(mirror)],
    ["cache", sharedCache(dir, projectId)],
    ["tools", toolsFolder(dir, projectId)],
    ["mirror", mirror],
  ];
}

/** What a run may change beside its own worktree. */
export const sharedFolders = (dir: string, projectId: string): string[] =>
  projectFolders(dir, projectId).map(([, path]) => path);

export async function listKept(dir: string, sizes: Sizes): Promise<Kept[]> {
  const worktrees = [...(await listWorktrees(dir)).values()];
  const all: Kept[] = [];
  for (const projectId of await listProjects(dir)) {
    const file = teamFile(dir, projectId);
    const team = await readFile(file, "utf8").catch(() => projectId);
    const add = async (kind: Kept["kind"], path: string, usedAt: number) => {
      const inner = kind === "mirror" ? await sizes.of(largeFilesIn(path)) : 0;
      all.push({ kind, path, projectId, team, usedAt, bytes: Math.max(0, (await sizes.of(path)) - inner) });
    };
    for (const path of worktrees.filter((folder) => basename(dirname(folder)) === projectId))
      await add("worktree", path, await changedAt(path));
    for (const path of await listSnapshots(dir, projectId)) {
      // A finished snapshot never changes, so it is not measured again after each run.
      const bytes = (await sealedBytes(path)) ?? (await sizes.of(path));
      all.push({ kind: "snapshot", path, projectId, team, usedAt: await changedAt(path), bytes });
    }
    const usedAt = await changedAt(file);
    for (const [kind, path] of projectFolders(dir, projectId))
      if (existsSync(path)) await add(kind, path, usedAt);
  }
  return all;
}
