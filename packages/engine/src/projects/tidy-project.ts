import { compactRepository } from "@lazy/git/repository";
import type { Engine } from "../engine";
import { topics } from "../topics";
import { repoOf } from "./places";
import { refreshIfReachable } from "./refresh-project";

/** After the default branch has moved, which may have changed `lazy.toml` and what other tasks conflict with. */
export async function tidyProject(engine: Engine, projectId: string): Promise<"done"> {
  const project = await engine.db.project.findUnique({
    where: { id: projectId },
    include: { tasks: { where: { status: "blocked" }, select: { id: true } } },
  });
  if (!project) return "done";
  await refreshIfReachable(engine, project);
  engine.signals.publish(project.tasks.map(({ id }) => topics.task(id)));
  await compactRepository(repoOf(engine, projectId));
  return "done";
}
