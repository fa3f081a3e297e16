import { acceptMessage, LAZY_IDENTITY } from "@lazy/core/accept/commit-message";
import type { Task } from "@lazy/db/client";
import { createCommit } from "@lazy/git/commits";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";

/** The one commit that an accept lands, authored by the task's owner. */
export async function squashCommit(
  engine: Engine,
  task: Task,
  { tree, onto }: { tree: string; onto: string },
): Promise<string> {
  const { owner, turns } = await engine.db.task.findUniqueOrThrow({
    where: { id: task.id },
    select: { owner: true, turns: { select: { report: true }, orderBy: { sequence: "asc" } } },
  });
  return createCommit(repoOf(engine, task.projectId), {
    tree,
    parents: [onto],
    message: acceptMessage({ ...task, reports: turns.flatMap(({ report }) => report ?? []) }),
    author: owner,
    committer: LAZY_IDENTITY,
    at: engine.now(),
  });
}
