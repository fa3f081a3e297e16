import { isLazyError } from "@lazy/core/errors";
import { SYSTEM } from "../access/by";
import type { Engine } from "../engine";
import type { JobResult } from "../jobs/run-job";
import { readSettings } from "../settings/settings-of";
import { changeTask, lockProject, lockTask } from "../tasks/change-task";
import { transact } from "../transact";
import { beginTurn } from "./begin-turn";
import { restTask } from "./rest-task";
import { addNotice } from "./transcript";

/** Resumes a task that was cut off, or wakes a cluster for a new child, unless someone has dealt with it since. */
export async function wakeTask(engine: Engine, taskId: string): Promise<JobResult> {
  const found = await engine.db.task.findUnique({ where: { id: taskId }, select: { projectId: true } });
  if (!found) return "done";
  return transact(engine, async (change) => {
    await lockProject(change, found.projectId);
    const task = await lockTask(change, taskId);
    if (!task.resumeAt) return "done";
    if (task.resumeAt > change.now) return { retryInMs: task.resumeAt.getTime() - change.now.getTime() };
    const settings = await readSettings(change, task);
    if (task.cutOff && !settings.daemon.auto_resume) {
      await restTask(change, task, settings, { kind: "parked", by: SYSTEM });
      return "done";
    }
    try {
      await beginTurn(change, task, {
        cause: task.cutOff ? "crash" : "child_added",
        by: SYSTEM,
        owner: null,
      });
    } catch (error) {
      // The settings have changed while it waited. A refusal comes before any write.
      if (!isLazyError(error)) throw error;
      const sequence = await change.tx.turn.count({ where: { taskId } });
      await addNotice(
        change,
        { taskId, sequence },
        `Lazy cannot resume the task. ${error.message}`,
        "warning",
      );
      const parked = {
        status: "blocked",
        cutOff: false,
        resumeAt: null,
        spentBudget: error.details.budget,
      } as const;
      await changeTask(change, task, { kind: "parked", by: SYSTEM }, parked);
    }
    return "done";
  });
}
