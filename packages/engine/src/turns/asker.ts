import { carriesOn } from "@lazy/core/runner/connectors";
import type { Starter } from "@lazy/core/turns/budgets";
import type { Task, Transaction } from "@lazy/db/client";

/** The person behind a new turn of the system identity's, if there is one. A connector goes by it. */
export async function askerBehind(
  tx: Transaction,
  task: Task,
  { actor, cause }: Starter,
): Promise<string | null> {
  const where =
    actor === "agent"
      ? task.parentId && { taskId: task.parentId, endedAt: null }
      : carriesOn(cause) && { taskId: task.id, kind: "work" as const };
  if (!where) return null;
  const earlier = await tx.turn.findFirst({
    where,
    select: { askerId: true },
    orderBy: { sequence: "desc" },
  });
  return earlier?.askerId ?? null;
}

/** Who counts as having started a task: the person behind its first turn, else behind its parent's. */
export async function starterOf(tx: Transaction, task: Task, askerId: string | null): Promise<string | null> {
  if (askerId || !task.parentId) return askerId;
  const select = { starterId: true };
  return (await tx.task.findUniqueOrThrow({ where: { id: task.parentId }, select })).starterId;
}
