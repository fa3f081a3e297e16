import { LazyError } from "@lazy/core/errors";
import { chooseBranchName } from "@lazy/core/tasks/branch-name";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, type taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { gitPath } from "../projects/places";
import { refreshProject, settingsOf } from "../projects/refresh-project";
import { transact } from "../transact";
import { beginTurn } from "../turns/begin-turn";
import { choiceOf, runnableAgent } from "./agent-choice";
import { byPerson, lockProject, lockTask } from "./change-task";
import { publishBranch } from "./task-refs";
import { taskView } from "./task-view";

/** Cuts the task's branch from the freshly fetched default branch, and queues its first turn. */
export async function startTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<TaskView> {
  const scope = await findTask(engine, caller, input, "steer");
  assertMay("start", scope.task);
  const { project, target, branches } = await refreshProject(engine, scope.project);
  if (!target) {
    const origin = project.origin ?? engine.env.publicUrl + gitPath(scope);
    throw new LazyError(
      "empty_repository",
      `The repository has no commits yet, so there is nothing to branch from. Push a first commit to ${origin}, then start ${scope.task.code} again; its prompt is kept.`,
    );
  }
  const profile = await runnableAgent(engine, project, choiceOf(scope.task));

  const task = await transact(engine, async (change) => {
    await lockProject(change, project.id);
    const locked = await lockTask(change, scope.task.id);
    assertMay("start", locked);
    const others = await change.tx.task.findMany({
      where: { projectId: project.id },
      select: { branch: true, target: true },
    });
    const taken = [
      ...branches,
      ...others.flatMap((other) => [other.branch ?? [], other.target ?? []].flat()),
    ];
    const branch = chooseBranchName(settingsOf(project).git.default_branch_prefix, locked.code, taken);
    const cut = { branch, target: target.branch, base: target.tip, head: target.tip };
    const begun = await beginTurn(change, locked, {
      teamId: project.teamId,
      profile,
      by: byPerson(caller),
      set: cut,
    });
    return begun.task;
  });
  await publishBranch(engine, task);
  return taskView(engine, caller, { ...scope, task });
}
