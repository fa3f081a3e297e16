import { teamOf } from "@lazy/core/runner/checkout";
import type { Outcome } from "@lazy/core/runner/protocol";
import { LOOSE_FILES } from "@lazy/core/tasks/oversized";
import type { Bounds } from "../bounds";
import type { Excess } from "../disk/watch";
import { readState, removeScratch, sharedCache, worktreeFolder, writeState } from "../worktree/folder";
import type { Worktree } from "../worktree/worktree";
import type { Run } from "./run";

/** A folder that begins near or over the limit may grow by this part of it, so that its agent can clean up. */
const ROOM_TO_CLEAN_UP = 0.1;

const inMb = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MB`;

export function explainExcess({ cause, bytes }: Excess, bounds: Bounds): string {
  return cause === "limit"
    ? `The sandbox held ${inMb(bytes)}, and LAZY_SANDBOX_DISK_MB allows ${inMb(bounds.sandboxBytes)}.`
    : `The runner's disk has less free than the ${inMb(bounds.reserveBytes)} of LAZY_DISK_RESERVE_MB, and this sandbox, which held ${inMb(bytes)}, had written the most. LAZY_SANDBOX_DISK_MB limits each sandbox.`;
}

export const isOverDisk = (outcome?: Outcome): boolean =>
  outcome?.kind === "failed" && outcome.cause === "disk_limit";

/**
 * Once the worktree is checked out, and before anything of the project's runs. Room is given only to a new
 * worktree or after a stop, so that none creeps past the limit turn by turn.
 */
export async function limitDisk({ context, job }: Run, worktree: Worktree): Promise<void> {
  const limit = context.bounds.sandboxBytes;
  const { filledDisk, roomBytes } = worktree.state();
  const given = await context.diskWatch.resetLimit([worktreeFolder(context.dir, job)], (bytes) =>
    Math.max(limit, filledDisk || roomBytes === undefined ? bytes + ROOM_TO_CLEAN_UP * limit : roomBytes),
  );
  const room = given > limit ? given : 0;
  if (room !== roomBytes) await worktree.remember({ roomBytes: room });
}

async function noteWhetherFull(folder: string, filledDisk: boolean): Promise<void> {
  const state = await readState(folder);
  if (state && filledDisk !== Boolean(state.filledDisk)) await writeState(folder, { ...state, filledDisk });
}

/** Finds out now whether the run's sandbox has passed its limit, and interrupts it if so. */
export function checkDisk({ context, job }: Run): Promise<void> {
  return context.diskWatch.check([worktreeFolder(context.dir, job)]);
}

/** Runs `work` with the run's folders safe from eviction, and interrupts it if its sandbox writes too much. */
export async function usingDisk<T>(
  { context, assignment, job, transcript, signal, interrupt, onError }: Run,
  work: () => Promise<T>,
): Promise<T> {
  const { dir, bounds, sizes, diskWatch, evictor, isolatedRuns } = context;
  const [folder, cache] = [worktreeFolder(dir, job), sharedCache(dir, job.project.id)];
  const team = teamOf(job.project);
  const limit = bounds.sandboxBytes;
  const release = await evictor.hold(
    { projectId: job.project.id, team },
    job.isIsolated ? [folder] : [folder, cache],
  );
  const watch = (path: string, limitFor: (before: number) => number, onExcess: (excess: Excess) => void) =>
    diskWatch.add({ paths: [path], team, before: sizes.of(path), limitFor }, onExcess);

  const stop = (excess: Excess) =>
    interrupt({ kind: "failed", cause: "disk_limit", detail: explainExcess(excess, bounds) });
  // Nothing shows which run filled a shared cache. Each restarts with a private cache, under its own limit.
  const isolate = (excess: Excess) => {
    if (assignment.kind !== "turn") return stop(excess);
    const key = excess.cause === "limit" ? "LAZY_SANDBOX_DISK_MB" : "LAZY_DISK_RESERVE_MB";
    transcript.notice(
      "warning",
      `The package cache that this project's turns share has grown too large (${key}). This turn goes on with one of its own.`,
    );
    isolatedRuns.add(job.lease.run_id);
    interrupt({ kind: "handed_back" });
  };
  const unwatch = [
    // A checkout holds each saved file twice, and no agent can delete one until that is done.
    watch(folder, (before) => before + 2 * Math.max(limit, LOOSE_FILES * bounds.looseFileBytes), stop),
    ...(job.isIsolated ? [] : [watch(cache, () => limit, isolate)]),
  ];
  try {
    return await work();
  } finally {
    for (const end of unwatch) end();
    await Promise.all([removeScratch(folder, job), noteWhetherFull(folder, isOverDisk(signal.reason))]).catch(
      onError,
    );
    await release();
  }
}
