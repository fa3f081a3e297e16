import { isLazyError, LazyError } from "@lazy/core/errors";
import { isParked } from "@lazy/core/tasks/statuses";
import { isSpendLimit } from "@lazy/core/turns/budgets";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import { haltForSpend } from "@lazy/core/turns/spend-limits";
import { SYSTEM } from "../../kernel/access/by";
import { whoCanSteer } from "../../kernel/access/scope";
import type { Change, TurnEnded } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import type { JobResult } from "../../kernel/outbox";
import { readSettings } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { type Tree, treeOf } from "../../lifecycle/allowance";
import { beginTurn } from "../../lifecycle/begin-turn";
import { levelsBelow } from "../../lifecycle/family";
import { parkRefused } from "../../lifecycle/wake-task";
import { readSpend } from "../../runs/check-spend";

/**
 * Polled, because a limit can lift with no event: at midnight, or through a new `lazy.toml` or the operator's
 * ceilings.
 */
const POLL_AGAIN = { retryInMs: 60_000 };

export async function enqueueContinue(
  change: Change,
  { id: taskId }: Task,
  { wasHalted }: TurnEnded,
): Promise<void> {
  if (!wasHalted) return;
  await change.tx.outbox.deleteMany({ where: { job: "task.continue", subjectId: taskId } });
  await change.enqueue("task.continue", taskId);
}

/**
 * Resumes a turn that a spend limit halted, once the limit allows.
 * The turn keeps its owner, and charges no budget.
 */
export async function continueHalted(engine: Engine, taskId: string): Promise<JobResult> {
  const found = await engine.db.task.findUnique({
    where: { id: taskId },
    select: { project: { select: { id: true, teamId: true } } },
  });
  if (!found) return "done";
  return transact(engine, async (change) => {
    await lockProject(change, found.project.id);
    const task = await lockTask(change, taskId);
    if (!isSpendLimit(task.spentBudget)) return "done";
    if (!isParked(task.status) || !(await hasRoom(change, task))) return POLL_AGAIN;
    const halted = await change.tx.turn.findFirstOrThrow({
      where: { taskId, kind: { in: [...WORK_OR_PLAN, "review"] } },
      orderBy: { sequence: "desc" },
    });
    const owner = { userId: halted.ownerId, name: halted.ownerName, email: halted.ownerEmail };
    const cause = halted.kind === "review" ? "auto_review" : "resume";
    const resume = async () => {
      if (owner.userId && !(await whoCanSteer(change.tx, found.project.teamId, [owner.userId])).length)
        throw new LazyError("forbidden", `${owner.name} can no longer steer it. Resume it yourself.`);
      await beginTurn(change, task, { cause, by: SYSTEM, owner });
    };
    await resume().catch((error: unknown) => {
      if (!isLazyError(error)) throw error;
      return parkRefused(change, task, error);
    });
    return "done";
  });
}

async function hasRoom(change: Change, task: Task): Promise<boolean> {
  const settings = await readSettings(change, task);
  const tree = await treeOf(change.tx, task);
  for (const allowanceId of new Set([tree.allowanceId, await applicableAllowance(change, task, tree)]))
    if (haltForSpend(settings, await readSpend(change, task, { ...tree, allowanceId }, settings)))
      return false;
  return true;
}

/**
 * A comment or a stop renews the allowance too, but must not restart a halted tree.
 * So the allowance that halted a task applies to it until a person has asked for more work in its tree.
 */
async function applicableAllowance({ tx }: Change, task: Task, tree: Tree): Promise<string> {
  const halt = await tx.allowanceUse.findFirst({
    where: { taskId: task.id, haltedAt: { not: null } },
    orderBy: { haltedAt: "desc" },
  });
  if (!halt?.haltedAt || task.spentBudget !== "limits.max_usd_without_human") return tree.allowanceId;
  const family = [tree.id, ...(await levelsBelow(tx, [tree.id])).flat()];
  const isWanted = await tx.turn.count({
    where: {
      taskId: { in: family },
      actor: "human",
      kind: { in: WORK_OR_PLAN },
      queuedAt: { gt: halt.haltedAt },
    },
  });
  return isWanted ? tree.allowanceId : halt.allowanceId;
}
