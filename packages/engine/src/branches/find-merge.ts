import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { contains, firstParentsSince, mergeBase, parentsOf, treeOf } from "@lazy/git/commits";
import { changedFiles, linesChangedBy } from "@lazy/git/diff";
import { mergeOver } from "@lazy/git/merge";
import type { Task } from "../kernel/task";
import { branchOf } from "./branch-of";
import { looseWorkOf } from "./loose-work";
import type { OpenOrigin } from "./origin/origin";

// With no forge, nothing tells Lazy that a person has merged a submitted branch. Only the target's history does.

/** How many of the target's latest commits are searched, and with how many of them the work is merged. */
const COMMITS_SEARCHED = 1000;
const MERGES_TRIED = 20;

/** Whether `commit` already has all that `head` changes over `base`. */
export async function holdsAll(repo: string, commit: string, base: string, head: string): Promise<boolean> {
  const merge = await mergeOver(repo, base, commit, head);
  return merge.kind === "clean" && merge.tree === (await treeOf(repo, commit));
}

/**
 * The commit with which a submitted task's work reached its target, by a merge, a squash or a rebase.
 * Null while the task has any work that has not. Ask `findMergedPart` first.
 */
export async function findMerge(
  repo: string,
  origin: OpenOrigin,
  task: Task,
  tip: string,
): Promise<string | null> {
  const { base, head, originName, submittedHead } = branchOf(task);
  if (!submittedHead || hasLooseWork(looseWorkOf(task))) return null;
  const own = await arrivalOf(repo, tip, base, head);
  if (own) return own;
  // People may have mended the branch before they merged it.
  const copy = await origin.fetchCopy(originName);
  const isMended = copy && copy !== head && (await contains(repo, copy, head));
  // After a sync with the merged target, the task has no changes of its own left to look for.
  const merged = isMended ? copy : (await holdsAll(repo, tip, base, head)) ? submittedHead : null;
  const fork = merged && (await mergeBase(repo, tip, merged));
  if (!merged || !fork) return null;
  return fork === merged ? firstWith(repo, tip, merged) : arrivalOf(repo, tip, fork, merged);
}

/** The commit that brought in the work from `base` to `head`. Its lines may have changed since, so the tip cannot tell. */
export async function arrivalOf(
  repo: string,
  tip: string,
  base: string,
  head: string,
): Promise<string | null> {
  const paths = (await changedFiles(repo, base, head)).map(({ path }) => path);
  if (paths.length === 0) return null;
  if (await contains(repo, tip, head)) return firstWith(repo, tip, head);
  const commits = await firstParentsSince(repo, tip, base, COMMITS_SEARCHED);
  if (commits.length === 0) return null;
  const changed = await linesChangedBy(repo, commits);
  // The work can be whole only at a commit that changes one of its files, once all of them have been changed.
  const unchanged = new Set(paths);
  const candidates = commits.filter((commit) => {
    const touched = paths.filter((path) => changed.get(commit)?.has(path));
    for (const path of touched) unchanged.delete(path);
    return touched.length > 0 && unchanged.size === 0;
  });
  for (const commit of new Set([...candidates.slice(-MERGES_TRIED), tip]))
    if (await holdsAll(repo, commit, base, head)) return commit;
  return null;
}

/** The target's first commit that contains `commit`: the merge, or after a fast-forward `commit` itself. */
async function firstWith(repo: string, tip: string, commit: string): Promise<string> {
  const later = await firstParentsSince(repo, tip, commit, COMMITS_SEARCHED);
  if (!later[0] || (await parentsOf(repo, later[0]))[0] === commit) return commit;
  for (const one of later) if (await contains(repo, one, commit)) return one;
  return tip;
}
