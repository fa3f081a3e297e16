import { isCluster } from "@lazy/core/clusters/children";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import { Prisma } from "@lazy/db/client";
import type { z } from "zod";
import { ownerOf } from "../access/by";
import type { Steerer } from "../access/caller";
import { findOwnOrOther, type taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { refreshProject } from "../projects/refresh-project";
import { settingsOf } from "../settings/settings-of";
import { assertRunnable } from "../tasks/agent-choice";
import { measureBranch } from "../tasks/branch-of";
import { changeTask } from "../tasks/change-task";
import { publishBranch } from "../tasks/task-refs";
import { beginTurn } from "../turns/begin-turn";
import { planSync } from "./plan-sync";

export type Synced = Receipt & {
  /** What was merged cleanly. */
  merged: string[];
  /** If there is one, `turn` resolves it, or in a self-sync the driver. `is_last` says that nothing else is left to merge. */
  conflict: { from: string; theirs: string; paths: string[]; is_last: boolean } | null;
};

/** A clean sync runs no agent. Only a cluster's driver may sync a task that is running, and only its own. */
export async function syncTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<Synced> {
  const scope = await findOwnOrOther(engine, caller, input);
  const { task: seen, isOwn } = scope;
  if (!isOwn) assertMay("sync", seen);
  else if (!isCluster(seen))
    throw new LazyError(
      "forbidden",
      `Only a cluster's driver may sync its own task. Merge origin/${seen.target} with git instead.`,
    );

  const fresh = await refreshProject(engine, scope.project).catch((error: unknown) => {
    // A subtask's target is in Lazy.
    if (seen.parentId && isLazyError(error)) return { project: scope.project, origin: null };
    throw error;
  });
  const { project } = fresh;
  const owner = ownerOf(caller);
  const { range, merged, originHead, conflict } = await planSync(engine, {
    ...fresh,
    task: seen,
    author: owner,
  });
  if (conflict && !isOwn) {
    if (seen.looseCount) {
      throw new LazyError(
        "wrong_status",
        `${seen.code} conflicts with ${conflict.from}, and has uncommitted files that the merge would mix with. Have its agent commit or discard them, then sync again.`,
      );
    }
    await assertRunnable(engine, project, seen);
  }
  const measured = merged.length
    ? await measureBranch(repoOf(engine, project.id), range, settingsOf(engine, project))
    : null;

  const receipt = await actOn(engine, caller, scope, async (change, task, by) => {
    if (!isOwn) assertMay("sync", task);
    if (task.head !== seen.head || task.target !== seen.target || task.looseCommit !== seen.looseCommit)
      throw new LazyError("busy", `${task.code} has just changed. Sync it again.`);
    // Merging the target changes none of the work that a review saw.
    if (measured && originHead === task.originHead)
      await change.tx.review.updateMany({
        where: { taskId: task.id, head: task.head ?? "" },
        data: { head: range.head },
      });
    const moved = measured && { ...measured, floor: range.head, originHead };
    const synced = await changeTask(
      change,
      task,
      { kind: "synced", by },
      { ...moved, syncing: conflict ?? Prisma.DbNull },
    );
    await change.owe("task.tidy", task.id);
    const begun = conflict && !isOwn ? await beginTurn(change, synced, { cause: "sync", by, owner }) : {};
    const told = conflict && {
      from: conflict.from,
      theirs: conflict.theirs,
      paths: conflict.paths,
      is_last: conflict.isTarget,
    };
    return { ...begun, merged, conflict: told };
  });
  await publishBranch(engine, seen);
  return receipt;
}
