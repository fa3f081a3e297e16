import type { Project } from "@lazy/db/client";
import { contains } from "@lazy/git/commits";
import { branchOf, rebased } from "../../branches/branch-of";
import { arrivalOf } from "../../branches/find-merge";
import { measureBranch } from "../../branches/measure-branch";
import type { OpenOrigin } from "../../branches/origin/origin";
import { SYSTEM } from "../../kernel/access/by";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { readTask, type Task } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { changeTask } from "../../lifecycle/change-task";

/**
 * If a person has merged the submitted branch without the task's later commits, makes those its whole work.
 * Over the old base, a later commit that mends a merged line would conflict, and one that removes it would be lost.
 */
export async function dropMergedPart(
  engine: Engine,
  project: Project,
  origin: OpenOrigin,
  seen: Task,
): Promise<Task> {
  const repo = repoOf(engine, project.id);
  const branch = branchOf(seen);
  const { base, head, target, originName, adoptedName, submittedHead: part } = branch;
  if (!part || part === head || part === base || adoptedName || seen.parentId || seen.pullState) return seen;
  if (!(await contains(repo, head, part)) || !(await contains(repo, part, base))) return seen;
  const tip = await origin.fetch(target);
  const commit = tip && (await arrivalOf(repo, tip, base, part));
  if (!commit) return seen;
  const range = { ...rebased(branch, part), head };
  const measured = await measureBranch(engine, project.id, range, settingsOf(engine, project));
  const isDropped = await transact(engine, async (change) => {
    await lockProject(change, project.id);
    const task = await lockTask(change, seen.id);
    const now = branchOf(task);
    if (task.status !== seen.status || task.status === "working" || now.head !== head || now.base !== base)
      return false;
    const text = `The branch ${originName} was merged into ${target} as ${commit.slice(0, 7)}, without the commits after ${part.slice(0, 7)}. Those are now the task's work.`;
    await change.tx.journalEntry.create({
      data: { taskId: task.id, ...SYSTEM, text, createdAt: change.now },
    });
    await changeTask(change, task, { kind: "partly_merged", by: SYSTEM }, { branch: measured });
    return true;
  });
  return isDropped ? readTask(engine.db, seen.id) : seen;
}
