import { closedIssues, referOnly } from "@lazy/core/accept/closing-keywords";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { isParked } from "@lazy/core/tasks/statuses";
import { contains, createCommit } from "@lazy/git/commits";
import { setRef } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { leakFinder } from "../../branches/find-leaks";
import { looseWorkOf } from "../../branches/loose-work";
import { measureBranch } from "../../branches/measure-branch";
import { lazyCommitter } from "../../branches/signing-key";
import { recordSquash } from "../../branches/squashed-commits";
import { publishBranch, taskRef } from "../../branches/task-refs";
import { SYSTEM } from "../../kernel/access/by";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { unseenMessage } from "../accept/landing-message";
import { issuesAt } from "../accept/task-story";
import { type BranchContext, withLockedTask } from "./pull-context";

/**
 * Squashes all the commits that the origin's `copy` lacks into one. After a sync or a subtask's accept, only
 * Lazy may rewrite the earlier commits, so a secret in them would block the push for ever.
 */
export async function squashUnpushed(context: BranchContext, copy: string | null): Promise<void> {
  const { engine, task: seen, settings } = context;
  if (!isParked(seen.status) || hasLooseWork(looseWorkOf(seen))) return;
  const repo = repoOf(engine, seen.projectId);
  const branch = branchOf(seen);
  const pushed = copy && (await contains(repo, branch.head, copy)) ? [copy] : [];
  const hasBase = copy && pushed.length && (await contains(repo, copy, branch.base));
  const head = await createCommit(repo, {
    tree: `${branch.head}^{tree}`,
    parents: hasBase ? pushed : [...pushed, branch.base],
    message: await squashMessage(engine, seen),
    author: await engine.db.user.findUniqueOrThrow({ where: { id: seen.ownerId } }),
    ...(await lazyCommitter(engine, context.project)),
    at: seen.updatedAt,
  });
  // If the squash still has the secret, give up, or it would be squashed again and again.
  if ((await (await leakFinder(engine, seen.projectId)).inHistory(head, [branch.base, copy])).length) return;
  await setRef(repo, taskRef(seen.id, "replaced", branch.head), branch.head);
  await recordSquash(repo, seen, head);
  const measured = await measureBranch(engine, seen.projectId, { ...branch, head }, settings);

  await withLockedTask(context, async (change, task) => {
    if (branchOf(task).head !== branch.head || !isParked(task.status) || hasLooseWork(looseWorkOf(task)))
      return;
    const { tx, now } = change;
    await tx.review.updateMany({ where: { taskId: task.id, head: branch.head }, data: { head } });
    const text = `The commits up to ${branch.head.slice(0, 7)} held a secret that its files no longer do. Lazy made one commit of those not yet pushed, ${head.slice(0, 7)}.`;
    await tx.journalEntry.create({ data: { taskId: task.id, ...SYSTEM, text, createdAt: now } });
    await changeTask(
      change,
      task,
      { kind: "squashed", by: SYSTEM },
      { branch: { ...measured, floor: head } },
    );
  });
  await publishBranch(engine, seen);
}

/** A subtask can still be reverted, and this commit would land all the same. So it closes no subtask's issue. */
async function squashMessage(engine: Engine, task: Task): Promise<string> {
  const message = await unseenMessage(engine, task);
  const issues = await issuesAt(engine, task, branchOf(task).head);
  const deferred = issues.filter((issue) => issue !== task.issue).map((issue) => `#${issue}`);
  return referOnly(
    message,
    closedIssues(message).filter((issue) => !deferred.includes(issue)),
  );
}
