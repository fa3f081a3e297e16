import { assertMay } from "@lazy/core/tasks/statuses";
import { proseInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { levelsBelow } from "../../lifecycle/family";
import { moveChildrenUp } from "../../lifecycle/left-unfinished";
import { stopBusy } from "../../lifecycle/stop-tasks";
import { haltTask, untilStopped } from "../../lifecycle/stop-turn";
import { withdrawIfQueued } from "../accept/withdraw-accept";
import { assertMayReplan } from "./plan-limits";

export const closeTaskInput = taskInput.extend({
  reason: proseInput.default(""),
  stop_children: z
    .boolean()
    .optional()
    .describe("Stop the subtasks below it. Otherwise they move up, and go on."),
});

type Operation = (engine: Engine, caller: Steerer, input: z.infer<typeof closeTaskInput>) => Promise<Receipt>;

/**
 * Keeps the branch and the history. A running turn is stopped, and the task becomes `abandoned` when it ends.
 */
function closeOperation(action: "close" | "reject"): Operation {
  return async (engine, caller, input) => {
    const scope = await findTask(engine, caller, input, "steer");
    let stopped: string[] = [];
    const receipt = await actOn(engine, caller, scope, async (change, locked, by) => {
      const task = await withdrawIfQueued(change, locked, by);
      assertMay(action, task);
      await assertMayReplan(change, caller, task);
      const rejected = action === "reject";

      if (input.stop_children)
        stopped = await stopBusy(change, (await levelsBelow(change.tx, [task.id])).flat(), by);
      await moveChildrenUp(change, task, by);
      await haltTask(change, task, { type: "closed", reason: input.reason, rejected }, by);
    });
    await untilStopped(engine, [scope.task.id, ...stopped]);
    return receipt;
  };
}

/** The task is no longer wanted. */
export const closeTask = closeOperation("close");

/** The work was looked at, and is not wanted. */
export const rejectTask = closeOperation("reject");
