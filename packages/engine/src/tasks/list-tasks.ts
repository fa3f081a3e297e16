import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { TaskSummary } from "@lazy/core/tasks/views";
import { z } from "zod";
import type { Person } from "../access/caller";
import { findProject, projectInput } from "../access/scope";
import type { Engine } from "../engine";
import { taskSummaries } from "./task-summaries";

export const listTasksInput = projectInput.extend({
  /** Accepted and closed tasks too. */
  all: z.boolean().default(false),
});

export async function listTasks(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof listTasksInput>,
): Promise<TaskSummary[]> {
  const { project } = await findProject(engine, caller, input.project, "read");
  return taskSummaries(engine, {
    projectId: project.id,
    status: { notIn: input.all ? [] : FINISHED_STATUSES },
  });
}
