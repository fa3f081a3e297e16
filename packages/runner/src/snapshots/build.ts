import { randomUUID } from "node:crypto";
import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { teamOf } from "@lazy/core/runner/checkout";
import type { Hook } from "@lazy/core/runner/environment";
import type { InstallFile, Recipe } from "@lazy/core/snapshots/recipe";
import type { SnapshotUse } from "@lazy/core/snapshots/snapshot-use";
import { makeSandboxFolder, removeSandboxFolder } from "@lazy/sandbox/folders";
import type { Tools } from "../environment/tools";
import type { Run } from "../run/run";
import { unlessAborted } from "../unless-aborted";
import { keepSnapshot } from "./keep";
import type { Stored } from "./records";
import { type Installing, runInstall } from "./run-install";

/** What a run needs a snapshot of. */
export type Order = {
  recipe: Recipe;
  hook: Hook;
  tools: Tools;
  /** Writes the recipe's files into this folder, from the run's worktree. Throws if they are not the recipe's. */
  stage(root: string): Promise<InstallFile[]>;
};

/** The snapshot, or how its install failed. Null if the build was given up, and a run that needs it must begin anew. */
export type Built = Stored | string | null;

/** One install, shared by all the runs that wait for it. It ends early only when the last of them has. */
export type Build = {
  folder: string;
  use: SnapshotUse;
  done: Promise<Built>;
  join(run: Run): Promise<Built>;
};

/** Holds a snapshot's folder, and the project's tools, against eviction. */
export function holdSnapshot(
  { context, assignment: { project } }: Run,
  folder: string,
): Promise<() => Promise<void>> {
  return context.evictor.hold({ projectId: project.id, team: teamOf(project) }, [folder]);
}

async function build(first: Run, order: Order, installing: Installing, folder: string): Promise<Built> {
  const release = await holdSnapshot(first, folder);
  let built: Built = null;
  try {
    await mkdir(folder, { recursive: true });
    await chmod(folder, 0o755);
    await makeSandboxFolder(join(folder, "work"));
    const inputs = await order.stage(join(folder, "work")).catch((error: unknown) => {
      if (first.signal.aborted) return null;
      throw error;
    });
    if (!inputs) return null;
    const problem = await runInstall(installing, folder);
    if (!installing.signal.aborted) built = problem ?? (await keepSnapshot(folder, order.recipe, inputs));
    return built;
  } finally {
    const isKept = built && typeof built !== "string";
    await (isKept ? release() : removeSandboxFolder(folder).finally(release));
  }
}

/** `parent` is the folder of the project's snapshots. */
export function startBuild(first: Run, order: Order, parent: string, use: SnapshotUse): Build {
  const folder = join(parent, randomUUID());
  const waiters = new Set<Run>();
  const stop = new AbortController();
  // Kept for runs that come later. A command's output is bounded.
  const said: ((run: Run) => void)[] = [];
  function tellAll(tell: (run: Run) => void): void {
    said.push(tell);
    for (const run of waiters) tell(run);
  }
  const { context, assignment, mask } = first;
  const installing: Installing = {
    ...{ context, assignment, mask, hook: order.hook, tools: order.tools, signal: stop.signal },
    transcript: {
      add: (event) => tellAll(({ transcript }) => transcript.add(event)),
      notice: (level, text) => tellAll(({ transcript }) => transcript.notice(level, text)),
    },
    onRefused: (host) => tellAll(({ network }) => network.noteRefused(host)),
  };
  const done = build(first, order, installing, folder);
  return {
    folder,
    use,
    done,
    async join(run) {
      if (run !== first) run.transcript.notice("info", "Waiting for the install that another run began.");
      for (const tell of said) tell(run);
      waiters.add(run);
      try {
        // An error may lie in the first run's worktree, so the others begin anew from their own.
        return await unlessAborted(run === first ? done : done.catch(() => null), run.signal);
      } finally {
        waiters.delete(run);
        if (waiters.size === 0) stop.abort();
        if (waiters.size === 0) await done.catch(() => {});
      }
    },
  };
}
