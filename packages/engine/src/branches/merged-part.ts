import { contains, mergeBase, treeOf } from "@lazy/git/commits";
import { graftCommit, mergePreferringTheirs } from "@lazy/git/merge";
import { readRefs } from "@lazy/git/refs";
import type { Task } from "../kernel/task";
import { branchOf } from "./branch-of";
import { arrivalOf, holdsAll } from "./find-merge";
import type { OpenOrigin } from "./origin/origin";
import { taskRef } from "./task-refs";

/** `part` was on the origin's branch, and reached the target with `commit`. `tree` is the task's base with it. */
export type MergedPart = { part: string; commit: string; tree: string };

/**
 * An earlier state of a submitted branch that a person has merged, if the task has changed since.
 * The task's whole diff cannot tell: it does not show what a later commit took out again.
 */
export async function findMergedPart(
  repo: string,
  origin: OpenOrigin,
  task: Task,
  tip: string,
): Promise<MergedPart | null> {
  const { base, head, originName, originHead, submittedHead } = branchOf(task);
  // A person may merge what they fetched before the latest submit.
  const earlier = await readRefs(repo, [taskRef(task.id, "submitted", "")]);
  const copy = await origin.fetchCopy(originName);
  const arrival = async (commit: string) => {
    const fork = await mergeBase(repo, commit, base);
    return fork && arrivalOf(repo, tip, fork, commit);
  };

  for (const part of new Set([originHead, submittedHead, ...earlier.values()])) {
    if (!part || part === head) continue;
    // People may have mended the branch before they merged it.
    const isMended = part === originHead && copy && copy !== part && (await contains(repo, copy, part));
    const commit = (await arrival(part)) ?? (isMended ? await arrival(copy) : null);
    if (!commit || (await contains(repo, base, commit))) continue;
    // Where a sync met a conflict the target's side wins, so that the agent's resolution is among the rest.
    const tree = await mergePreferringTheirs(repo, part, base);
    if (tree === (await treeOf(repo, base))) continue;
    const whole = (await arrivalOf(repo, tip, base, head)) ?? commit;
    const cut = await graftCommit(repo, tree, base);
    if (!(await holdsAll(repo, whole, cut, head))) return { part, commit, tree };
  }
  return null;
}
