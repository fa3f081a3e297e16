import { carriesOn } from "@lazy/core/runner/connectors";
import type { Starter } from "@lazy/core/turns/budgets";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Transaction } from "@lazy/db/client";
import type { Owner } from "../kernel/access/caller";
import type { Task } from "../kernel/task";

/** The person behind a new turn, if there is one. A connector uses this to decide which turns it takes. */
export async function askerBehind(
  tx: Transaction,
  task: Task,
  { actor, cause }: Starter,
  owner: Owner,
): Promise<string | null> {
  if (actor === "agent") return task.parentId && askerOfRunning(tx, task.parentId);
  // With no sandbox, a token for one team or project would reach all on its owner's machine, their login too.
  if (actor !== "system") return owner.limits?.only ? null : owner.userId;
  if (!carriesOn(cause)) return null;
  const earlier = await tx.turn.findFirst({
    where: { taskId: task.id, kind: { in: cause === "crash" ? WORK_OR_PLAN : [...WORK_OR_PLAN, "review"] } },
    select: { askerId: true },
    orderBy: { sequence: "desc" },
  });
  return earlier?.askerId ?? null;
}

/**
 * Whoever's connector runs a turn can impersonate its agent, so a turn on a teammate's connector has no
 * asker.
 */
async function askerOfRunning(tx: Transaction, taskId: string): Promise<string | null> {
  const run = await tx.run.findFirst({
    where: { taskId, state: "leased" },
    select: { isForConnector: true, runnerId: true, turn: { select: { askerId: true } } },
  });
  const userId = run?.turn?.askerId;
  if (!userId || !run.isForConnector) return userId ?? null;
  return (await tx.connector.count({ where: { id: run.runnerId ?? undefined, userId } })) ? userId : null;
}

/** Who counts as having started a task: the person behind its first turn, else behind its parent's. */
export async function starterOf(tx: Transaction, task: Task, askerId: string | null): Promise<string | null> {
  if (askerId || !task.parentId) return askerId;
  const select = { starterId: true };
  return (await tx.task.findUniqueOrThrow({ where: { id: task.parentId }, select })).starterId;
}
