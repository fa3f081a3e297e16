import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { LazyError } from "@lazy/core/errors";
import { repositoryBytes } from "@lazy/git/repository";
import type { Engine } from "../engine";
import { dropFetchedFiles, shelfBytes } from "../files/file-store";
import { repoOf } from "./places";

const MB = 1024 ** 2;

/** With the copies of its submodules. */
async function gitBytes(repo: string): Promise<number> {
  const folder = join(repo, "submodules");
  const copies = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith(".git"));
  let bytes = await repositoryBytes(repo);
  // A copy may be in the making.
  for (const name of copies) bytes += await repositoryBytes(join(folder, name)).catch(() => 0);
  return bytes;
}

async function measure(engine: Engine, projectId: string): Promise<{ kept: number; fetched: number }> {
  const [git, own, fetched] = await Promise.all([
    gitBytes(repoOf(engine, projectId)),
    shelfBytes(engine.env, projectId, "own"),
    shelfBytes(engine.env, projectId, "fetched"),
  ]);
  return { kept: git + own, fetched };
}

/**
 * How many more bytes the operator lets this repository and its files take. Refuses if it is full. Copies of
 * the origin's files give way, so they never fill it.
 */
export async function requireRoom(engine: Engine, projectId: string): Promise<number> {
  const { repositoryMb } = engine.env;
  if (repositoryMb === null) return Infinity;
  const { kept, fetched } = await measure(engine, projectId);
  if (fetched > 0 && kept + fetched > repositoryMb * MB) await dropFetchedFiles(engine.env, projectId);
  if (kept < repositoryMb * MB) return repositoryMb * MB - kept;
  throw new LazyError(
    "over_limit",
    `The repository takes ${(kept / MB).toFixed(1)} MB, and this install allows ${repositoryMb} MB. Ask the operator to raise LAZY_REPOSITORY_MB.`,
  );
}

/** Whether a copy of one of the origin's files fits beside all the rest. */
export async function hasRoomForCopy(engine: Engine, projectId: string, bytes: number): Promise<boolean> {
  const { repositoryMb } = engine.env;
  if (repositoryMb === null) return true;
  const { kept, fetched } = await measure(engine, projectId);
  return kept + fetched + bytes <= repositoryMb * MB;
}
