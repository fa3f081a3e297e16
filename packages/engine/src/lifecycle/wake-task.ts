import { isLazyError, type LazyError } from "@lazy/core/errors";
import { restFactsOf } from "@lazy/core/tasks/transition";
import { dueCause } from "@lazy/core/turns/come-to-rest";
import { SYSTEM } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { lockProject, lockTask } from "../kernel/locks";
import type { JobResult } from "../kernel/outbox";
import { readSettings } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { transact } from "../kernel/transact";
import { beginTurn, type NewTurn } from "./begin-turn";
import { transitionTask } from "./change-task";
import { UNREAD } from "./inputs";
import { wakeFacts } from "./rest-task";
import { addNotice } from "./transcript";

/** Resumes a task that was cut off, or wakes one for its notes, unless someone has dealt with it since. */
export async function wakeTask(engine: Engine, taskId: string): Promise<JobResult> {
  const found = await engine.db.task.findUnique({ where: { id: taskId }, select: { projectId: true } });
  if (!found) return "done";
  return transact(engine, async (change) => {
    await lockProject(change, found.projectId);
    const task = await lockTask(change, taskId);
    if (!task.resumeAt) return "done";
    if (task.resumeAt > change.now) return { retryInMs: task.resumeAt.getTime() - change.now.getTime() };
    const wake = await wakeFacts(change, task, await readSettings(change, task));
    const cause = dueCause(restFactsOf(task, wake), wake.settings);
    if (!cause) {
      await transitionTask(change, task, { type: "rested", wake }, { kind: "parked", by: SYSTEM });
      return "done";
    }
    try {
      const starter = cause === "unblock" ? await requester(change, task) : { by: SYSTEM, owner: null };
      await beginTurn(change, task, { cause, ...starter, plan: task.isPlanning });
    } catch (error) {
      // The settings have changed while the task waited. A refusal comes before any write.
      if (!isLazyError(error)) throw error;
      await parkRefused(change, task, error);
    }
    return "done";
  });
}

/** Parks a task whose automatic turn was refused, and says why. */
export async function parkRefused(change: Change, task: Task, refusal: LazyError): Promise<void> {
  const taskId = task.id;
  const sequence = await change.tx.turn.count({ where: { taskId } });
  await addNotice(change, { taskId, sequence }, `Lazy cannot resume the task. ${refusal.message}`, "warning");
  const budget = refusal.details.budget ?? null;
  await transitionTask(change, task, { type: "wake_refused", budget }, { kind: "parked", by: SYSTEM });
}

/** The member who last addressed Lazy on the pull request. The turn is theirs. */
async function requester({ tx }: Change, task: Task): Promise<Pick<NewTurn, "by" | "owner">> {
  const { userId, author } = await tx.turnInput.findFirstOrThrow({
    where: { taskId: task.id, ...UNREAD, kind: "forge_request", wakes: true, dueInTurn: null },
    orderBy: { serial: "desc" },
  });
  const { name, email } = await tx.user.findUniqueOrThrow({ where: { id: userId ?? task.ownerId } });
  return { by: { actor: "human", userId, author }, owner: { userId, name, email } };
}
