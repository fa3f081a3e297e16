import { existsSync } from "node:fs";
import { whyCold } from "@lazy/core/snapshots/recipe";
import { cold, describeUse, type SnapshotUse, WARM } from "@lazy/core/snapshots/snapshot-use";
import type { Run } from "../run/run";
import { type Build, holdSnapshot, type Order, startBuild } from "./build";
import { isIntact } from "./is-intact";
import { latestRecord, noteUsed, readRecord, recordPath, type Stored } from "./records";
import { snapshotsFolder, unseal } from "./store";

/** The snapshot, which is not evicted until `release` is called, or how its install failed. */
export type Obtained = { use: SnapshotUse; result: Stored | string; release(): Promise<void> };

/** By the path of the record that each will write. */
const underWay = new Map<string, Build>();

/** `lastKey` is that of the snapshot which the run's worktree had before. */
async function explain(
  parent: string,
  { recipe }: Order,
  kept: Stored | null,
  lastKey?: string,
): Promise<SnapshotUse> {
  if (kept && existsSync(kept.folder)) return cold("damaged");
  const last = kept ?? (lastKey ? await readRecord(parent, lastKey) : null) ?? (await latestRecord(parent));
  return whyCold(last?.recipe ?? null, recipe);
}

/** Finds the snapshot, or waits for the one install that builds it. */
export async function obtainSnapshot(run: Run, order: Order, lastKey?: string): Promise<Obtained> {
  const { context, assignment, transcript, signal } = run;
  const { key } = order.recipe;
  const parent = snapshotsFolder(context.dir, assignment.project.id);
  const path = recordPath(parent, key);

  /** Null if a build has ended since `unusable` was read. */
  const findOrStartBuild = (unusable: Stored | null) =>
    context.mutex(path, async () => {
      const other = underWay.get(path);
      if (other || (await readRecord(parent, key))?.id !== unusable?.id) return other ?? null;
      const use = await explain(parent, order, unusable, lastKey);
      if (unusable) await unseal(unusable.folder);
      const build = startBuild(run, order, parent, use);
      underWay.set(path, build);
      void build.done.catch(() => {}).then(() => underWay.delete(path));
      return build;
    });

  for (;;) {
    signal.throwIfAborted();
    const kept = await readRecord(parent, key);
    if (kept) {
      const release = await holdSnapshot(run, kept.folder);
      if (await isIntact(kept).catch(() => false)) {
        await noteUsed(parent, kept);
        return { use: WARM, result: kept, release };
      }
      await release();
    }
    const build = await findOrStartBuild(kept);
    if (!build) continue;
    // Held from now on, or a runner that is over its budget could evict it as soon as it is built.
    const release = await holdSnapshot(run, build.folder);
    transcript.notice("info", describeUse(build.use));
    const result = await build.join(run).catch(async (error: unknown) => {
      await release();
      throw error;
    });
    if (result) return { use: build.use, result, release };
    await release();
  }
}
