import { randomUUID } from "node:crypto";
import { mkdir, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

// A lock that many may hold to use a repository's objects, or one to remove some. Each side leaves its file and
// only then looks for the other's, so at least one sees the other. Files, as git's own locks are: a push may take
// hours, and must not hold a database connection.

const RENEW_MS = 5000;
/** A file that is older was left by a process that died. */
const ABANDONED_MS = 40_000;
const LOOK_AGAIN_MS = 50;
const PATIENCE_MS = 3000;

type Side = "use" | "remove" | "plan";
export type Release = () => Promise<void>;

const folderOf = (repo: string) => join(repo, "lazy-locks");

async function announce(repo: string, side: Side): Promise<{ name: string; release: Release }> {
  const name = `${side}-${randomUUID()}`;
  const file = join(folderOf(repo), name);
  await makeFolder(folderOf(repo));
  await writeFile(file, "");
  const renewing = setInterval(() => utimes(file, new Date(), new Date()).catch(() => {}), RENEW_MS).unref();
  return {
    name,
    release() {
      clearInterval(renewing);
      return rm(file, { force: true });
    },
  };
}

/** Never its parents, which would bring back a repository that has just been erased. */
export async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
}

async function holders(repo: string, ...sides: Side[]): Promise<string[]> {
  const names = await readdir(folderOf(repo)).catch(() => []);
  const alive: string[] = [];
  for (const name of names.filter((one) => sides.some((side) => one.startsWith(side)))) {
    const file = join(folderOf(repo), name);
    const found = await stat(file).catch(() => null);
    if (found && Date.now() - found.mtimeMs < ABANDONED_MS) alive.push(name);
    else await rm(file, { force: true });
  }
  return alive;
}

/** No object is removed until this is released. */
export async function holdObjects(repo: string): Promise<Release> {
  const { release } = await announce(repo, "use");
  while ((await holders(repo, "remove")).length) await sleep(LOOK_AGAIN_MS);
  return release;
}

export async function usingObjects<T>(repo: string, use: () => Promise<T>): Promise<T> {
  const release = await holdObjects(repo);
  return use().finally(release);
}

/** Waits a little for a moment when nobody uses the objects, and keeps nobody waiting meanwhile. False if none came. */
export async function whileUnused(repo: string, remove: () => Promise<boolean>): Promise<boolean> {
  for (const began = performance.now(); performance.now() - began < PATIENCE_MS; await sleep(LOOK_AGAIN_MS)) {
    if ((await holders(repo, "use", "remove")).length) continue;
    const { name, release } = await announce(repo, "remove");
    try {
      if ((await holders(repo, "use", "remove")).every((holder) => holder === name)) return await remove();
    } finally {
      await release();
    }
  }
  return false;
}

/** One removal at a time is planned and done. Null if another is under way. */
export async function asOnlyRemover<T>(repo: string, work: () => Promise<T>): Promise<T | null> {
  const { name, release } = await announce(repo, "plan");
  try {
    return (await holders(repo, "plan")).every((holder) => holder === name) ? await work() : null;
  } finally {
    await release();
  }
}
