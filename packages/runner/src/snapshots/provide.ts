import { adviceOnFailure, tasksFilesStay } from "@lazy/core/snapshots/install-messages";
import { type SnapshotUse, WARM } from "@lazy/core/snapshots/snapshot-use";
import type { Run } from "../run/run";
import type { Worktree } from "../worktree/worktree";
import type { Order } from "./build";
import { isIntact } from "./is-intact";
import { layDown, resumeLaid } from "./lay-down";
import { obtainSnapshot } from "./obtain";
import type { TaskFiles } from "./task-files";

export type Provided = {
  /** Left out if the project has no `install`, or its files could not be read. */
  use?: SnapshotUse;
  failure?: { what: string; advice?: string };
  warnings: string[];
  /** False if the snapshot has been damaged or discarded since the worktree got it. */
  isIntact(): Promise<boolean>;
  /** Lets the snapshot be evicted. For when the worktree's sandbox has ended. */
  release(): Promise<void>;
};

export const NO_SNAPSHOT: Provided = { warnings: [], isIntact: async () => true, release: async () => {} };

function failureOf(what: string, { recipe }: Order, task: TaskFiles): Provided["failure"] {
  if (!what.startsWith("automation.install exited")) return { what };
  const seen = new Set(recipe.files.map(([path]) => path));
  return { what, advice: adviceOnFailure(what, (path) => task.has(path) && !seen.has(path)) };
}

/** Gives the worktree the snapshot that is ordered, unless it has that already. */
export async function provide(
  run: Run,
  worktree: Worktree,
  task: TaskFiles,
  order: Order,
): Promise<Provided> {
  const { key } = order.recipe;
  // A copy needs nothing of the snapshot that it came from.
  if (await resumeLaid(worktree, task, key)) return { ...NO_SNAPSHOT, use: WARM };
  for (let mayRetry = true; ; mayRetry = false) {
    const { use, result, release } = await obtainSnapshot(run, order, worktree.state().laid?.key);
    if (typeof result === "string") {
      await release();
      return { ...NO_SNAPSHOT, use: { ...use, failed: true }, failure: failureOf(result, order, task) };
    }
    const provided = { use, warnings: [], isIntact: () => isIntact(result), release };
    try {
      if (await resumeLaid(worktree, task, key, result)) return provided;
      const changed = [...result.changedInputs, ...(await layDown(worktree, task, result)).shadowed];
      return { ...provided, warnings: changed.length ? [tasksFilesStay(changed)] : [] };
    } catch (error) {
      await worktree.remount(null).finally(release);
      // It may have been damaged since it was checked.
      if (!mayRetry || (await isIntact(result))) throw error;
    }
  }
}
