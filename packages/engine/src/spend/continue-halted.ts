import { isLazyError, LazyError } from "@lazy/core/errors";
import { isParked } from "@lazy/core/tasks/statuses";
import { isSpendLimit } from "@lazy/core/turns/budgets";
import { haltForSpend } from "@lazy/core/turns/spend-limits";
import { SYSTEM } from "../access/by";
import { whoCanSteer } from "../access/scope";
import type { Engine } from "../engine";
import type { JobResult } from "../jobs/run-job";
import { readSettings } from "../settings/settings-of";
import { lockProject, lockTask } from "../tasks/change-task";
import { type Change, transact } from "../transact";
import { beginTurn } from "../turns/begin-turn";
import { parkRefused } from "../turns/wake-task";
import { spentAround } from "./check-spend";

/** Room can come with midnight, a new `lazy.toml` or the operator's ceilings, and none of them says so. */
const LOOK_AGAIN = { retryInMs: 60_000 };

export async function watchForRoom(change: Change, taskId: string): Promise<void> {
  await change.tx.outbox.deleteMany({ where: { job: "task.continue", subjectId: taskId } });
  await change.owe("task.continue", taskId);
}

/** Takes up a turn that a spend limit halted, once there is room. It stays its owner's, and charges no budget. */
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
    const spent = { ...(await spentAround(change, task)), unpricedModels: [] };
    if (!isParked(task.status) || haltForSpend(await readSettings(change, task), spent)) return LOOK_AGAIN;
    const halted = await change.tx.turn.findFirstOrThrow({
      where: { taskId, kind: { in: ["work", "review"] } },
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
