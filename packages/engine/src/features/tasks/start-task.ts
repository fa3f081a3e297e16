import { assertMay } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { publishBranch } from "../../branches/task-refs";
import { actOn, type Receipt } from "../../kernel/access/act";
import { ownerOf } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { agentChoiceInput, assertRunnable } from "../../lifecycle/agent-choice";
import { withDriversAgent } from "../../lifecycle/as-child";
import { beginTurn } from "../../lifecycle/begin-turn";
import { cutBranch, fetchBase, lockWithBranch } from "../../lifecycle/cut-branch";
import { planField } from "./create-task";
import { assertMayStartChild } from "./plan-limits";

export const startTaskInput = taskInput.extend({ ...agentChoiceInput.shape, plan: planField });

/** Cuts the task's branch from its freshly fetched target, and queues its first turn. */
export async function startTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof startTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  assertMayStartChild(caller);
  assertMay("start", scope.task);
  const base = await fetchBase(engine, scope);
  const settings = settingsOf(engine, base.project);
  await assertRunnable(
    engine,
    base.project,
    withDriversAgent(scope.task, base.parent, settings),
    ownerOf(caller),
    input,
  );
  const receipt = await actOn(engine, caller, scope, async (change, task, by) => {
    const parent = task.parentId ? await lockWithBranch(change, task.parentId, base) : null;
    const started = withDriversAgent(await cutBranch(change, task, parent, base), parent, settings);
    return beginTurn(change, started, {
      cause: "start",
      by,
      owner: ownerOf(caller),
      choice: input,
      plan: input.plan,
    });
  });
  await publishBranch(engine, scope.task);
  return receipt;
}
