import { isLazyError, messageOf, tellsOfFullDisk } from "@lazy/core/errors";
import { CARRIED_WITH_CONFLICTS, notResumed, unconvertedFiles } from "@lazy/core/prompts/worktree-prompts";
import { isNoSandbox } from "../run/outcomes";
import { carryOver } from "./carry-over";
import { type CheckedOut, checkOut } from "./check-out";
import { readExtras } from "./extras";
import { keepWithinSnapshot } from "./leftovers";
import { resumeOperation } from "./operation";
import { topRepository } from "./repository";
import { type Snapshot, takeSnapshot } from "./snapshot";
import { sendRescue } from "./strays";
import type { Worktree } from "./worktree";

/** `briefing` is for the agent. `missing` is what the worktree lacks, each with its cause and the next step. */
export type Restored = { briefing: string[]; missing: string[] };

/** False for a failure that would meet any worktree. */
export function isWorktreesFault(error: unknown, signal: AbortSignal): boolean {
  return !(signal.aborted || isNoSandbox(error) || isLazyError(error) || tellsOfFullDisk(messageOf(error)));
}

function report({ unconverted, missing }: CheckedOut, ...briefing: string[]): Restored {
  return { missing, briefing: [...briefing, ...(unconverted.length ? [unconvertedFiles(unconverted)] : [])] };
}

async function withLooseWork(
  worktree: Worktree,
  loose: string,
  now: Snapshot | null,
  signal: AbortSignal,
): Promise<Restored> {
  const { git, job } = worktree;
  const { head, floor, name } = job.branch;
  const { at, extras } = await readExtras(worktree, loose);
  const { operation } = extras;
  if (!operation) {
    const done = await carryOver(
      worktree,
      { at: head, files: loose, madeOn: at, nested: extras, signal, refresh: true },
      now,
    );
    return done.hasConflicts ? report(done, CARRIED_WITH_CONFLICTS) : report(done);
  }
  // What Lazy or a person has added since is merged once the operation is over. Anything else would be lost.
  const isResumable =
    operation.head === head || (head === floor && (await git.isAncestor(operation.head, head)));
  if (!isResumable) throw new Error("your branch has moved while git had an operation under way");
  const done = await checkOut(worktree, { at, files: loose, nested: extras, signal, refresh: true }, now);
  await git.refs(["update-ref", `refs/heads/${name}`, operation.tip]);
  if (operation.ref) await git.refs(["update-ref", operation.ref, at]);
  await resumeOperation(worktree, operation);
  return report(done);
}

export async function snapshotAtHead(worktree: Worktree): Promise<Snapshot> {
  return takeSnapshot(
    worktree,
    topRepository(worktree),
    await worktree.git.refs(["rev-parse", "--verify", "HEAD"]),
  );
}

/** Brings the worktree to the last save, or to `commit`. `now` is a snapshot just taken, or null in a new one. */
export async function restore(
  worktree: Worktree,
  { now, commit, signal }: { now: Snapshot | null; commit?: string | undefined; signal: AbortSignal },
): Promise<Restored> {
  const { branch, loose } = worktree.job;
  if (commit || !loose)
    return report(await checkOut(worktree, { at: commit ?? branch.head, signal, refresh: !commit }, now));

  await worktree.checkpoint.bringIn([loose]);
  try {
    const restored = await withLooseWork(worktree, loose.commit, now, signal);
    await keepWithinSnapshot(worktree, branch.head, loose.commit);
    return restored;
  } catch (error) {
    if (!isWorktreesFault(error, signal)) throw error;
    await sendRescue(worktree, { head: loose.commit, loose: null }, "unresumable");
    const ref = loose.ref.replace("/loose/", "/rescued/");
    await worktree.git.refs(["update-ref", ref, loose.commit]);
    const left = await takeSnapshot(worktree, topRepository(worktree), branch.head);
    const done = await checkOut(worktree, { at: branch.head, signal }, left);
    return report(done, notResumed(ref, messageOf(error)));
  }
}
