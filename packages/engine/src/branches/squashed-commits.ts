import { readHistory, type WholeCommit } from "@lazy/git/history";
import { readRefs, setRef } from "@lazy/git/refs";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import type { Task } from "../kernel/task";
import { branchOf } from "./branch-of";
import { taskRefPrefix } from "./task-refs";

const prefixOf = (task: Task): string => `${taskRefPrefix(task.id)}squashed/`;

/** A squash is copied when it is reworded or signed, so it is known by what a copy keeps. */
const refOf = (task: Task, { tree, committedSeconds }: WholeCommit): string =>
  `${prefixOf(task)}${tree}-${committedSeconds}`;

/** Records that the commit `squash` stands for the task's head. */
export async function recordSquash(repo: string, task: Task, squash: string): Promise<void> {
  const { head, base } = branchOf(task);
  const made = (await readHistory(repo, squash, [head, base])).commits.at(-1);
  if (made) await setRef(repo, refOf(task, made), head);
}

/** The task's `commits`, oldest first, with those that Lazy squashed put back before each squash. */
export async function withSquashed(
  engine: Engine,
  task: Task,
  commits: WholeCommit[],
): Promise<WholeCommit[]> {
  // Few tasks have a squash, and a query costs less than a call of git.
  if (!(await engine.db.taskEvent.count({ where: { taskId: task.id, kind: "squashed" } }))) return commits;
  const repo = repoOf(engine, task.projectId);
  const { base, formerBases } = branchOf(task);
  const heads = await readRefs(repo, [prefixOf(task)]);
  const whole = new Map<string, WholeCommit>();
  const add = async (some: WholeCommit[]): Promise<void> => {
    for (const commit of some) {
      const ref = refOf(task, commit);
      const head = heads.get(ref);
      heads.delete(ref);
      if (head) await add((await readHistory(repo, head, [base, ...formerBases])).commits);
      whole.set(commit.sha, commit);
    }
  };
  await add(commits);
  return [...whole.values()];
}
