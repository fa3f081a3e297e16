import { stat, unlink } from "node:fs/promises";
import { resolve, sep } from "node:path";

/** Git holds a lock for milliseconds. One that was killed meanwhile leaves it, and the ref could never move again. */
const STALE_MS = 30_000;

export function locksNamedIn(stderr: string): string[] {
  return [...stderr.matchAll(/Unable to create '(.+\.lock)': File exists/g)].map(([, path = ""]) => path);
}

/** Removes those that are stale, and says whether any was. An origin may have named them, so only `repo`'s count. */
export async function clearStaleLocks(repo: string, locks: string[]): Promise<boolean> {
  let hasCleared = false;
  for (const path of locks.map((lock) => resolve(repo, lock))) {
    if (!path.startsWith(resolve(repo) + sep)) continue;
    try {
      if (Date.now() - (await stat(path)).mtimeMs < STALE_MS) continue;
      await unlink(path);
      hasCleared = true;
    } catch {
      // There is none, or someone else was first.
    }
  }
  return hasCleared;
}
