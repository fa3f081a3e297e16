import { readdir, readFile, statfs } from "node:fs/promises";

const EVERY_MS = 1000;
const MOST_PROCESSES = 2048;

const read = (path: string) => readFile(path, "utf8").catch(() => "");

/** Seen from the host, through the sandbox's own /proc, so that nothing inside can pause the watch. */
async function findExcess(launcher: number, limit: number): Promise<string | null> {
  const init = Number.parseInt(await read(`/proc/${launcher}/task/${launcher}/children`), 10);
  const root = `/proc/${init}/root`;
  const pids = (await readdir(`${root}/proc`)).filter((name) => /^\d+$/.test(name));
  if (pids.length > MOST_PROCESSES) return `it ran more than ${MOST_PROCESSES} processes`;

  // Files under /dev, /dev/shm among them, are memory too.
  const { blocks, bfree, bsize } = await statfs(`${root}/dev`);
  let bytes = (blocks - bfree) * bsize;
  for (const pid of pids) {
    const status = await read(`${root}/proc/${pid}/status`);
    for (const [, kilobytes] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm))
      bytes += Number(kilobytes) * 1024;
  }
  return bytes > limit ? `it used more than its ${Math.round(limit / 2 ** 20)} MB of memory` : null;
}

/** Calls `onExcess` when the sandbox under `launcher` passes its limits. Returns the way to stop watching. */
export function watchMemory(launcher: number, limit: number, onExcess: (why: string) => void): () => void {
  const timer = setInterval(async () => {
    const excess = await findExcess(launcher, limit).catch(() => null);
    if (excess) onExcess(excess);
  }, EVERY_MS).unref();
  return () => clearInterval(timer);
}
