import { whyShut } from "@lazy/core/tasks/tree";
import type { Accept, Task } from "@lazy/db/client";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { branchOf, measureBranch } from "../tasks/branch-of";
import { changeTask, lockProject, lockTask } from "../tasks/change-task";
import { parentFacts } from "../tasks/family";
import { publishBranch } from "../tasks/task-refs";
import { transact } from "../transact";
import { closeAccept, endAccept } from "./end-accept";
import { squashCommit } from "./squash-commit";
import { weighAccept } from "./weigh-accept";

/**
 * A parent's head is a column, so here the commit point is one transaction that moves it and completes the
 * child. If the parent's agent moved it first, nothing happens, and the caller tries again.
 */
export async function landOnParent(
  engine: Engine,
  accept: Accept,
  task: Task,
  parentId: string,
): Promise<void> {
  const seen = await engine.db.task.findUniqueOrThrow({ where: { id: parentId } });
  const { base, head } = branchOf(seen);
  const { blockers, tree } = await weighAccept(engine, task, head);
  if (!tree)
    return void (await endAccept(engine, accept, task.projectId, { state: "refused", reasons: blockers }));
  const commit = await squashCommit(engine, task, { tree, onto: head });
  const stat = await measureBranch(repoOf(engine, task.projectId), base, commit);

  await transact(engine, async (change) => {
    await lockProject(change, task.projectId);
    const parent = await lockTask(change, parentId);
    const isStillChild = (await lockTask(change, task.id)).parentId === parentId;
    if (!isStillChild || parent.head !== head || whyShut(parentFacts(parent))) return;
    if (!(await closeAccept(change, accept, { state: "landed", commit }))) return;
    await changeTask(
      change,
      parent,
      { kind: "child_accepted", by: accept },
      { head: commit, floor: commit, ...stat },
    );
    await change.owe("task.tidy", parentId);
  });
  await publishBranch(engine, seen);
}
