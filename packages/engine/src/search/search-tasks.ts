import { LazyError, messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { parseSearch } from "@lazy/core/search/parse-search";
import type { TaskSummary } from "@lazy/core/tasks/views";
import type { Prisma } from "@lazy/db/client";
import { z } from "zod";
import type { Steerer } from "../access/caller";
import { findProject, projectInput } from "../access/scope";
import type { Engine } from "../engine";
import { taskSummaries } from "../tasks/task-summaries";
import { searchSql } from "./search-sql";

/** PostgreSQL's code for a statement that it cancelled. */
const CANCELLED = "57014";

export const searchTasksInput = projectInput.extend({
  query: z
    .string()
    .describe(
      'Words and "phrases", with AND, OR, NOT and parentheses. Filters: tag:NAME, status:, type:, goal:TEXT, task:CODE, parent:CODE, created:>YYYY-MM-DD. in:turns, in:comments, in:commits or in:raised narrows where the words after it are looked for.',
    ),
});

/** Newest first, finished tasks too. */
export async function searchTasks(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof searchTasksInput>,
): Promise<TaskSummary[]> {
  const { project } = await findProject(engine, caller, input.project, "read");
  const ids = await selectIds(engine, searchSql(project.id, parseSearch(input.query)));
  return taskSummaries(engine, { projectId: project.id, id: { in: ids } });
}

async function selectIds({ db }: Engine, select: Prisma.Sql): Promise<string[]> {
  try {
    const [, rows] = await db.$transaction([
      // Compiling a plan of this many branches takes longer than running it.
      db.$queryRaw`SELECT set_config('jit', 'off', true), set_config('statement_timeout', ${String(LIMITS.searchMs)}, true)`,
      db.$queryRaw<{ id: string }[]>(select),
    ]);
    return rows.map(({ id }) => id);
  } catch (error) {
    if (!messageOf(error).includes(CANCELLED)) throw error;
    throw new LazyError(
      "busy",
      `The search was ended after ${LIMITS.searchMs / 1000} seconds. Use fewer or longer words, or narrow them with in:.`,
    );
  }
}
