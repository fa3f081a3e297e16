import { assertMay } from "@lazy/core/tasks/statuses";
import { proseInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { levelsBelow } from "../../lifecycle/family";
import { moveChildrenUp } from "../../lifecycle/left-unfinished";
import { haltTask, untilStopped } from "../../lifecycle/stop-turn";
import { withdrawIfQueued } from "../accept/withdraw-accept";
import { stopEach } from "./stop-task";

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
      const rejected = action === "reject";

      if (input.stop_children) stopped = await stopEach(change, await busyBelow(change, task), by);
      await moveChildrenUp(change, task, by);
      await haltTask(change, task, { type: "closed", reason: input.reason, rejected }, by);
    });
    await untilStopped(engine, [scope.task.id, ...stopped]);
    return receipt;
  };
}

/** Leaves out parked subtasks that only wait for a review, since a stop would mark those as stopped too. */
async function busyBelow({ tx }: Change, task: { id: string }): Promise<string[]> {
  const ids = (await levelsBelow(tx, [task.id])).flat();
  const busy = await tx.task.findMany({
    where: {
      id: { in: ids },
      OR: [{ status: "working" }, { resumeAt: { not: null } }, { spentBudget: { not: null } }],
    },
    select: { id: true },
  });
  return busy.map(({ id }) => id);
}

/** The task is no longer wanted. */
export const closeTask = closeOperation("close");

/** The work was looked at, and is not wanted. */
export const rejectTask = closeOperation("reject");
