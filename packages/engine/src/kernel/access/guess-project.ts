import { LazyError } from "@lazy/core/errors";
import type { Engine } from "../engine";
import { projectName } from "../places";
import type { Person } from "./caller";
import { named } from "./scope";
import { visibleProjects } from "./visible";

/** The project that a builder means when it names none: the only one, or the only one with that task. */
export async function guessProject(
  engine: Engine,
  caller: Person,
  task: string | undefined,
): Promise<string> {
  const all = await visibleProjects(engine, caller);
  const holding = task
    ? await engine.db.task.findMany({
        where: { projectId: { in: all.map(({ project }) => project.id) }, ...named(task) },
        select: { projectId: true },
      })
    : null;
  const fitting = all.filter(
    ({ project }) => holding?.some(({ projectId }) => projectId === project.id) ?? true,
  );
  if (fitting[0] && fitting.length === 1) return projectName(fitting[0]);
  if (!fitting.length) {
    throw new LazyError(
      "not_found",
      task ? `Task ${task} not found in any project of yours.` : "You have no project yet.",
    );
  }
  throw new LazyError(
    "invalid",
    `Say which project you mean: ${fitting.slice(0, 50).map(projectName).join(", ")}.`,
  );
}
