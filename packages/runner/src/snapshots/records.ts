import { readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Recipe } from "@lazy/core/snapshots/recipe";
import { isSealed, type Part, snapshotsFolder, unseal } from "./store";
import type { Size } from "./survey";

/** How many of a project's records are kept once their snapshots have gone. They explain a cold start. */
const GONE_KEPT = 20;

/** It lies beside the snapshot's folder, under its key, where no sandbox can write. */
export type SnapshotRecord = {
  id: string;
  recipe: Recipe;
  parts: Part[];
  size: Size;
  /** The files that `install` was given, and changed or removed. */
  changedInputs: string[];
};

export type Stored = SnapshotRecord & { folder: string };

export const recordPath = (parent: string, key: string): string => join(parent, `${key}.json`);

/** Null if it is missing or unreadable, which only costs an install. */
export async function readRecord(parent: string, key: string): Promise<Stored | null> {
  try {
    const record: SnapshotRecord = JSON.parse(await readFile(recordPath(parent, key), "utf8"));
    return record.recipe.key === key ? { ...record, folder: join(parent, record.id) } : null;
  } catch {
    return null;
  }
}

/** The keys of a project's records, the most recently used first. */
async function listKeys(parent: string): Promise<string[]> {
  const names = await readdir(parent).catch(() => []);
  const keys = names.flatMap((name) => /^([0-9a-f]{64})\.json$/.exec(name)?.[1] ?? []);
  const dated = await Promise.all(
    keys.map(async (key) => ({
      key,
      at: (await stat(recordPath(parent, key)).catch(() => null))?.mtimeMs ?? 0,
    })),
  );
  return dated.sort((one, other) => other.at - one.at).map(({ key }) => key);
}

export async function latestRecord(parent: string): Promise<Stored | null> {
  const [key] = await listKeys(parent);
  return key ? readRecord(parent, key) : null;
}

export async function writeRecord(parent: string, record: SnapshotRecord): Promise<void> {
  const path = recordPath(parent, record.recipe.key);
  await writeFile(`${path}.new`, JSON.stringify(record), { mode: 0o600 });
  await rename(`${path}.new`, path);
  for (const key of (await listKeys(parent)).slice(GONE_KEPT)) {
    const old = await readRecord(parent, key);
    if (!old || !isSealed(old.folder)) await rm(recordPath(parent, key), { force: true });
  }
}

/** The evictor takes the least recently used first. */
export async function noteUsed(parent: string, { recipe, folder }: Stored): Promise<void> {
  const now = new Date();
  for (const path of [recordPath(parent, recipe.key), folder]) await utimes(path, now, now).catch(() => {});
}

export async function discardBefore(dir: string, projectId: string, generation: number): Promise<void> {
  const parent = snapshotsFolder(dir, projectId);
  for (const key of await listKeys(parent)) {
    const stored = await readRecord(parent, key);
    if (stored && stored.recipe.generation < generation) await unseal(stored.folder);
  }
}
