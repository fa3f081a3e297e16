import { WORKSPACE } from "../box";
import type { Extras } from "./extras";
import { restoreGitFiles } from "./git-files";
import type { Fetching } from "./open-submodule";
import { forgetOperation } from "./operation";
import { putFiles } from "./put-files";
import { topRepository } from "./repository";
import type { Snapshot } from "./snapshot";
import { updateSubmodules } from "./submodules";
import type { Worktree } from "./worktree";

export type CheckedOut = {
  /** The files that git is told not to convert. */
  unconverted: string[];
  /** The submodules that could not be had, each with the cause and the next step. */
  missing: string[];
};

export type Target = Fetching & {
  /** The commit to check out, on the task's branch. */
  at: string;
  /** The files, if they are to differ from that commit's. */
  files?: string;
  nested?: Extras;
};

export async function pointBranchAt({ git, job }: Worktree, head: string): Promise<void> {
  const ref = `refs/heads/${job.branch.name}`;
  await git.refs(["update-ref", ref, head]);
  await git.refs(["symbolic-ref", "HEAD", ref]);
}

/** Updates the worktree in place. `now` is a snapshot just taken, or null in a new one. All that it has saved goes. */
export async function checkOut(
  worktree: Worktree,
  target: Target,
  now: Snapshot | null,
): Promise<CheckedOut> {
  const { at, files = at, nested, signal, refresh } = target;
  const top = topRepository(worktree);
  if (now) await forgetOperation(worktree.box);
  const unconverted = await putFiles(worktree, top, { files, at, now });
  await pointBranchAt(worktree, at);
  const missing = await updateSubmodules(
    worktree,
    { to: files, saved: nested?.submodules ?? [] },
    { signal, refresh },
  );
  for (const { path, gitFiles } of nested?.repositories ?? [])
    await restoreGitFiles(worktree, `${WORKSPACE}/${path}/.git`, gitFiles);
  return { unconverted, missing };
}
