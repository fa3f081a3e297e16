import { runRefPrefix } from "@lazy/core/runner/lease-refs";
import { deleteRefs, listRefs } from "@lazy/git/refs";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { publishBranch } from "./task-refs";

/** After a turn. A run that its runner did not close keeps its refs: they may hold a push that was never saved. */
export async function tidyTask(engine: Engine, taskId: string): Promise<"done"> {
  const task = await engine.db.task.findUnique({
    where: { id: taskId },
    select: { id: true, projectId: true, runs: { where: { endedByRunner: true }, select: { id: true } } },
  });
  if (!task) return "done";
  await publishBranch(engine, task);
  const repo = repoOf(engine, task.projectId);
  const prefixes = task.runs.map(({ id }) => runRefPrefix(id));
  if (prefixes.length) await deleteRefs(repo, await listRefs(repo, prefixes));
  return "done";
}
