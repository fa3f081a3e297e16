import { ORIGIN_BRANCHES } from "@lazy/core/runner/checkout";
import type { WholeCommit } from "@lazy/git/history";
import { readRefs } from "@lazy/git/refs";
import { commitsBeyond } from "@lazy/git/versions";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import type { Task } from "../kernel/task";
import { branchOf } from "./branch-of";

/**
 * Those of `commits` that were made for the task: no base holds them, and no other branch of the origin.
 * Adopted commits count even if other branches are stacked on them.
 */
export async function ownAmong(engine: Engine, task: Task, commits: WholeCommit[]): Promise<WholeCommit[]> {
  const head = commits.at(-1)?.sha;
  if (!head) return [];
  const repo = repoOf(engine, task.projectId);
  const { originName, adoptedTip, base, formerBases } = branchOf(task);
  const others = await readRefs(repo, [ORIGIN_BRANCHES]);
  others.delete(ORIGIN_BRANCHES + originName);
  const own = new Set(await commitsBeyond(repo, head, [base, ...formerBases, ...others.values()]));
  if (adoptedTip)
    for (const sha of await commitsBeyond(repo, adoptedTip, [base, ...formerBases])) own.add(sha);
  return commits.filter(({ sha }) => own.has(sha));
}

/** Those of `commits` that the accepts of subtasks made. A trailer alone proves nothing: an agent can write one. */
export async function subtaskCommits(
  { db }: Engine,
  task: Task,
  commits: WholeCommit[],
): Promise<Set<string>> {
  const claimed = commits.filter(({ message }) => message.includes("\nLazy-Task: ")).map(({ sha }) => sha);
  if (claimed.length === 0) return new Set();
  const accepts = await db.accept.findMany({
    where: { commit: { in: claimed }, target: branchOf(task).name, task: { projectId: task.projectId } },
    select: { commit: true },
  });
  return new Set(accepts.flatMap(({ commit }) => commit ?? []));
}
