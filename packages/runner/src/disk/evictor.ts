import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { removeSandboxFolder } from "@lazy/sandbox/folders";
import type { Logger } from "pino";
import type { Bounds } from "../bounds";
import type { Evictor } from "../context";
import { mirrorPath } from "../git/mirror";
import { pruneMirror } from "../git/prune-mirror";
import { createMutex } from "../mutex";
import { pause } from "../repeat";
import { isSealed } from "../snapshots/store";
import { eraseProject } from "../worktree/erase-project";
import { forgetCache, hasSetAside, isAllSaved, listWorktrees, readState } from "../worktree/folder";
import { type Kept, listKept, noteUse, sharedFolders } from "./kept";
import { readFreeSpace, type Sizes } from "./measure";
import { nextToEvict } from "./shares";

/** The pause after a round of evictions: this many times the round's length, within these bounds. */
const REST = { times: 10, leastMs: 500, mostMs: 60_000 };
/** Checking whether a mirror can be pruned reads all its history, so checks are rate-limited, with a burst. */
const PRUNE_REST = { times: 20, creditMs: 60_000 };

type Parts = { dir: string; bounds: Bounds; sizes: Sizes; logger: Logger; stopping: AbortSignal };

export function createEvictor({ dir, bounds, sizes, logger, stopping }: Parts): Evictor {
  /** By project, so that a run never begins in the middle of a removal. */
  const mutex = createMutex();
  const holds = new Set<string[]>();
  const isHeld = (path: string) => [...holds].some((paths) => paths.includes(path));
  const prunesRestUntil = new Map<string, number>();
  const trash = join(dir, "trash");

  const worktreesOf = async (projectId: string) =>
    [...(await listWorktrees(dir)).values()].filter((folder) => basename(dirname(folder)) === projectId);

  async function mayRemove({ kind, path, projectId }: Kept): Promise<boolean> {
    if (kind === "worktree") return !isHeld(path) && isAllSaved(await readState(path));
    if (kind === "cache" || kind === "snapshot") return !isHeld(path);
    if (isHeld(mirrorPath(dir, projectId))) return false;
    if (kind !== "mirror") return true;
    // A mirror stays while worktrees borrow its objects.
    return (await worktreesOf(projectId)).length === 0 && !(await hasSetAside(dir, projectId));
  }

  /** A folder is renamed first, so that a crash never leaves half of it in use. */
  async function remove(kept: Kept): Promise<void> {
    const { kind, path, projectId, bytes } = kept;
    const isRemoved = await mutex(projectId, async () => {
      if (!(await mayRemove(kept).catch(() => false))) return false;
      if (kind === "cache") await forgetCache(dir, projectId);
      await mkdir(trash, { recursive: true, mode: 0o700 });
      await rename(path, join(trash, randomUUID()));
      if (kind === "mirror") await eraseProject(dir, projectId);
      sizes.forget(
        (other) => other === path || (kind !== "worktree" && sharedFolders(dir, projectId).includes(other)),
      );
      return true;
    });
    if (isRemoved) logger.info({ kind, path, bytes }, "Evicted from the disk");
    await removeSandboxFolder(trash);
  }

  function prune(mirror: Kept): Promise<void> {
    const { path, projectId } = mirror;
    return mutex(projectId, async () => {
      const began = Date.now();
      if (isHeld(path) || began < (prunesRestUntil.get(path) ?? 0)) return;
      const states = await Promise.all((await worktreesOf(projectId)).map(readState));
      if (!states.every(isAllSaved) || (await hasSetAside(dir, projectId))) return;
      const branches = states.flatMap((state) =>
        state ? [state.job.branch.name, state.job.branch.target] : [],
      );
      mirror.bytes -= await pruneMirror(path, branches);
      sizes.forget((other) => other === path);
      const from = Math.max(prunesRestUntil.get(path) ?? 0, began - PRUNE_REST.creditMs);
      prunesRestUntil.set(path, from + PRUNE_REST.times * (Date.now() - began));
    });
  }

  async function round(): Promise<void> {
    await removeSandboxFolder(trash);
    const all = new Set(await listKept(dir, sizes));
    const paths = new Set([...all].map(({ path }) => path));
    sizes.forget((path) => !paths.has(path));
    const total = [...all].reduce((sum, { bytes }) => sum + bytes, 0);
    // When the disk fills up, unused folders are evicted before any run is stopped.
    const spare = readFreeSpace(dir).usable - 2 * bounds.reserveBytes;
    const budget = Math.min(bounds.workerBytes, total + spare);
    const tried = new Set<Kept>();
    const evict = async (kept: Kept) => {
      tried.add(kept);
      // A finished task's worktree may have gone by itself since it was measured.
      if (existsSync(kept.path)) await remove(kept).catch(warn);
      if (!existsSync(kept.path)) all.delete(kept);
    };

    // A snapshot with no seal was cut off, damaged or discarded, unless its install still holds it.
    for (const kept of all)
      if (kept.kind === "snapshot" && !isHeld(kept.path) && !isSealed(kept.path)) await evict(kept);
    // A cache that passes the sandboxes' limit would interrupt the runs that share it.
    for (const kept of all)
      if (kept.kind === "cache" && kept.bytes > bounds.sandboxBytes / 2) await evict(kept);
    for (const kept of total > budget ? all : []) if (kept.kind === "mirror") await prune(kept).catch(warn);
    while (!stopping.aborted) {
      const next = nextToEvict([...all], budget, (kept) => !tried.has(kept));
      if (!next) return;
      await evict(next);
      // The evicted worktree's branch may have been the last to need large objects in the mirror.
      const mirror = [...all].find(
        ({ kind, projectId }) => kind === "mirror" && projectId === next.projectId,
      );
      if (mirror && next.kind === "worktree") await prune(mirror).catch(warn);
    }
  }

  const warn = (err: unknown) => logger.warn({ err }, "Could not free space on the disk");
  let isAsked = false;
  let restMs = 0;
  function tidy(): void {
    if (isAsked) return;
    isAsked = true;
    void mutex("rounds", async () => {
      await pause(restMs, stopping);
      isAsked = false;
      const began = Date.now();
      if (!stopping.aborted) await round().catch(warn);
      restMs = Math.min(Math.max(REST.times * (Date.now() - began), REST.leastMs), REST.mostMs);
    });
  }

  return {
    tidy,
    idle: () => mutex("rounds", async () => {}),
    async hold({ projectId, team }, folders) {
      const paths = [mirrorPath(dir, projectId), ...folders];
      await mutex(projectId, async () => holds.add(paths));
      return async () => {
        await noteUse(dir, projectId, team).catch(warn);
        holds.delete(paths);
        const changed = [...folders, ...sharedFolders(dir, projectId)];
        sizes.forget((path) => changed.includes(path));
        tidy();
      };
    },
  };
}
