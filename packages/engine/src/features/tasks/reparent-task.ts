import { LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import { assertNesting, assertNoCycle, assertOpenParent } from "@lazy/core/tasks/tree";
import type { z } from "zod";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { publishBranch } from "../../branches/task-refs";
import { wordsOfProject } from "../../connections/forge-words";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Person } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { readSettings } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { topics } from "../../kernel/topics";
import { chargeTask, treeOf } from "../../lifecycle/allowance";
import { addArrival } from "../../lifecycle/arrivals";
import { changeTask } from "../../lifecycle/change-task";
import { fetchBase, lockWithBranch } from "../../lifecycle/cut-branch";
import { ancestorsOf, clearTaskSpendHalts, levelsBelow, parentFacts } from "../../lifecycle/family";
import { findPlace, type Place, parentInput } from "./find-place";

export const reparentTaskInput = taskInput.extend({ parent: parentInput });

/**
 * Changes where a task lands.
 * The task keeps its base, so its diff and its accept still have only its own work.
 */
export async function reparentTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof reparentTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  assertMay("reparent", scope.task);
  const place = await findPlace(engine, caller, scope, input.parent);
  const [wanted] = await ancestorsOf(engine.db, place);
  // A task that has a branch needs a parent that has one too.
  const base =
    wanted && scope.task.branch && !wanted.branch
      ? await fetchBase(engine, { ...scope, task: wanted })
      : null;

  const receipt = await actOn(engine, caller, scope, async (change, task, by) => {
    assertMay("reparent", task);
    const ancestors = await ancestorsOf(change.tx, place);
    let [parent] = ancestors;
    const { pull } = await wordsOfProject(change.tx, task.projectId);
    if (isAdopted(task)) assertMayMoveAdopted(task, place, pull);
    if (parent && task.pullState)
      throw new LazyError(
        "wrong_status",
        `${task.code} has a ${pull}, which a subtask cannot have. Close the task and reopen it, then move it.`,
      );
    if (parent) {
      assertNoCycle(task.code, ancestors);
      assertOpenParent(parentFacts(parent));
      assertNesting(parent.code, ancestors.length + (await levelsBelow(change.tx, [task.id])).length);
      // Without this charge, a builder could create its tasks at the top level and then move them in.
      if (by.actor !== "human" && ancestors.at(-1)?.id !== (await treeOf(change.tx, task)).id)
        await chargeTask(change, { ...task, ...place }, await readSettings(change, task));
      if (base) parent = await lockWithBranch(change, parent.id, base);
      if (task.branch && !parent.branch)
        throw new LazyError("busy", `${task.code} has just started. Move it again.`);
    }
    if (task.parentId !== place.parentId) await clearTaskSpendHalts(change, task);
    const moved = await changeTask(
      change,
      task,
      { kind: "reparented", by },
      { ...place, ...(parent && { target: parent.branch?.name ?? null }) },
    );
    if (task.parentId) change.signal(topics.children(task.parentId));
    if (task.parentId !== place.parentId) await addArrival(change, moved, by, "moved");
  });
  if (wanted) await publishBranch(engine, wanted);
  return receipt;
}

function assertMayMoveAdopted(task: Task, { parentId, target }: Place, pull: string): void {
  const { originName } = branchOf(task);
  if (parentId || target === originName)
    throw new LazyError(
      "wrong_status",
      `${task.code} follows a person's branch, ${originName}, and can land only on another branch of the origin. Name one.`,
    );
  if (task.pullState)
    throw new LazyError(
      "wrong_status",
      `${task.code} lands on the base of its adopted ${pull}. Change the base there, and the task follows.`,
    );
}
