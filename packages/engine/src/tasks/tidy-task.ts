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
    select: {
      id: true,
      projectId: true,
      status: true,
      runs: { select: { id: true, closedAttempts: true } },
    },
  });
  if (!task) return "done";
  await publishBranch(engine, task);
  const repo = repoOf(engine, task.projectId);
  const prefixes = task.runs.flatMap(({ id, closedAttempts }) =>
    closedAttempts.map((attempt) => `${runRefPrefix(id)}${attempt}/`),
  );
  if (isFinished(task.status)) prefixes.push(keepingRef(task.id, "passing", ""));
  if (prefixes.length) await deleteRefs(repo, await listRefs(repo, prefixes));

  // A save removes the one before it, but none follows the half of a merge that a sync turn left. They are
  // listed before the row is read, so that no later turn's is among them.
  const loose = await listRefs(repo, [keepingRef(task.id, "loose", "")]);
  const where = { id: taskId, looseCommit: null, status: { not: "working" as const } };
  if (loose.length && (await engine.db.task.count({ where }))) await deleteRefs(repo, loose);
  return "done";
}
