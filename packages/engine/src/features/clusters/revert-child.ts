import { referOnly } from "@lazy/core/accept/closing-keywords";
import { LazyError } from "@lazy/core/errors";
import { assertOpenParent } from "@lazy/core/tasks/tree";
import { neutralise } from "@lazy/core/text/harmless";
import { nameSome } from "@lazy/core/text/name-some";
import { createCommit } from "@lazy/git/commits";
import { recentSubjects } from "@lazy/git/history";
import { mergeOver } from "@lazy/git/merge";
import type { z } from "zod";
import { lastLanded, laterAcceptOf, takeBack } from "../../branches/accepted-work";
import { branchOf } from "../../branches/branch-of";
import { measureBranch } from "../../branches/measure-branch";
import { lazyCommitter } from "../../branches/signing-key";
import { childFlagsOf } from "../../branches/task-flags";
import { publishBranch } from "../../branches/task-refs";
import { actOn, type Receipt } from "../../kernel/access/act";
import { SYSTEM } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import { findTask, type taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { lockTask } from "../../kernel/locks";
import { repoOf } from "../../kernel/places";
import { projectMask } from "../../kernel/project-variables";
import { settingsOf } from "../../kernel/settings-of";
import { readTask } from "../../kernel/task";
import { changeTask, transitionTask } from "../../lifecycle/change-task";
import { parentFacts } from "../../lifecycle/family";
import { addNote } from "../../lifecycle/inputs";

/** Backs an accepted child's commit out of its parent, and reopens the child with that work as its own again. */
export async function revertChild(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const { task: child, project } = scope;
  const notAccepted = new LazyError(
    "wrong_status",
    `${child.code} is not accepted, so there is nothing to revert.`,
  );
  const accept = await lastLanded(engine.db, child.id);
  if (child.status !== "complete" || !accept?.commit) throw notAccepted;
  if (!child.parentId) {
    throw new LazyError(
      "wrong_status",
      `${child.code} landed on ${accept.target}, not in a parent task. Revert ${accept.commit.slice(0, 7)} there with git.`,
    );
  }
  const seen = await readTask(engine.db, child.parentId);
  assertOpenParent(parentFacts(seen));
  const onward = await laterAcceptOf(engine.db, seen, accept);
  if (onward) {
    throw new LazyError(
      "wrong_status",
      `${child.code} has landed on ${onward.target} with ${seen.code}. Reopen ${child.code} and have its agent undo it.`,
    );
  }
  const repo = repoOf(engine, project.id);
  const branch = branchOf(seen);
  const merge = await mergeOver(repo, accept.commit, branch.head, `${accept.commit}^`);
  if (merge.kind === "conflict") {
    const paths = nameSome(merge.paths.map(neutralise));
    throw new LazyError(
      "wrong_status",
      `Later work in ${seen.code} builds on ${child.code}, in ${paths}. Revert that first, or reopen ${child.code} and have its agent undo it.`,
    );
  }
  const settings = settingsOf(engine, project);
  const [landed = ""] = await recentSubjects(repo, accept.commit, 1);
  const subject = referOnly((await projectMask(engine, project.id)).text(landed), []);
  const message = `Revert "${subject}"\n\nThis reverts commit ${accept.commit}.\n`;
  const head = await createCommit(repo, {
    tree: merge.tree,
    parents: [branch.head],
    message,
    author: caller,
    ...(await lazyCommitter(engine, project)),
    at: engine.now(),
  });
  const measured = await measureBranch(engine, seen.projectId, { ...branch, head }, settings);
  const childFlags = (await childFlagsOf(engine, seen, settings)).filter((one) => one.accept !== accept.id);

  const receipt = await actOn(engine, caller, scope, async (change, task, by) => {
    const parent = await lockTask(change, seen.id);
    assertOpenParent(parentFacts(parent));
    if (task.status !== "complete" || branchOf(task).head !== accept.head) throw notAccepted;
    if (branchOf(parent).head !== branch.head)
      throw new LazyError("busy", `${parent.code} has just moved. Revert ${task.code} again.`);
    await takeBack(change, accept);
    await transitionTask(
      change,
      task,
      { type: "reverted" },
      { kind: "reverted", by },
      { branch: { revertedCommit: accept.commit, isReverted: true } },
    );
    await changeTask(
      change,
      parent,
      { kind: "child_reverted", by },
      { branch: { ...measured, childFlags, floor: head } },
    );
    await addNote(change, parent, SYSTEM, {
      kind: "revert",
      text: `${by.author} reverted ${task.code}, which is open again. Do not accept it as it is.`,
    });
    await change.enqueue("task.tidy", parent.id);
  });
  await publishBranch(engine, seen);
  return receipt;
}
