import type { Delivery } from "@lazy/db/client";
import { wordsOf } from "@lazy/forge/forges";
import { wordsOfProject } from "../../connections/forge-words";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { Task } from "../../kernel/task";
import { topics } from "../../kernel/topics";
import type { PullContext } from "./pull-context";

/**
 * Read these before the forge, so that the reconcile which records a delivery's outcome has seen what it
 * announced.
 */
export function pendingDeliveries(
  { db }: Engine,
  task: Pick<Task, "projectId"> & { id: string | null },
): Promise<Delivery[]> {
  return db.delivery.findMany({ where: { projectId: task.projectId, taskId: task.id, outcome: null } });
}

/** No reconcile will record an outcome for these deliveries, since the task's pull request has ended. */
export async function endDeliveries({ tx }: Change, projectId: string, taskId: string): Promise<void> {
  const { pull } = await wordsOfProject(tx, projectId);
  await tx.delivery.updateMany({
    where: { projectId, taskId, outcome: null },
    data: { outcome: `The ${pull} has ended.` },
  });
}

export async function recordOutcomes(
  engine: Engine,
  deliveries: Delivery[],
  outcomeOf: (delivery: Delivery) => string,
): Promise<void> {
  const [first] = deliveries;
  if (!first) return;
  const { projectId } = first;
  for (const outcome of new Set(deliveries.map(outcomeOf))) {
    const ids = deliveries.filter((delivery) => outcomeOf(delivery) === outcome).map(({ id }) => id);
    await engine.db.delivery.updateMany({ where: { projectId, id: { in: ids } }, data: { outcome } });
  }
  engine.signals.publish([topics.project(projectId)]);
}

export async function explainDeliveries(
  engine: Engine,
  { row, did, settings }: Pick<PullContext, "row" | "did" | "settings">,
  deliveries: Delivery[],
): Promise<void> {
  if (!deliveries.length) return;
  const comments = await engine.db.pullComment.findMany({
    where: { pullId: row.id, key: { in: deliveries.flatMap(({ comment }) => comment ?? []) } },
    select: { key: true, ignored: true },
  });
  const passedOn = settings.daemon.auto_react_comments
    ? "Passed on to the agent."
    : "Kept for the next unblock, because daemon.auto_react_comments is off.";
  await recordOutcomes(engine, deliveries, ({ comment }) => {
    if (!comment)
      return (
        [...new Set(did)].join(" ") || `Read the ${wordsOf(row.forge).pull} again. There was nothing to do.`
      );
    const found = comments.find(({ key }) => key === comment);
    return found
      ? (found.ignored ?? passedOn)
      : "It is Lazy's own comment, has no text of its own, or is gone.";
  });
}
