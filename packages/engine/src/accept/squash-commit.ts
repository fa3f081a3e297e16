import { acceptMessage } from "@lazy/core/accept/commit-message";
import type { Task } from "@lazy/db/client";
import { createCommit } from "@lazy/git/commits";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { settingsOf } from "../settings/settings-of";

/** The one commit that an accept lands, authored by the task's owner. */
export async function squashCommit(
  engine: Engine,
  task: Task,
  { tree, onto }: { tree: string; onto: string },
): Promise<string> {
  const { owner, project, turns, accepts } = await engine.db.task.findUniqueOrThrow({
    where: { id: task.id },
    select: {
      owner: true,
      project: true,
      turns: {
        where: { kind: "work" },
        select: { report: true, queuedAt: true },
        orderBy: { sequence: "asc" },
      },
      accepts: { where: { state: "landed" }, select: { createdAt: true } },
    },
  });
  const unlanded = turns.filter(({ queuedAt }) => accepts.every(({ createdAt }) => queuedAt > createdAt));
  return createCommit(repoOf(engine, task.projectId), {
    tree,
    parents: [onto],
    message: acceptMessage({ ...task, reports: unlanded.flatMap(({ report }) => report ?? []) }),
    author: owner,
    committer: settingsOf(engine, project).identity,
    at: engine.now(),
  });
}
