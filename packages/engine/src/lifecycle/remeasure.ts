import { isDeepStrictEqual } from "node:util";
import { protectedPatterns as patternsOf } from "@lazy/core/accept/protected-files";
import type { Project } from "@lazy/db/client";
import { branchOf, updateBranch } from "../branches/branch-of";
import { measureBranch } from "../branches/measure-branch";
import { childFlagsOf, hasCurrentFlags } from "../branches/task-flags";
import type { Engine } from "../kernel/engine";
import { lockTask } from "../kernel/locks";
import { settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { signalTask } from "../kernel/topics";
import { transact } from "../kernel/transact";
import { refreshStatus } from "./change-task";

/** Recomputes the task's protected changes and flags if the settings or rules have changed since its last save. */
export async function remeasure(engine: Engine, project: Project, task: Task): Promise<Task> {
  const settings = settingsOf(engine, project);
  const { branch } = task;
  if (!branch) return task;
  const patterns = patternsOf(settings.permissions.protected);
  if (isDeepStrictEqual(branch.protectedPatterns, patterns) && hasCurrentFlags(branch, settings)) return task;
  const { protectedChanges, protectedPatterns, flags, flagsKey } = await measureBranch(
    engine,
    project.id,
    branch,
    settings,
  );
  const childFlags = await childFlagsOf(engine, task, settings);
  return transact(engine, async (change) => {
    const locked = await lockTask(change, task.id);
    const { base, head } = branchOf(locked);
    if (base !== branch.base || head !== branch.head) return locked;
    signalTask(change, locked);
    const measured = { protectedChanges, protectedPatterns, flags, flagsKey, childFlags };
    return refreshStatus(change, await updateBranch(change, locked, measured));
  });
}
