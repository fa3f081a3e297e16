import { isLazyError, messageOf, tellsOfFullDisk } from "@lazy/core/errors";
import type { RunnerContext } from "../context";
import { mirrorPath, updateMirror } from "../git/mirror";
import { connectRemote } from "../git/remote";
import { isNoSandbox } from "../run/outcomes";
import { checkOut, initRepository, linkMirror, removeStaleLocks } from "./check-out";
import {
  type Job,
  readState,
  saveKey,
  setAside,
  type WorktreeState,
  worktreeFolder,
  writeState,
} from "./folder";
import { inspect } from "./inspect";
import { rescueUnsaved } from "./rescue";
import { type Fittings, openWorktree, type Worktree } from "./worktree";

export type Preparation = { fittings: Fittings; signal: AbortSignal; warn(text: string): void };

/** Runs `work`, and closes the worktree if that fails. */
async function using(worktree: Worktree, work: (worktree: Worktree) => Promise<unknown>): Promise<Worktree> {
  try {
    await work(worktree);
    return worktree;
  } catch (error) {
    await worktree.close();
    throw error;
  }
}

async function updateRefs({ git, checkpoint, job, targetTip }: Worktree): Promise<void> {
  await checkpoint.bringIn(job.rescues);
  const target = targetTip ? [{ ref: `refs/remotes/origin/${job.branch.target}`, commit: targetTip }] : [];
  const updates = [...target, ...job.rescues].map(({ ref, commit }) => `update ${ref}\0${commit}\0\0`);
  await git.refs(["update-ref", "-z", "--stdin"], { stdin: updates.join("") });
}

/** `briefing` is for the agent. `missing` is what the worktree lacks, each with its cause and the next step. */
export type Prepared = { worktree: Worktree; briefing: string[]; missing: string[] };

/** With `commit`, the worktree is put there, as a check or a preview needs. */
export async function prepareWorktree(
  context: RunnerContext,
  assigned: Job,
  how: Preparation & { commit?: string | undefined },
): Promise<Prepared> {
  const worktree = await openAsSaved(context, assigned, how);
  const { commit } = how;
  if (commit) await using(worktree, () => checkOut(worktree, commit, undefined));
  return { worktree, briefing: [], missing: [] };
}

/** Opens the task's worktree as the server last saved it, or with more: never with less than it held. */
async function openAsSaved(context: RunnerContext, assigned: Job, how: Preparation): Promise<Worktree> {
  const { lease, project, task, author, branch, loose, rescues } = assigned;
  const job = { lease, project, task, author, branch, loose, rescues };
  const folder = worktreeFolder(context.dir, job);
  const mirror = mirrorPath(context.dir, project.id);
  const remote = connectRemote(context, job, how.signal);
  await updateMirror(context, mirror, remote, [branch.head, branch.target_head]);

  const onServer = saveKey({ head: branch.head, loose });
  const open = (state: WorktreeState) =>
    openWorktree(context, job, { remote, state, fittings: how.fittings });
  // The home and ignored files outlast a new checkout.
  let lasting: Pick<WorktreeState, "conversation" | "setup"> = { conversation: null, setup: null };
  try {
    const old = await readState(folder);
    if (old?.continues.includes(onServer)) {
      return await using(await open(old), async (warm) => {
        await removeStaleLocks(warm);
        await linkMirror(warm);
        await inspect(warm);
        await updateRefs(warm);
        await warm.remember({ job, continues: [onServer] });
      });
    }
    if (old && !old.clean) await (await using(await open({ ...old, job }), rescueUnsaved)).close();
    if (old) lasting = { conversation: old.conversation, setup: old.setup };
  } catch (error) {
    // None of these is the worktree's fault.
    if (how.signal.aborted || isNoSandbox(error) || isLazyError(error)) throw error;
    if (tellsOfFullDisk(messageOf(error))) throw error;
    const place = await setAside(context.dir, folder);
    how.warn(
      `The last worktree could not be used (${messageOf(error)}). It was moved to ${place} in the runner's folder, and this turn starts from the last save.`,
    );
  }

  await writeState(folder, null);
  const state = { job, continues: [onServer], kept: onServer, clean: true, strays: [], ...lasting };
  return using(await open(state), async (cold) => {
    await initRepository(cold);
    await cold.checkpoint.bringIn(loose ? [loose] : []);
    await checkOut(cold, branch.head, loose?.commit);
    await updateRefs(cold);
    await cold.remember({});
  });
}
