import { assertMay } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, type taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { transact } from "../transact";
import { requestStop, untilStopped } from "../turns/stop-turn";
import { byPerson, changeTask, lockTask } from "./change-task";
import { taskView } from "./task-view";

/** Parks the task, with its commits and loose files. Returns once the turn has ended, or the wait is over. */
export async function stopTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<TaskView> {
  const scope = await findTask(engine, caller, input, "steer");
  await transact(engine, async (change) => {
    const locked = await lockTask(change, scope.task.id);
    assertMay("stop", locked);
    const event = { kind: "stopped", by: byPerson(caller) };
    if (locked.status !== "working")
      await changeTask(change, locked, event, { stopped: true, status: "blocked" });
    else await requestStop(change, await changeTask(change, locked, event, { stopped: true }), event.by);
  });
  return taskView(engine, caller, { ...scope, task: await untilStopped(engine, scope.task.id) });
}
