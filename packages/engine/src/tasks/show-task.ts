import type { TaskView } from "@lazy/core/tasks/views";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, type taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { taskView } from "./task-view";

export async function showTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<TaskView> {
  return taskView(engine, caller, await findTask(engine, caller, input, "read"));
}
