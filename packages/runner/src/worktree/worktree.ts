import { chmod, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { SandboxSettings } from "@lazy/core/runner/environment";
import type { Mount, SandboxSpec } from "@lazy/sandbox/sandbox";
import { allDone } from "../all-done";
import { type Box, createBox } from "../box";
import type { RunnerContext } from "../context";
import { type Checkpoint, openCheckpoint } from "../git/checkpoint";
import { hasCommit, mirrorPath } from "../git/mirror";
import type { Remote } from "../git/remote";
import { openLfs, type WorktreeLfs } from "../lfs/open-lfs";
import { createUploads } from "../lfs/uploads";
import { type Job, makeFolders, type WorktreeState, worktreeFolder, writeState } from "./folder";
import { GIT_FILES, MIRROR, type WorktreeGit, worktreeGit } from "./git";

/** Where the sandbox sees `Worktree.handover`. */
export const HANDOVER = "/lazy/step";

export type MountChange = (mounts: Mount[]) => Mount[];

/** A task's worktree, open in a sandbox. */
export type Worktree = {
  context: RunnerContext;
  job: Job;
  box: Box;
  git: WorktreeGit;
  checkpoint: Checkpoint;
  remote: Remote;
  lfs: WorktreeLfs;
  targetTip: string | null;
  /** A host folder for files that the agent may read and not change. */
  handover: string;
  state(): WorktreeState;
  remember(changes: Partial<WorktreeState>): Promise<void>;
  /** Ends the sandbox, so that the next command finds its mounts changed in this way; with null, unchanged. */
  remount(change: MountChange | null): Promise<void>;
  /** Closes this one, and opens it in a sandbox where neither its files nor its .git can be changed. */
  reopenReadOnly(): Promise<Worktree>;
  close(): Promise<void>;
};

/** What a run's sandbox has beside the worktree. */
export type SandboxExtras = { programs: Mount[]; settings: SandboxSettings; hosts: string[] };

export type Opening = {
  remote: Remote;
  state: WorktreeState;
  sandboxExtras?: SandboxExtras;
  readOnly?: boolean;
  mountChange?: MountChange | null;
  /** An update of the mirror that may still be under way. The sandbox starts meanwhile. */
  mirrored?: Promise<Set<string>>;
};

const lesser = (asked?: number, most?: number) => (asked && most ? Math.min(asked, most) : asked || most);

/** A project may ask for less than its runner allows, but not for more. */
export function limitsOf(
  { memoryBytes, cpus }: RunnerContext,
  settings?: SandboxSettings,
): Partial<SandboxSpec> {
  return {
    memoryBytes: lesser((settings?.memory_mb ?? 0) * 2 ** 20, memoryBytes),
    cpus: lesser(settings?.cpus ?? 0, cpus),
    image: settings?.image ?? undefined,
  };
}

export async function openWorktree(context: RunnerContext, job: Job, opening: Opening): Promise<Worktree> {
  const folder = worktreeFolder(context.dir, job);
  const mirror = mirrorPath(context.dir, job.project.id);
  const folders = await makeFolders(context.dir, job, opening);
  const scratch = await mkdtemp(join(context.dir, "scratch", "run-"));
  const handover = join(scratch, "step");
  await mkdir(handover);
  await chmod(handover, 0o755);
  // The target may have been force-pushed since the claim.
  const { head, target_head } = job.branch;
  const hasTarget = async () =>
    opening.mirrored ? (await opening.mirrored).has(target_head) : hasCommit(mirror, target_head);
  const lfs = await openLfs(context, opening.remote.lfs, {
    mirror,
    target: () => targetTip ?? head,
    work: join(folder, "work"),
    scratch,
    readOnly: opening.readOnly ?? false,
  });

  const spec = {
    mounts: [
      ...folders,
      { source: mirror, target: MIRROR },
      { source: handover, target: HANDOVER },
      ...lfs.mounts,
      ...(opening.sandboxExtras?.programs ?? []),
    ],
    files: GIT_FILES,
    hidden: context.hidden,
    hosts: opening.sandboxExtras?.hosts,
    ...limitsOf(context, opening.sandboxExtras?.settings),
  };
  let { mountChange } = opening;
  const specOf = () => ({ ...spec, mounts: mountChange?.(spec.mounts) ?? spec.mounts });
  const box = createBox(specOf, context.driver, lfs.connect);
  async function close(): Promise<void> {
    await box.close();
    await rm(scratch, { recursive: true, force: true });
  }
  async function closeAndThrow(error: unknown): Promise<never> {
    await close();
    throw error;
  }
  const [isTargetThere] = await allDone([hasTarget(), box.sandbox()]).catch(closeAndThrow);
  const targetTip: string | null = isTargetThere ? target_head : null;
  const git = worktreeGit(box);
  const sendObjects = createUploads(box, opening.remote.lfs, [targetTip ?? head]);
  const checkpoint = await openCheckpoint({
    path: join(scratch, "checkpoint.git"),
    mirror,
    mirrored: [head, ...(targetTip ? [targetTip] : [])],
    git,
    remote: opening.remote,
    lease: job.lease,
    sendObjects: async (path, commits) => ((await lfs.isInUse()) ? sendObjects(path, commits) : undefined),
  }).catch(closeAndThrow);
  let { state } = opening;
  return {
    context,
    job,
    box,
    git,
    checkpoint,
    remote: opening.remote,
    lfs,
    targetTip,
    handover,
    state: () => state,
    remember(changes) {
      state = { ...state, ...changes };
      return context.mutex(`${folder}/state`, () => writeState(folder, state));
    },
    async remount(change) {
      if (!change && !mountChange) return;
      mountChange = change;
      await box.restart();
    },
    reopenReadOnly: () =>
      close().then(() => openWorktree(context, job, { ...opening, state, mountChange, readOnly: true })),
    close,
  };
}
