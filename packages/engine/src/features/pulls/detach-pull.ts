import { wordsOfProject } from "../../connections/forge-words";
import type { Change } from "../../kernel/change";
import { lockTask } from "../../kernel/locks";
import type { Task } from "../../kernel/task";
import { endPull } from "./end-pull";
import { LIVE_PULL } from "./enqueue-reconcile";

/**
 * Stops following a locked task's pull request if the last reconcile failed, so that lost access blocks
 * nothing. Returns the updated task. A later submit takes over the pull request if it is still open.
 */
export async function detachIfUnreachable(change: Change, task: Task): Promise<Task> {
  if (!task.pullState || task.status === "merging") return task;
  const where = { taskId: task.id, ...LIVE_PULL, failures: { gt: 0 } };
  if (!(await change.tx.pullRequest.count({ where }))) return task;
  const wasMerged = task.status === "complete" && task.pullState === "open";
  const { name, pull } = await wordsOfProject(change.tx, task.projectId);
  const left = `Lazy could not reach this ${pull}, and has left it as it was on ${name}.`;
  await endPull(change, task, wasMerged ? "merged" : "closed", wasMerged ? null : left);
  return lockTask(change, task.id);
}
