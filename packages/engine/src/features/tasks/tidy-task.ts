import { formatLease, runRefPrefix } from "@lazy/core/runner/lease-refs";
import { isFinished } from "@lazy/core/tasks/statuses";
import { deleteRefs, listRefs, readRefs } from "@lazy/git/refs";
import { listSaves } from "@lazy/git/saves";
import { releaseClaims } from "../../branches/lfs/claims";
import { enqueuePrune } from "../../branches/prune-saves";
import { publishBranch, taskRef } from "../../branches/task-refs";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { sweepAttached } from "../../kernel/files/sweep-attached";
import { sweepConversation } from "../../kernel/files/sweep-conversation";
import type { JobResult } from "../../kernel/outbox";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";

const DURING_A_BACKUP = { retryInMs: 30_000 };

/**
 * Cleans up after a turn.
 * An attempt that its runner did not close keeps its refs, which may have a push that was never saved.
 */
export async function tidyTask(engine: Engine, taskId: string): Promise<JobResult> {
  const task = await engine.db.task.findUnique({
    where: { id: taskId },
    select: {
      id: true,
      projectId: true,
      status: true,
      branch: { select: { looseCommit: true } },
      runs: { select: { id: true, state: true, attempt: true, closedAttempts: true } },
    },
  });
  if (!task) return "done";
  await publishBranch(engine, task);
  const repo = repoOf(engine, task.projectId);
  const closed = task.runs.flatMap(({ id, closedAttempts }) =>
    closedAttempts.map((attempt) => ({ run_id: id, attempt })),
  );
  const prefixes = closed.map(({ run_id, attempt }) => `${runRefPrefix(run_id)}${attempt}/`);
  if (isFinished(task.status)) prefixes.push(taskRef(task.id, "passing", ""));
  if (prefixes.length) await deleteRefs(repo, await listRefs(repo, prefixes));
  await releaseClaims(repo, closed.map(formatLease));

  // If a lost attempt's last push was saved, drop its ref, or that would keep the save after the next one.
  const lost = task.runs.filter((run) => run.state === "ended" && run.closedAttempts.length < run.attempt);
  const saved = task.branch?.looseCommit;
  if (saved && lost.length) {
    const pushed = await readRefs(
      repo,
      lost.map(({ id }) => runRefPrefix(id)),
    );
    await deleteRefs(
      repo,
      [...pushed.keys()].filter((ref) => pushed.get(ref) === saved),
    );
  }

  // Each save removes the one before it, but no save follows a sync turn's unfinished merge.
  // The refs are listed before the row is read, so that no later turn's ref is among them.
  const loose = await listRefs(repo, [taskRef(task.id, "loose", "")]);
  const where = { id: taskId, branch: { looseCommit: null }, status: { not: "working" as const } };
  if (loose.length && (await engine.db.task.count({ where }))) await deleteRefs(repo, loose);
  if ((await listSaves(repo)).length) await enqueuePrune(engine, task.projectId);
  const swept = [await sweepConversation(engine, taskId), await sweepAttached(engine, task)];
  return swept.every(Boolean) ? "done" : DURING_A_BACKUP;
}

export function enqueueTidy(change: Change, task: Task): Promise<void> {
  return change.enqueue("task.tidy", task.id);
}
