import { chmod, lstat, readdir } from "node:fs/promises";

/** `bytes` counts only what files hold, which no file system changes by itself. */
export type Size = { entries: number; bytes: number };

export function sumSizes(sizes: Size[]): Size {
  return sizes.reduce((sum, one) => ({ entries: sum.entries + one.entries, bytes: sum.bytes + one.bytes }), {
    entries: 0,
    bytes: 0,
  });
}

/**
 * The size of what a sandbox that has ended left at `path`. Links are not followed. What its owner could not
 * copy or remove is made accessible. Paths are bytes, because a name need not be text.
 */
export async function survey(path: string | Buffer): Promise<Size> {
  const stats = await lstat(path);
  const needed = stats.isDirectory() ? 0o700 : stats.isFile() ? 0o400 : 0;
  if ((stats.mode & needed) !== needed) await chmod(path, (stats.mode & 0o777) | needed);
  if (!stats.isDirectory()) return { entries: 1, bytes: stats.isFile() ? stats.size : 0 };
  const prefix = Buffer.concat([Buffer.from(path), Buffer.from("/")]);
  const sizes: Size[] = [{ entries: 1, bytes: 0 }];
  // One at a time, so that a large install leaves the thread pool to other runs.
  for (const name of await readdir(path, "buffer")) sizes.push(await survey(Buffer.concat([prefix, name])));
  return sumSizes(sizes);
}
