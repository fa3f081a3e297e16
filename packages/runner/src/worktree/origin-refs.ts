import { branchesCollide } from "@lazy/core/tasks/branch-name";
import { mirrorPath, neededRef, parseRefs, REF_FORMAT, readMirrorRefs } from "../git/mirror";
import { currentRef } from "./inspect";
import { type Repository, topRepository } from "./repository";
import type { Worktree } from "./worktree";

type Refs = Map<string, string>;

const REMOTE = "refs/remotes/origin/";
export const ORIGIN_HEAD = `${REMOTE}HEAD`;

/** `$1` is a git folder, and the rest are what `git fetch` is to take there. */
const SET_REFSPECS = `set -e; config=$1/config; shift
git config -f "$config" --replace-all remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
for refspec; do git config -f "$config" --add remote.origin.fetch "$refspec"; done`;

/** In a new repository, one file takes the place of thousands. */
const WRITE_PACKED = `[ ! -e "$1/packed-refs" ] && cat > "$1/packed-refs"`;

/** A mirror's branches and tags, under the names that a clone of it gives them. */
export async function refsOfClone(mirror: string): Promise<Refs> {
  const refs = await readMirrorRefs(mirror, ["refs/heads", "refs/tags"]);
  return new Map([...refs].map(([ref, id]) => [ref.replace(/^refs\/heads\//, REMOTE), id]));
}

const foldersOf = (ref: string): string[] => [...ref.matchAll(/\//g)].map(({ index }) => ref.slice(0, index));

/** As `git fetch --prune` would. A tag that the origin lacks may be the agent's, and stays unless it is in the way. */
export async function fetchRefs(
  { box }: Worktree,
  repo: Repository,
  wanted: Refs,
  refspecs: string[] = [],
): Promise<Refs> {
  await box.exec(["sh", "-c", SET_REFSPECS, "sh", repo.gitDir, ...refspecs]);
  const had = parseRefs(await repo.refs(["for-each-ref", REF_FORMAT]));
  if ([...had.keys()].every((ref) => ref.startsWith("refs/heads/"))) {
    const stdin = [...wanted].map(([ref, id]) => `${id} ${ref}\n`).join("");
    if ((await box.exec(["sh", "-c", WRITE_PACKED, "sh", repo.gitDir], { stdin, mayDecline: true })).ok)
      return had;
  }
  const folders = new Set([...wanted.keys()].flatMap(foldersOf));
  const isInTheWay = (ref: string) => folders.has(ref) || foldersOf(ref).some((folder) => wanted.has(folder));
  const gone = [...had.keys()].filter(
    (ref) => !wanted.has(ref) && ref !== ORIGIN_HEAD && (ref.startsWith(REMOTE) || isInTheWay(ref)),
  );
  const moved = [...wanted].filter(([ref, id]) => had.get(ref) !== id);
  for (const lines of [
    gone.map((ref) => `delete ${ref}\0\0`),
    moved.map(([ref, id]) => `update ${ref}\0${id}\0\0`),
  ])
    if (lines.length)
      await repo.refs(["update-ref", "--no-deref", "-z", "--stdin"], { stdin: lines.join("") });
  return had;
}

/** So that `git diff main` works, and `git diff master` fails once that is gone. A branch that the agent has moved or checked out is its own. */
async function followLocally(worktree: Worktree, branch: string, had: Refs, wanted: Refs): Promise<void> {
  const { git, job } = worktree;
  const [ref, tip] = [`refs/heads/${branch}`, wanted.get(REMOTE + branch)];
  const local = had.get(ref);
  if (local === tip || branchesCollide(branch, job.branch.name)) return;
  if (local && local !== had.get(REMOTE + branch)) return;
  if (local && (await currentRef(worktree)) === ref) return;
  // Git refuses if a branch of the agent's is in the way of the name.
  await git.refs(["update-ref", ...(tip ? [ref, tip] : ["-d", ref])]).catch(() => {});
}

/** Gives the worktree the origin's branches and tags, and its target at `targetTip`, as a clone has them. */
export async function updateOriginRefs(worktree: Worktree, targetTip: string | null): Promise<void> {
  const { context, git, job } = worktree;
  const { target } = job.branch;
  const { id, default_branch, refs_digest } = job.project;
  const stamp = [refs_digest, default_branch, target, targetTip].join(" ");
  if (worktree.state().refs === stamp) return;

  const wanted = await refsOfClone(mirrorPath(context.dir, id));
  const targetRef = REMOTE + target;
  // A parent's branch is Lazy's own, and the origin's copy of it may be older.
  const isOwn = targetTip !== null && wanted.get(targetRef) !== targetTip;
  if (isOwn) {
    for (const ref of wanted.keys()) if (branchesCollide(ref, targetRef)) wanted.delete(ref);
    wanted.set(targetRef, targetTip);
  }
  const refspecs = isOwn ? [`^refs/heads/${target}`, `+${neededRef(target)}:${targetRef}`] : [];
  const had = await fetchRefs(worktree, topRepository(worktree), wanted, refspecs);
  if (default_branch) await git.refs(["symbolic-ref", ORIGIN_HEAD, REMOTE + default_branch]);
  const gone = [...had.keys()]
    .map((ref) => ref.replace(/^refs\/heads\//, ""))
    .filter((branch) => had.has(REMOTE + branch) && !wanted.has(REMOTE + branch));
  for (const branch of new Set([...gone, default_branch ?? target, target]))
    await followLocally(worktree, branch, had, wanted);
  await worktree.remember({ refs: stamp });
}
