import type { WorktreeFacts } from "@lazy/core/runner/checkout";
import { saveKey } from "./folder";
import { asSha } from "./git";
import { inspect, readTips } from "./inspect";
import type { Worktree } from "./worktree";

async function sendRescue({ context, checkpoint, job }: Worktree, worktree: WorktreeFacts): Promise<void> {
  await checkpoint.sendOut(worktree);
  await context.repeat(() => context.server.rescue({ lease: job.lease, worktree }));
}

/** Where the agent may have left commits: its other branches, its stash, and detached HEADs that it left. */
async function readSideTips(worktree: Worktree): Promise<string[]> {
  const { box, git, job } = worktree;
  const tips = await readTips(worktree);
  tips.delete("HEAD");
  tips.delete(`refs/heads/${job.branch.name}`);
  const stash = await git.refs(["rev-parse", "-q", "--verify", "refs/stash"], { mayDecline: true });
  const moves = (await box.exec(["tail", "-n", "1000", ".git/logs/HEAD"], { mayDecline: true })).output;
  const detached = [...moves.matchAll(/\tcheckout: moving from ([0-9a-f]{40}) to /g)].map(
    ([, sha = ""]) => sha,
  );
  return [...new Set([...tips.values(), ...(stash ? [asSha(stash)] : []), ...detached])];
}

/**
 * Commits that `head` does not hold may be an experiment that the agent gave up, so they do not join the
 * task's branch. They go to the server as a rescue, once. True if there were any.
 */
export async function rescueStrays(worktree: Worktree, head: string): Promise<boolean> {
  const { git, job, state, targetTip } = worktree;
  const unseen = (await readSideTips(worktree)).filter((tip) => !state().strays.includes(tip));
  if (unseen.length === 0) return false;
  const safe = [
    head,
    job.branch.head,
    ...(targetTip ? [targetTip] : []),
    ...job.rescues.map((r) => r.commit),
  ];
  const unsafe = await git.own(["rev-list", "--ignore-missing", ...unseen, "--not", ...safe]);
  const strays = unseen.filter((tip) => unsafe.includes(tip));
  const [first] = strays;
  if (first) {
    const joined = {
      tree: `${first}^{tree}`,
      parents: strays,
      message: "Commits left off the task's branch",
    };
    await sendRescue(worktree, { head: strays.length > 1 ? await git.commit(joined) : first, loose: null });
  }
  await worktree.remember({ strays: [...state().strays, ...unseen] });
  return strays.length > 0;
}

/** Sends all that the server does not have as a rescue, which the next turn is offered. */
export async function rescueUnsaved(worktree: Worktree): Promise<void> {
  if (worktree.state().clean) return;
  const facts = await inspect(worktree);
  await rescueStrays(worktree, facts.head);
  if (saveKey(facts) !== worktree.state().kept) {
    // A rescue keeps one commit, and files made on a detached HEAD do not lead to the head.
    if (facts.loose && !(await worktree.git.isAncestor(facts.head, facts.loose.commit)))
      await sendRescue(worktree, { head: facts.head, loose: null });
    await sendRescue(worktree, facts);
  }
  await worktree.remember({ kept: saveKey(facts), clean: true });
}
