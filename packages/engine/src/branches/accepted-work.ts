import type { Accept, Transaction } from "@lazy/db/client";
import type { Change } from "../kernel/change";

/** The accept that completed a task. */
export function lastLanded(db: Transaction, taskId: string): Promise<Accept | null> {
  return db.accept.findFirst({ where: { taskId, state: "landed" }, orderBy: { createdAt: "desc" } });
}

/** The later accept of `parent` that included this accept's work, if there has been one. */
export function laterAcceptOf(
  db: Transaction,
  parent: { id: string },
  accept: Accept,
): Promise<Accept | null> {
  return db.accept.findFirst({
    where: { taskId: parent.id, state: "landed", createdAt: { gt: accept.createdAt } },
    orderBy: { createdAt: "asc" },
  });
}

/** Whether an accept's work got no further than a task that was closed. */
export async function isStranded(db: Transaction, projectId: string, accept: Accept): Promise<boolean> {
  const holder = await db.task.findFirst({ where: { branch: { projectId, name: accept.target } } });
  if (!holder) return false;
  const onward = await laterAcceptOf(db, holder, accept);
  return onward ? isStranded(db, projectId, onward) : holder.status === "abandoned";
}

/** Makes an accept's work count as its task's own again, together with the reviews of that work. */
export async function takeBack({ tx }: Change, { id, taskId }: Accept): Promise<void> {
  await tx.accept.update({ where: { id }, data: { state: "reverted" } });
  const earlier = await lastLanded(tx, taskId);
  const turn = await tx.turn.count({
    where: { taskId, queuedAt: { lte: earlier?.createdAt ?? new Date(0) } },
  });
  await tx.review.updateMany({ where: { taskId, turn: { gt: turn } }, data: { landed: false } });
}
