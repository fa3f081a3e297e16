import { assertMay } from "@lazy/core/tasks/statuses";
import { proseInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { haltTask, untilStopped } from "../turns/stop-turn";
import { moveChildrenUp } from "./family";

export const closeTaskInput = taskInput.extend({ reason: proseInput.default("") });

type Operation = (engine: Engine, caller: Steerer, input: z.infer<typeof closeTaskInput>) => Promise<Receipt>;

/** Keeps the branch and the history. A running turn is stopped, and its end does the rest. */
function giveUp(action: "close" | "reject"): Operation {
  return async (engine, caller, input) => {
    const scope = await findTask(engine, caller, input, "steer");
    const receipt = await actOn(engine, caller, scope, async (change, task, by) => {
      assertMay(action, task);
      const rejected = action === "reject";
      const event = { kind: rejected ? "rejected" : "closed", by };
      await moveChildrenUp(change, task, by);
      await haltTask(change, task, event, { closeReason: input.reason, rejected, status: "abandoned" });
    });
    await untilStopped(engine, [scope.task.id]);
    return receipt;
  };
}

/** The task is no longer wanted. */
export const closeTask = giveUp("close");

/** The work was looked at, and is not wanted. */
export const rejectTask = giveUp("reject");
