import { LazyError } from "@lazy/core/errors";
import type { Project } from "@lazy/db/client";
import { contains, createCommit } from "@lazy/git/commits";
import { setRef } from "@lazy/git/refs";
import { branchOf, rebased } from "../../branches/branch-of";
import { measureBranch } from "../../branches/measure-branch";
import { findMergedPart } from "../../branches/merged-part";
import type { OpenOrigin } from "../../branches/origin/origin";
import { taskRef } from "../../branches/task-refs";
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
  const { base, head, target, originName, submittedHead, adoptedTip } = branch;
  if (!submittedHead || seen.parentId || seen.pullState || seen.status === "working") return seen;
  const tip = await origin.fetch(target);
  const found = tip && (await findMergedPart(repo, origin, seen, tip));
  if (!found) return seen;
  const { part, commit, tree } = found;
  const settings = settingsOf(engine, project);
  let rest = part;
  // After an amend or a sync, no commit of the branch has just the merged work. This base is not on the target
  // either, so the next submit syncs first, and git's own merge then sees the rest.
  if (!(await contains(repo, head, part)) || !(await contains(repo, part, base))) {
    const by = { author: settings.identity, committer: settings.identity, at: seen.createdAt };
    rest = await createCommit(repo, { tree, parents: [base, part], message: "Base\n", ...by });
    await setRef(repo, taskRef(seen.id, "base", rest), rest);
  }
  const range = { ...rebased(branch, rest), head, adoptedTip };
  const measured = await measureBranch(engine, project.id, range, settings);
  await transact(engine, async (change) => {
    await lockProject(change, project.id);
    const task = await lockTask(change, seen.id);
    const now = branchOf(task);
    if (task.status !== seen.status || now.head !== head || now.base !== base)
      throw new LazyError("busy", `${task.code} has just changed. Try again.`);
    const text = `The branch ${originName} was merged into ${target} as ${commit.slice(0, 7)}, without the changes after ${part.slice(0, 7)}. Those are now the task's work.`;
    await change.tx.journalEntry.create({
      data: { taskId: task.id, ...SYSTEM, text, createdAt: change.now },
    });
    await changeTask(change, task, { kind: "partly_merged", by: SYSTEM }, { branch: measured });
  });
  // The merge may have taken a later state of the branch too.
  return dropMergedPart(engine, project, origin, await readTask(engine.db, seen.id));
}
