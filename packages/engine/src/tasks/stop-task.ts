import { actionsFor, assertMay } from "@lazy/core/tasks/statuses";
import { z } from "zod";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { haltTask, untilStopped } from "../turns/stop-turn";
import { lockTask } from "./change-task";
import { levelsBelow } from "./family";

export const stopTaskInput = taskInput.extend({ with_children: z.boolean().optional() });

/** Parks the task, with its commits and loose files. Returns once the turn has ended, or the wait is over. */
export async function stopTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof stopTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const stopped: string[] = [];
  const receipt = await actOn(engine, caller, scope, async (change, top, by) => {
    const below = input.with_children ? (await levelsBelow(change.tx, [top.id])).flat() : [];
    for (const id of [top.id, ...below]) {
      const task = await lockTask(change, id);
      if (!actionsFor(task).includes("stop")) continue;
      // An agent must not make a person's stop into one of its own, which it could end.
      const stoppedBy = by.actor === "agent" ? (task.stoppedBy ?? by.actor) : by.actor;
      await haltTask(change, task, { kind: "stopped", by }, { stoppedBy, status: "blocked" });
      stopped.push(id);
    }
    if (!stopped.length) assertMay("stop", top);
  });
  await untilStopped(engine, stopped);
  return receipt;
}
