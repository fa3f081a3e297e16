import { LazyError } from "@lazy/core/errors";
import { actionsFor, assertMay } from "@lazy/core/tasks/statuses";
import { plural } from "@lazy/core/text/plural";
import { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { levelsBelow } from "../../lifecycle/family";
import { stopEach } from "../../lifecycle/stop-tasks";
import { untilStopped } from "../../lifecycle/stop-turn";

const STANDING = { status: true, type: true, pullState: true, spentBudget: true } as const;

export const stopTaskInput = taskInput.extend({ with_children: z.boolean().optional() });

/** Parks the task, with its commits and loose files. Returns once the turn has ended, or the wait is over. */
export async function stopTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof stopTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  let stopped: string[] = [];
  const receipt = await actOn(engine, caller, scope, async (change, top, by) => {
    const below = (await levelsBelow(change.tx, [top.id])).flat();
    stopped = await stopEach(change, input.with_children ? [top.id, ...below] : [top.id], by);
    if (stopped.length) return;
    const subtasks = await change.tx.task.findMany({ where: { id: { in: below } }, select: STANDING });
    const stoppable = subtasks.filter((task) => actionsFor(task).includes("stop")).length;
    if (stoppable)
      throw new LazyError(
        "wrong_status",
        `${top.code} has no turn running, but ${plural(stoppable, "task")} below it can be stopped: use \`lazy stop ${top.code} --with-children\`.`,
      );
    assertMay("stop", top);
  });
  await untilStopped(engine, stopped);
  return receipt;
}
