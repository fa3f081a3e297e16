import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Area } from "../worktree/folder";

// A snapshot's folder has `work`, `home` and `cache`, as a worktree's does. Their large parts are moved to
// `layers`, which is what an overlay shows. Nothing writes to it once it has its `seal`.

/** A topmost file or folder of those that `install` added. */
export type Part = { area: Area; path: string; isLayer: boolean };

/** Relative to the snapshot's folder. */
export const treeOf = ({ area, isLayer }: Omit<Part, "path">): string => (isLayer ? `layers/${area}` : area);

export const snapshotsFolder = (dir: string, projectId: string): string => join(dir, "snapshots", projectId);

export const sealOf = (folder: string): string => join(folder, "seal");

const listIds = async (folder: string) =>
  (await readdir(folder).catch(() => [])).filter((name) => /^[0-9a-f-]{36}$/.test(name));

export const listSnapshotProjects = (dir: string): Promise<string[]> => listIds(join(dir, "snapshots"));

/** The folders of a project's snapshots, sealed or not. */
export async function listSnapshots(dir: string, projectId: string): Promise<string[]> {
  const parent = snapshotsFolder(dir, projectId);
  return (await listIds(parent)).map((id) => join(parent, id));
}

export const seal = (folder: string, diskBytes: number): Promise<void> =>
  writeFile(sealOf(folder), `${diskBytes}`);

/** No further run gets it, and it is evicted once none uses it. */
export const unseal = (folder: string): Promise<void> => rm(sealOf(folder), { force: true });

export const isSealed = (folder: string): boolean => existsSync(sealOf(folder));

/** What it takes on the disk. Null if it has no seal. */
export async function sealedBytes(folder: string): Promise<number | null> {
  return Number(await readFile(sealOf(folder), "utf8").catch(() => "")) || null;
}
