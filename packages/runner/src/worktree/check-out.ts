import { AGENT_INDEX, asSha, MIRROR } from "./git";
import { inspect, isRebasing, readTips } from "./inspect";
import type { Worktree } from "./worktree";

/** What `git clone --shared` sets up, done in place so that ignored files survive. */
const INIT = `set -e
rm -rf .git
GIT_CONFIG_GLOBAL=/dev/null git init -q --template= --initial-branch=none
mkdir -p .git/info
git config -f .git/config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'`;

const LINK_MIRROR = `set -e
mirror=$(cd ${MIRROR} && pwd -P)
mkdir -p .git/objects/info
printf '%s/objects\\n' "$mirror" > .git/objects/info/alternates
git config -f .git/config --replace-all remote.origin.url "$mirror"`;

/**
 * Git distrusts a file that is as new as its index, and the agent's first `git add` would store it again, as
 * the mirror is read-only. A `touch` that lacks this form costs only that time.
 */
const BACKDATE = `now=$(date +%s)
touch -d "@$now" .git/lazy-now &&
  find . -name .git -prune -o -type f -newer .git/lazy-now -exec touch -d "@$((now - 1))" {} +
rm -f .git/lazy-now`;

export async function initRepository({ box }: Worktree): Promise<void> {
  await box.exec(["sh", "-c", `${INIT}\n${LINK_MIRROR}`]);
}

/** With no sandbox the mirror is at another path, and the operator may have switched since the last turn. */
export async function linkMirror({ box }: Worktree): Promise<void> {
  await box.exec(["sh", "-c", LINK_MIRROR]);
}

/** Only for when nothing else runs in the sandbox. */
export async function removeStaleLocks({ box }: Worktree): Promise<void> {
  await box.exec(["find", ".git", "-name", "*.lock", "-type", "f", "-delete"]);
}

async function pointBranchAt({ git, job }: Worktree, head: string): Promise<void> {
  const ref = `refs/heads/${job.branch.name}`;
  await git.refs(["update-ref", ref, head]);
  await git.refs(["symbolic-ref", "HEAD", ref]);
}

/** The files of `head` with the snapshot's own changes, though it may have been made on another commit. */
async function applySnapshot({ git }: Worktree, head: string, loose: string): Promise<string> {
  const parent = asSha(await git.own(["rev-parse", `${loose}^`]));
  if (parent === head) return loose;
  // git 2.39 cannot be given a merge base, so the head's files are put on a child of it.
  const ours = await git.commit({ tree: `${head}^{tree}`, parents: [parent], message: "The head" });
  return (await git.merge(ours, loose)).tree;
}

/** Puts the task's branch at `head`, with `loose` as uncommitted changes. All else but ignored files goes. */
export async function checkOut(worktree: Worktree, head: string, loose: string | undefined): Promise<void> {
  const { box, git } = worktree;
  const env = { GIT_INDEX_FILE: AGENT_INDEX };
  const files = loose ? await applySnapshot(worktree, head, loose) : head;
  await git.own(["read-tree", "--reset", "-u", files], { env });
  await git.own(["clean", "-fdq"], { env });
  await box.exec(["sh", "-c", BACKDATE]);
  await git.own(["update-index", "-q", "--refresh"], { env });
  if (loose) await git.own(["read-tree", "--reset", head], { env });
  await pointBranchAt(worktree, head);
}

/** After a step: if the agent detached HEAD or switched branch, brings it back with its work. */
export async function returnToBranch(worktree: Worktree): Promise<void> {
  const on = await worktree.git.refs(["symbolic-ref", "-q", "HEAD"], { mayDecline: true });
  if (on === `refs/heads/${worktree.job.branch.name}` || (await isRebasing(worktree))) return;
  const { head, loose } = await inspect(worktree);
  if ((await readTips(worktree)).get("HEAD") === head) await pointBranchAt(worktree, head);
  else await checkOut(worktree, head, loose?.commit);
}
