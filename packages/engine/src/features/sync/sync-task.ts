import { markersLeft } from "@lazy/core/accept/conflict-markers";
import { isCluster } from "@lazy/core/clusters/children";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { branchOf } from "../../branches/branch-of";
import { findMarkers } from "../../branches/find-markers";
import { refreshProject } from "../../branches/origin/refresh-project";
import { actOn, type Receipt } from "../../kernel/access/act";
import { ownerOf } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findOwnOrOther, type taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { applySync, type SyncOutcome } from "./apply-sync";
import { dropMergedPart } from "./drop-merged-part";

export type Synced = Receipt & SyncOutcome;

/** A clean sync runs no agent. Only a cluster's driver may sync a task that is running, and only its own. */
export async function syncTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<Synced> {
  const scope = await findOwnOrOther(engine, caller, input);
  const { task, isOwn } = scope;
  if (!isOwn) assertMay("sync", task);
  else if (!isCluster(task))
    throw new LazyError(
      "forbidden",
      `Only a cluster's driver may sync its own task. Merge origin/${task.target} with git instead.`,
    );

  const markers = await findMarkers(repoOf(engine, task.projectId), branchOf(task));
  if (markers.length) {
    const reason = markersLeft(markers);
    throw new LazyError("wrong_status", `${task.code} cannot be synced. ${reason.message}`, {
      reasons: [reason],
    });
  }

  const { project, origin } = await refreshProject(engine, scope.project).catch((error: unknown) => {
    // A subtask's target is in Lazy, so its sync can do without the origin.
    if (task.parentId && isLazyError(error)) return { project: scope.project, origin: null };
    throw error;
  });
  // The refresh changes the target if the default branch has been renamed.
  const { target } = await engine.db.task.findUniqueOrThrow({
    where: { id: task.id },
    select: { target: true },
  });
  const seen = task.parentId ? task : { ...task, target };
  return applySync(
    engine,
    {
      project,
      task: origin ? await dropMergedPart(engine, project, origin, seen) : seen,
      origin,
      owner: ownerOf(caller),
      withTarget: true,
      onConflict: isOwn ? "tell" : "turn",
    },
    (write) => actOn(engine, caller, scope, write),
  );
}
