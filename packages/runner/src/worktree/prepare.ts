import { existsSync } from "node:fs";
import { messageOf } from "@lazy/core/errors";
import { oversizedElsewhere, stillUnderWay } from "@lazy/core/prompts/worktree-prompts";
import { allDone } from "../all-done";
import type { RunnerContext } from "../context";
import { createMirror, mirrorPath, updateMirror } from "../git/mirror";
import { pruneStamp } from "../git/prune-mirror";
import { connectRemote } from "../git/remote";
import {
  isAllSaved,
  type Job,
  readState,
  saveKey,
  setAside,
  type WorktreeState,
  worktreeFolder,
  writeState,
} from "./folder";
import { initRepository, linkMirror, removeStaleLocks } from "./init-repository";
import { examine, readTips } from "./inspect";
import { findOperation } from "./operation";
import { updateOriginRefs } from "./origin-refs";
import { rescueUnsaved } from "./rescue";
import { isWorktreesFault, type Restored, restore, snapshotAtHead } from "./restore";
import { emptyShelter } from "./shelter";
import { restoreStash } from "./stash";
import { updateSubmodules } from "./submodules";
import { openWorktree, type SandboxExtras, type Worktree } from "./worktree";

export type Preparation = {
  sandboxExtras: SandboxExtras;
  /** In place of the last save, as a check or a preview needs. */
  commit?: string | undefined;
  signal: AbortSignal;
  warn(text: string): void;
};

export type Prepared = Restored & { worktree: Worktree };

/** Runs `work`, and closes the worktree if that fails. */
async function using(worktree: Worktree, work: (worktree: Worktree) => Promise<Restored>): Promise<Prepared> {
  try {
    const { briefing, missing } = await work(worktree);
    const { loose } = worktree.job;
    const operation = loose && (await findOperation(worktree.box));
    const elsewhere = worktree.state().hasOversized ? [] : (loose?.oversized ?? []);
    if (operation) briefing.push(stillUnderWay(operation));
    if (elsewhere.length) briefing.push(oversizedElsewhere(elsewhere));
    return { worktree, missing, briefing };
  } catch (error) {
    await worktree.close();
    throw error;
  }
}

async function updateRefs(worktree: Worktree): Promise<void> {
  const { git, job } = worktree;
  await updateOriginRefs(worktree, worktree.targetTip);
  const stdin = job.rescues.map(({ ref, commit }) => `update ${ref}\0${commit}\0\0`).join("");
  if (stdin) await git.refs(["update-ref", "-z", "--stdin"], { stdin });
  await restoreStash(worktree);
}

/** A pruned mirror may have lost objects that the worktree borrowed. Closes the worktree. */
async function hasItsObjects(worktree: Worktree): Promise<boolean> {
  const tips = ["--all", "--reflog", "--indexed-objects", "--not", "--alternate-refs"];
  try {
    await linkMirror(worktree);
    return (
      (await worktree.git.refs(["rev-list", "--quiet", "--objects", ...tips]).catch(() => null)) !== null
    );
  } finally {
    await worktree.close();
  }
}

const savedKey = ({ branch, loose }: Job): string => saveKey({ head: branch.head, loose });

/** A worktree that continues the last save stays as it is. Any other has its work rescued, and is updated in place. */
async function reuse(worktree: Worktree, { commit, signal }: Preparation): Promise<Restored> {
  const { job } = worktree;
  const onServer = savedKey(job);
  await removeStaleLocks(worktree);
  if (worktree.state().hasOversized) await emptyShelter(worktree);
  await linkMirror(worktree);
  await worktree.checkpoint.bringIn(job.rescues);
  if (!commit && worktree.state().continues.includes(onServer)) {
    // A clean worktree was examined at its last save.
    const head = worktree.state().clean && (await readTips(worktree)).get("HEAD");
    const at = head || (await examine(worktree)).at;
    await updateRefs(worktree);
    // A submodule that was missing last time is tried again.
    const missing = await updateSubmodules(worktree, { from: at, to: at }, { signal, refresh: true });
    await worktree.remember({ job, continues: [onServer] });
    return { briefing: [], missing };
  }
  await rescueUnsaved(worktree);
  await worktree.remember({ job, continues: [] });
  const [now] = await Promise.all([snapshotAtHead(worktree), updateRefs(worktree)]);
  const restored = await restore(worktree, { now, commit, signal });
  await worktree.remember({ continues: [onServer], kept: onServer });
  return restored;
}

/** Opens the task's worktree as the server last saved it, or with more: never with less than it held. */
export async function prepareWorktree(
  context: RunnerContext,
  assigned: Job,
  how: Preparation,
): Promise<Prepared> {
  const { lease, project, task, author, branch, loose, rescues, isIsolated, hasInstall } = assigned;
  const job = { lease, project, task, author, branch, loose, rescues, isIsolated, hasInstall };
  const { sandboxExtras, commit, signal } = how;
  const folder = worktreeFolder(context.dir, job);
  const remote = connectRemote(context, job, signal);
  const mirror = mirrorPath(context.dir, project.id);
  // The sandbox mounts the mirror, so that must exist before the fetch ends.
  if (!existsSync(mirror)) await context.mutex(mirror, () => createMirror(mirror));
  const mirrored = updateMirror(context, project, remote, {
    branches: [branch.name, branch.target],
    commits: [branch.head, branch.target_head],
  });
  mirrored.catch(() => {});

  const open = (state: WorktreeState) =>
    openWorktree(context, job, { remote, state, sandboxExtras, mirrored });
  const pruned = await pruneStamp(mirror);
  try {
    const old = await readState(folder);
    if (old && old.pruned !== pruned && isAllSaved(old) && !(await hasItsObjects(await open(old)))) {
      await writeState(folder, null);
    } else if (old) return await using(await open({ ...old, pruned }), (warm) => reuse(warm, how));
  } catch (error) {
    // A fetch that failed is no fault of the worktree's.
    await mirrored;
    if (!isWorktreesFault(error, signal)) throw error;
    const place = await setAside(context.dir, folder);
    how.warn(
      `The last worktree could not be used (${messageOf(error)}). It was moved to ${place} in the runner's folder, and this turn starts from the last save.`,
    );
  }

  const onServer = savedKey(job);
  const state = {
    job,
    continues: [],
    kept: onServer,
    clean: true,
    strays: [],
    conversation: null,
    setup: null,
    pruned,
  };
  return using(await open(state), async (cold) => {
    await initRepository(cold);
    await cold.checkpoint.bringIn(rescues);
    const restoring = restore(cold, { now: null, commit, signal });
    // A state on the disk marks the worktree as finished, so none is written before the files are there.
    const remember: Worktree["remember"] = (changes) => restoring.then(() => cold.remember(changes));
    const setRefs = () => updateRefs({ ...cold, remember });
    // Saved work may bring refs of its own, and those go first.
    const [restored] = await allDone([restoring, loose ? restoring.then(setRefs) : setRefs()]);
    await cold.remember({ continues: [onServer] });
    return restored;
  });
}
