import { isLazyError, LazyError } from "@lazy/core/errors";
import { z } from "zod";
import { once, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { createTask, createTaskInput } from "./create-task";
import { startTask } from "./start-task";

export const createAndStartInput = createTaskInput.extend({
  start: z.boolean().optional().describe("Start it at once."),
});

/** If the start is refused, the task stays in the backlog, so that its prompt need not be written again. */
export async function createAndStart(
  engine: Engine,
  caller: Steerer,
  { start, ...input }: z.infer<typeof createAndStartInput>,
): Promise<Receipt> {
  if (!start) return createTask(engine, caller, input);
  // The call's own key marks the start, so a repeat after a fault between the two goes on from there.
  const creator =
    caller.kind === "turn" && caller.idempotencyKey
      ? { ...caller, idempotencyKey: `${caller.idempotencyKey} create` }
      : caller;
  const { receipt } = await once(engine, creator, () => createTask(engine, creator, input));
  const name = { project: input.project, task: receipt.task_id };
  return startTask(engine, caller, name).catch(async (error: unknown) => {
    if (!isLazyError(error)) throw error;
    const { code } = (await findTask(engine, caller, name, "read")).task;
    const message = `${code} was created, so do not create it again, but it was not started. ${error.message}`;
    throw new LazyError(error.code, message, error.details);
  });
}
