import { isLazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { Forge } from "@lazy/forge/forge";
import { enqueueFollowAdopted } from "../../branches/adoption";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { pauseAfter, withForge } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";
import type { JobResult } from "../../kernel/outbox";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { enqueueReconcile } from "./enqueue-reconcile";
import { gateOthers } from "./gate-others";
import { retryMessage } from "./reconcile-pull";

/**
 * Does what any delivery could have asked for, so that webhooks are optional.
 * It also notices a moved target, which no delivery reports.
 */
export async function pollForge(engine: Engine, projectId: string): Promise<JobResult> {
  const { db, env } = engine;
  const link = await db.forgeLink.findUnique({ where: { projectId }, include: { project: true } });
  if (!link) return "done";
  const tasks = await db.task.findMany({
    where: {
      projectId,
      OR: [{ parentId: null, status: { notIn: FINISHED_STATUSES } }, { pullState: { not: null } }],
    },
    select: { id: true, target: true, pullState: true },
    // The order in which a batch of deliveries locks their pull requests.
    orderBy: { id: "asc" },
  });
  const submitted = tasks.filter(({ pullState }) => pullState);
  const targetsOf = (some: typeof tasks) => [...new Set(some.flatMap(({ target }) => target ?? []))];

  let [problem, retryInMs] = [null as string | null, env.forgePollMs];
  try {
    const branches = [link.project.defaultBranch ?? [], targetsOf(tasks)].flat();
    const data = await withForge(engine, link, (forge) => readProtection(forge, branches));
    await db.forgeLink.updateMany({ where: { projectId }, data });
    if (submitted.length) await refreshIfReachable(engine, link.project, targetsOf(submitted));
    await withForge(engine, link, (forge) => gateOthers(engine, { ...link, ...data }, forge));
  } catch (error) {
    if (!isLazyError(error)) throw error;
    [problem, retryInMs] = [retryMessage(error), pauseAfter(engine, error, env.forgePollMs)];
  }
  await transact(engine, async (change) => {
    const { tx } = change;
    for (const { id } of submitted) await enqueueReconcile(change, id);
    if (!(await tx.outbox.count({ where: { subjectId: projectId, job: "forge.issues" } })))
      await change.enqueue("forge.issues", projectId);
    if (!(await tx.outbox.count({ where: { subjectId: projectId, job: "adopted.follow" } })))
      await enqueueFollowAdopted(change, projectId);
    if (problem === link.problem) return;
    await tx.forgeLink.updateMany({ where: { projectId }, data: { problem } });
    change.signal(topics.project(projectId));
  });
  await dropOldDeliveries(engine, projectId);
  return { retryInMs };
}

async function readProtection(forge: Forge, branches: string[]): Promise<{ protectedBranches: string[] }> {
  const protectedBranches: string[] = [];
  for (const branch of new Set(branches)) if (await forge.isProtected(branch)) protectedBranches.push(branch);
  return { protectedBranches };
}

async function dropOldDeliveries({ db }: Engine, projectId: string): Promise<void> {
  const old = await db.delivery.findFirst({
    where: { projectId },
    orderBy: { serial: "desc" },
    skip: LIMITS.deliveriesKept,
  });
  if (old) await db.delivery.deleteMany({ where: { projectId, serial: { lte: old.serial } } });
}
