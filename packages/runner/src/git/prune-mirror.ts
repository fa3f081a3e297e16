import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { measure } from "../disk/measure";
import { hostGit } from "./host-git";
import { neededRef, readMirrorRefs, removeLocks } from "./mirror";

/** Repacking costs as much as the whole mirror, so it waits until this part of it can go. */
const LEAST_PART = 0.2;
const LEAST_BYTES = 2 ** 20;

const stampFile = (mirror: string) => join(mirror, "lazy-pruned");

/** Changes whenever objects are removed. A worktree that is older may have borrowed one of them. */
export const pruneStamp = (mirror: string): Promise<string | undefined> =>
  readFile(stampFile(mirror), "utf8").catch(() => undefined);

/**
 * Drops Lazy's branches but for these, and all that only they or an earlier fetch led to. Gives the bytes
 * freed. Only while no run uses the mirror, and the server has all that its worktrees hold.
 */
export async function pruneMirror(mirror: string, branches: string[]): Promise<number> {
  const objects = join(mirror, "objects");
  const before = await measure(objects);
  if (before < LEAST_BYTES) return 0;
  const needed = new Set(branches.map(neededRef));
  const refs = await readMirrorRefs(mirror, ["refs/lazy/branches"]);
  const stale = [...refs.keys()].filter((ref) => !needed.has(ref));
  await removeLocks(mirror);
  await hostGit(mirror, ["update-ref", "--stdin"], { stdin: stale.map((ref) => `delete ${ref}\n`).join("") });
  const reached = Number(await hostGit(mirror, ["rev-list", "--disk-usage", "--objects", "--all"]));
  if (before - reached < Math.max(LEAST_PART * before, LEAST_BYTES)) return 0;

  await writeFile(stampFile(mirror), randomUUID());
  await hostGit(mirror, ["repack", "-q", "-a", "-d"]);
  await hostGit(mirror, ["prune", "--expire=now"]);
  return before - (await measure(objects));
}
