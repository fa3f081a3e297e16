import { assertMay } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { proseInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { transact } from "../transact";
import { requestStop, untilStopped } from "../turns/stop-turn";
import { byPerson, changeTask, lockTask } from "./change-task";
import { taskView } from "./task-view";

export const closeTaskInput = taskInput.extend({ reason: proseInput.default("") });

/** Gives the task up, keeping its branch and history. A running turn is stopped, and its end does the rest. */
export async function closeTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof closeTaskInput>,
): Promise<TaskView> {
  const scope = await findTask(engine, caller, input, "steer");
  await transact(engine, async (change) => {
    const locked = await lockTask(change, scope.task.id);
    assertMay("close", locked);
    const event = { kind: "closed", by: byPerson(caller) };
    const closeReason = input.reason;
    if (locked.status !== "working")
      await changeTask(change, locked, event, { closeReason, status: "abandoned" });
    else await requestStop(change, await changeTask(change, locked, event, { closeReason }), event.by);
  });
  return taskView(engine, caller, { ...scope, task: await untilStopped(engine, scope.task.id) });
}
