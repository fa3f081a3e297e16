import { LazyError } from "@lazy/core/errors";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import type { Project } from "@lazy/db/client";
import { contains, treeOf } from "@lazy/git/commits";
import { mergeOver, replayOn } from "@lazy/git/merge";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import type { Task } from "../kernel/task";
import { stepsToKeep } from "./agents-steps";
import { branchOf } from "./branch-of";
import { copyCommit } from "./copy-commit";
import { looseWorkOf } from "./loose-work";
import { lazyCommitter } from "./signing-key";

// A merge of a force-pushed branch would bring back what the person dropped. So the task's branch starts again
// from their new history, and the agent's commits are made again on top, as by `git rebase --onto`.

export type Rebuild = {
  head: string;
  /** Maps each commit that was made again to its copy. */
  copies: Map<string, string>;
  /** On top of `head`, the agent's commits from the first that conflicts, with their side winning. */
  conflicting: string | null;
};

/** Whether `copy` lacks commits that the adopted branch had when Lazy last saw it. */
export async function isForcePushed(repo: string, task: Task, copy: string): Promise<boolean> {
  const { adoptedName, originHead } = branchOf(task);
  return adoptedName !== null && originHead !== null && !(await contains(repo, copy, originHead));
}

/** `copy` is the person's branch now, and `tip` the target's. It moves no ref. */
export async function planRebuild(
  engine: Engine,
  project: Project,
  task: Task,
  { copy, tip }: { copy: string; tip: string },
): Promise<Rebuild> {
  if (hasLooseWork(looseWorkOf(task)))
    throw new LazyError(
      "wrong_status",
      `${branchOf(task).originName} was force-pushed, and ${task.code} has uncommitted files that were made on the old commits. Have its agent commit or discard them, then sync.`,
    );
  const repo = repoOf(engine, project.id);
  const copier = { repo, ...(await lazyCommitter(engine, project)) };
  const rebuild: Rebuild = { head: copy, copies: new Map(), conflicting: null };
  for (const { base, commit, of } of await stepsToKeep(repo, task, copy, tip)) {
    const onto = rebuild.conflicting ?? rebuild.head;
    const work = { base, head: commit.sha };
    const merge = await mergeOver(repo, work.base, onto, work.head);
    const tree = merge.kind === "clean" ? merge.tree : await treeOf(repo, await replayOn(repo, work, onto));
    if (tree === (await treeOf(repo, onto))) continue;
    const made = await copyCommit(copier, commit, { tree, parents: [onto], message: commit.message });
    if (rebuild.conflicting || merge.kind === "conflict") rebuild.conflicting = made;
    else {
      rebuild.head = made;
      if (of[0] && of.length === 1) rebuild.copies.set(of[0].sha, made);
    }
  }
  return rebuild;
}
