import { runRefPrefix } from "@lazy/core/runner/lease-refs";
import { isFinished } from "@lazy/core/tasks/statuses";
import { deleteRefs, listRefs } from "@lazy/git/refs";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { keepingRef, publishBranch } from "./task-refs";

/** After a turn. An attempt that its runner did not close keeps its refs: they may hold a push that was never saved. */
export async function tidyTask(engine: Engine, taskId: string): Promise<"done"> {
  const task = await engine.db.task.findUnique({
    where: { id: taskId },
    select: { id: true, projectId: true, status: true, runs: { select: { id: true, closedAttempts: true } } },
  });
  if (!task) return "done";
  await publishBranch(engine, task);
  const repo = repoOf(engine, task.projectId);
  const prefixes = task.runs.flatMap(({ id, closedAttempts }) =>
    closedAttempts.map((attempt) => `${runRefPrefix(id)}${attempt}/`),
  );
  if (isFinished(task.status)) prefixes.push(keepingRef(task.id, "passing", ""));
  if (prefixes.length) await deleteRefs(repo, await listRefs(repo, prefixes));
  return "done";
}
