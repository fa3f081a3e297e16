import { LazyError, type Reason } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { assertMay, isParked } from "@lazy/core/tasks/statuses";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { z } from "zod";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { actOn, type Receipt } from "../../kernel/access/act";
import { audit } from "../../kernel/access/audit";
import { type By, SYSTEM } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Change, TurnEnded } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { topics } from "../../kernel/topics";
import { waitUntil } from "../../kernel/wait-until";
import { changeTask } from "../../lifecycle/change-task";
import { LIVE_PULL, retryReconcileNow } from "./enqueue-reconcile";
import { pushBlockers } from "./push-blockers";
import { submitBranch } from "./submit-branch";

export const submitTaskInput = taskInput.extend({
  override_secret: z
    .boolean()
    .optional()
    .describe("Push it although its commits hold a secret of the project."),
});

/**
 * With no forge, only pushes the branch. Otherwise returns once the pull request is open, or a first try has failed.
 * Lazy then keeps trying, unless the forge has refused.
 */
export async function submitTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof submitTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const hasForge = (await engine.db.forgeLink.count({ where: { projectId: scope.project.id } })) > 0;
  if (scope.project.origin === null && !isAdopted(scope.task))
    throw new LazyError(
      "wrong_status",
      `Lazy hosts ${input.project}, so it has no origin to submit to. Accept the task, or fetch its branch from Lazy.`,
    );
  if (input.override_secret && caller.actor !== "human")
    throw new LazyError("forbidden", "Only a person may push a secret. Have the agent take it out.");
  const blockers = await blockersAsLastSeen(engine, scope.task, input.override_secret);
  if (!hasForge) {
    assertSubmittable(scope.task, blockers);
    return submitBranch(engine, caller, scope, Boolean(input.override_secret));
  }
  const { task_id, pull } = await actOn(engine, caller, scope, async (change, task, by) => {
    assertSubmittable(task, blockers);
    await requestPull(change, task, by, { asDraft: false });
    if (input.override_secret) {
      const data = { clearedHead: scope.task.branch?.head };
      await change.tx.pullRequest.updateMany({ where: { taskId: task.id, ...LIVE_PULL }, data });
      await audit(change, scope, by, "gate.overridden", `${task.code}: the secret, to submit it.`);
    }
    await retryReconcileNow(change, { taskId: task.id });
    const pull = await change.tx.pullRequest.findFirst({ where: { taskId: task.id, ...LIVE_PULL } });
    return { pull: { id: pull?.id ?? "", asked: pull?.asked ?? 0 } };
  });
  const row = await waitUntil(engine, {
    topics: [topics.task(task_id)],
    ms: LIMITS.longestWaitMs,
    read: () => engine.db.pullRequest.findUniqueOrThrow({ where: { id: pull.id } }),
    isDone: ({ answered, retryAt }) => answered >= pull.asked || retryAt !== null,
  });
  if (row.state === "refused") throw new LazyError("forge_refused", row.problem ?? "The forge refused it.");
  return { task_id };
}

function assertSubmittable(task: Task, reasons: Reason[]): void {
  const { code } = task;
  assertMay("submit", task);
  if (task.parentId)
    throw new LazyError(
      "wrong_status",
      `${code} is a subtask, and lands in its parent. Accept it and submit the parent, or move it onto a branch.`,
    );
  if (branchOf(task).filesChanged === 0)
    throw new LazyError(
      "wrong_status",
      `${code} has no committed changes to submit. Send its agent feedback.`,
    );
  if (!reasons.length) return;
  const words = reasons.map(({ message }) => message).join(" ");
  throw new LazyError("not_acceptable", `${code} cannot be submitted. ${words}`, { reasons });
}

/** Uses the origin as last seen, so that a refusal comes at once. Each push checks again. */
async function blockersAsLastSeen(engine: Engine, task: Task, isCleared = false): Promise<Reason[]> {
  if (!task.branch || task.parentId) return [];
  const { base, head, target, originHead } = branchOf(task);
  const tip = (await resolveCommit(repoOf(engine, task.projectId), branchRef(target))) ?? base;
  const pull = await engine.db.pullRequest.findFirst({ where: { taskId: task.id, ...LIVE_PULL } });
  const cleared = isCleared ? head : (pull?.clearedHead ?? null);
  const { reasons, needsSquash } = await pushBlockers(engine, task, {
    commit: head,
    tip,
    copy: originHead,
    cleared,
  });
  return reasons.filter(({ code }) => code !== "secret" || !needsSquash);
}

async function requestPull(change: Change, task: Task, by: By, pull: { asDraft: boolean }): Promise<Task> {
  if (!task.pullState) {
    const { forge } = await change.tx.forgeLink.findUniqueOrThrow({ where: { projectId: task.projectId } });
    await change.tx.pullRequest.create({ data: { taskId: task.id, forge, ...pull, createdAt: change.now } });
  }
  return changeTask(change, task, { kind: "submitted", by }, { pullState: task.pullState ?? "opening" });
}

/** After a final, submits a task that `@lazy` on an issue asked for, or any task under `forge.auto_submit`. */
export async function submitIfWanted(
  change: Change,
  task: Task,
  { turn, settings }: TurnEnded,
): Promise<Task> {
  const isWanted = turn.ending === "final" && (task.wantsPull || settings.forge.auto_submit);
  if (!isWanted || task.parentId || task.pullState || !branchOf(task).filesChanged || !isParked(task.status))
    return task;
  if (!(await change.tx.forgeLink.count({ where: { projectId: task.projectId } }))) return task;
  return requestPull(change, task, SYSTEM, { asDraft: !task.wantsPull });
}
