import { checkNotRun, targetKeepsMoving } from "@lazy/core/accept/origin-reasons";
import type { Reason } from "@lazy/core/errors";
import { isReusable, isSameMerge } from "@lazy/core/evidence/checks";
import type { Accept, Check } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import { lockTask } from "../../kernel/locks";
import type { Task } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { isStranded, type MergeToCheck, NO_WORKER, pinMerge, queueCheck } from "../../runs/queue-check";

const MOST_CHECKS = 5;

/**
 * Whether this merge has passed, going by the task's `latest` check. If not, it sees to it that a check runs.
 * A `Reason` means that none can. A failure is not for it to find: that is among the accept's blockers.
 */
export async function ensureCheck(
  engine: Engine,
  accept: Accept & { task: Task },
  merge: MergeToCheck,
  latest: Check | null,
): Promise<"passed" | "running" | "look again" | Reason> {
  const { db } = engine;
  const acceptId = accept.id;
  if (latest && isReusable(latest, merge, engine.now())) return "passed";
  if (latest && !latest.endedAt && isSameMerge(latest, merge)) {
    if (await isStranded(engine, accept.taskId)) return checkNotRun(NO_WORKER);
    // The end of a check wakes the accept that it names.
    const joined = await db.check.updateMany({ where: { id: latest.id, endedAt: null }, data: { acceptId } });
    return joined.count ? "running" : "look again";
  }
  await pinMerge(engine, accept.task, merge.commit);
  return transact(engine, async (change) => {
    const task = await lockTask(change, accept.taskId);
    const own = await change.tx.accept.findUnique({
      where: { id: acceptId, state: "landing" },
      select: { checks: { include: { run: { select: { failure: true } } }, orderBy: { serial: "asc" } } },
    });
    const last = own?.checks.at(-1);
    if (last?.endedAt && !last.result) return checkNotRun(last.run.failure ?? "The check did not run.");
    // A second copy of the job may have been first.
    if (!own || (last && last.id !== latest?.id)) return "look again";
    if (own.checks.length >= MOST_CHECKS) return targetKeepsMoving(accept.target);
    await queueCheck(change, task, { ...merge, cause: "accept", acceptId });
    return "running";
  });
}
