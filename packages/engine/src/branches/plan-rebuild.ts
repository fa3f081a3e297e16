import { LazyError } from "@lazy/core/errors";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import type { Project } from "@lazy/db/client";
import { contains, treeOf } from "@lazy/git/commits";
import { readHistory, type WholeCommit } from "@lazy/git/history";
import { mergeOver, replayOn } from "@lazy/git/merge";
import { commitsBeyond } from "@lazy/git/versions";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import type { Task } from "../kernel/task";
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
  for (const commit of await commitsToKeep(repo, task, copy, tip)) {
    const onto = rebuild.conflicting ?? rebuild.head;
    const work = { base: commit.parents[0] ?? onto, head: commit.sha };
    const merge = await mergeOver(repo, work.base, onto, work.head);
    const tree = merge.kind === "clean" ? merge.tree : await treeOf(repo, await replayOn(repo, work, onto));
    if (tree === (await treeOf(repo, onto))) continue;
    const made = await copyCommit(copier, commit, { tree, parents: [onto], message: commit.message });
    if (rebuild.conflicting || merge.kind === "conflict") rebuild.conflicting = made;
    else {
      rebuild.head = made;
      rebuild.copies.set(commit.sha, made);
    }
  }
  return rebuild;
}

/** A rebase or an amend keeps these. */
const identityOf = ({ authorDate, message }: WholeCommit): string => `${authorDate} ${message}`;

/**
 * The agent's commits that the person may never have had, oldest first: a force-push from a stale clone drops
 * those by accident. What the person did have was theirs to rewrite or drop.
 */
async function commitsToKeep(repo: string, task: Task, copy: string, tip: string): Promise<WholeCommit[]> {
  const { base, formerBases, head, originHead, adoptedTip } = branchOf(task);
  const [pushed, theirs] = [originHead ?? base, adoptedTip ?? base];
  const known = [theirs, tip, base, ...formerBases];
  const history = await readHistory(repo, head, known);
  if (history.truncated)
    throw new LazyError(
      "over_limit",
      `The messages of the commits of ${task.code} are too long to move onto the force-pushed branch. Have the agent shorten them.`,
    );
  const agents = history.commits.filter(({ parents }) => parents.length === 1);
  const werePushed = new Set(await commitsBeyond(repo, pushed, known));
  // A push that only takes the agent's commits off has no other purpose.
  const isReset = (await contains(repo, copy, theirs)) && (await contains(repo, pushed, copy));
  if (isReset) return agents.filter(({ sha }) => !werePushed.has(sha));
  const kept = new Set((await readHistory(repo, copy, known)).commits.map(identityOf));
  const lastHad = agents.findLastIndex(
    (commit) => werePushed.has(commit.sha) && kept.has(identityOf(commit)),
  );
  return agents.slice(lastHad + 1);
}
