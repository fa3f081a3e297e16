import { chmod, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Mount } from "@lazy/sandbox/sandbox";
import { type Box, createBox } from "../box";
import type { RunnerContext } from "../context";
import { type Checkpoint, openCheckpoint } from "../git/checkpoint";
import { hasCommit, mirrorPath } from "../git/mirror";
import type { Remote } from "../git/remote";
import {
  type Job,
  makeFolders,
  type WorktreeState,
  worktreeFolder,
  worktreeMounts,
  writeState,
} from "./folder";
import { GIT_FILES, MIRROR, type WorktreeGit, worktreeGit } from "./git";

/** Where the sandbox sees `Worktree.handover`. */
export const HANDOVER = "/lazy/step";

/** A task's worktree, open in a sandbox. */
export type Worktree = {
  context: RunnerContext;
  job: Job;
  box: Box;
  git: WorktreeGit;
  checkpoint: Checkpoint;
  targetTip: string | null;
  /** A host folder for files that the agent may read and not change. */
  handover: string;
  state(): WorktreeState;
  remember(changes: Partial<WorktreeState>): Promise<void>;
  close(): Promise<void>;
};

export type Opening = { remote: Remote; state: WorktreeState; programs?: Mount[] };

export async function openWorktree(context: RunnerContext, job: Job, opening: Opening): Promise<Worktree> {
  const folder = worktreeFolder(context.dir, job);
  const mirror = mirrorPath(context.dir, job.project.id);
  await makeFolders(folder);
  const scratch = await mkdtemp(join(context.dir, "scratch", "run-"));
  const handover = join(scratch, "step");
  await mkdir(handover);
  await chmod(handover, 0o755);

  const box = createBox({
    mounts: [
      ...worktreeMounts(folder),
      { source: mirror, target: MIRROR },
      { source: handover, target: HANDOVER },
      ...(opening.programs ?? []),
    ],
    files: GIT_FILES,
    hidden: context.hidden,
    memoryBytes: context.memoryBytes,
  });
  const git = worktreeGit(box);
  // The target may have been force-pushed since the claim.
  const targetTip = (await hasCommit(mirror, job.branch.target_head)) ? job.branch.target_head : null;
  const checkpoint = await openCheckpoint({
    path: join(scratch, "checkpoint.git"),
    mirror,
    mirrored: [job.branch.head, ...(targetTip ? [targetTip] : [])],
    git,
    remote: opening.remote,
    lease: job.lease,
  });
  let { state } = opening;
  return {
    context,
    job,
    box,
    git,
    checkpoint,
    targetTip,
    handover,
    state: () => state,
    remember(changes) {
      state = { ...state, ...changes };
      return context.lanes(`${folder}/state`, () => writeState(folder, state));
    },
    async close() {
      await box.close();
      await rm(scratch, { recursive: true, force: true });
    },
  };
}
