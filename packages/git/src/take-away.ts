import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { makeFolder } from "./object-lock";

/** What is here is put back, unless the folder itself is renamed. So a removal that is cut off removes nothing. */
const asideIn = (repo: string) => join(repo, "objects/lazy-aside");

/** Undoes a removal that did not finish. Only for whoever may remove objects. */
export async function putBack(repo: string): Promise<void> {
  const aside = asideIn(repo);
  for (const name of await readdir(aside).catch(() => [])) {
    const file = join(repo, decodeURIComponent(name));
    await mkdir(dirname(file), { recursive: true });
    await rename(join(aside, name), file);
  }
  await rm(aside, { recursive: true, force: true });
}

export async function isTouched(file: string, since: number): Promise<boolean> {
  // A file's time comes from a coarser clock.
  return (await stat(file)).mtimeMs > since - 1000;
}

/**
 * Moves all of these files into `bin`, or none. Lazy's own git commands take no lock. One that finds an object there
 * touches its file in place of writing it, and one that does not writes it anew. So each file is moved first and
 * looked at then, and all go back on a doubt.
 */
export async function takeAway(
  repo: string,
  files: string[],
  how: { bin: string; untouchedSince: number; isStillRight(): Promise<boolean> },
): Promise<boolean> {
  const aside = asideIn(repo);
  await makeFolder(aside);
  try {
    for (const file of files) {
      const moved = join(aside, encodeURIComponent(relative(repo, file)));
      await rename(file, moved);
      if (await isTouched(moved, how.untouchedSince)) return false;
    }
    if (!(await how.isStillRight())) return false;
    await rename(aside, join(how.bin, "removed"));
    return true;
  } finally {
    await putBack(repo);
  }
}
