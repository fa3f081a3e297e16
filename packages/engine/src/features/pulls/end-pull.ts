import type { PullState } from "@lazy/core/forge/views";
import { pullHeading, pullRef } from "@lazy/core/forge/words";
import { isFinished } from "@lazy/core/tasks/statuses";
import { FORGE_KINDS } from "@lazy/core/turns/inputs";
import { contains, treeOf } from "@lazy/git/commits";
import { resolveCommit } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { findLinkedMember } from "../../connections/identities";
import { unlessRefused } from "../../connections/open-forge";
import { type By, SYSTEM } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { moveChildrenUp } from "../../lifecycle/left-unfinished";
import { haltTask } from "../../lifecycle/stop-turn";
import { latestCheck, linkToAccept } from "../../runs/read-checks";
import { closeAccept } from "../accept/end-accept";
import { LIVE_PULL } from "./enqueue-reconcile";
import { endDeliveries } from "./pending-deliveries";
import { publishStatus, setGate } from "./publish-status";
import { type OpenPullContext, withLockedTask } from "./pull-context";
import { unacceptedCommits } from "./read-claims";

/** From here on, nothing on the forge wakes the locked task. Unread comments stay as notes. */
export async function endPull(
  change: Change,
  task: Task,
  state: Exclude<PullState, "opening" | "open">,
  problem: string | null = null,
): Promise<void> {
  const { tx } = change;
  const taskId = task.id;
  await tx.pullRequest.updateMany({ where: { taskId, ...LIVE_PULL }, data: { state, problem } });
  await endDeliveries(change, task.projectId, taskId);
  await tx.checkLog.deleteMany({ where: { pull: { taskId } } });
  await tx.turnInput.deleteMany({ where: { taskId, kind: "failed_check", handedInTurn: null } });
  await tx.turnInput.updateMany({
    where: { taskId, kind: { in: [...FORGE_KINDS] } },
    data: { wakes: false },
  });
  await changeTask(change, task, { kind: `pull_${state}`, by: SYSTEM }, { pullState: null });
}

/** Follows a merge or a close on the forge. */
export async function finishPull(context: OpenPullContext): Promise<void> {
  const { forge, pull } = context;
  const state = pull.merged ? "merged" : "closed";
  if (!isFinished(context.task.status)) await (pull.merged ? complete : abandon)(context);
  // The task is not finished yet. The end of its turn enqueues another reconcile.
  if (!isFinished(context.task.status)) return;
  await publishStatus(context, await forge.listComments(pull.number));
  await forge.retireGate?.(pull.number).catch(unlessRefused);
  await withLockedTask(context, (change, task) => endPull(change, task, state));
}

/** The pull request of a person's branch outlives its task. Lazy's last verdict on it must not. */
export async function releasePull(context: OpenPullContext): Promise<void> {
  const { pull } = context.forge;
  const { head } = context.pull;
  // A pending status that is retired holds nothing, and work that nobody accepted must stay held.
  const mustFail =
    context.forge.retireGate && unacceptedCommits(branchOf(context.task), [context.row]).includes(head);
  const description = `Lazy no longer follows this ${pull}.`;
  await setGate(context, head, { state: mustFail ? "failed" : "pending", description }).catch(unlessRefused);
  await context.forge.retireGate?.(context.pull.number).catch(unlessRefused);
  context.did.push(`Left the ${pull} open.`);
  await withLockedTask(context, (change, task) => endPull(change, task, "released"));
}

const nameOf = ({ forge, pull }: OpenPullContext): string =>
  `${pullHeading(forge)} ${pullRef(forge, pull.number)}`;

async function abandon(context: OpenPullContext): Promise<void> {
  const reason = `${nameOf(context)} was closed on ${context.forge.name}.`;
  await withLockedTask(context, async (change, task) => {
    if (task.closeReason !== null || task.status === "merging" || isFinished(task.status)) return;
    await moveChildrenUp(change, task, SYSTEM);
    await haltTask(change, task, { type: "closed", reason, rejected: false }, SYSTEM);
    context.did.push("Closed the task.");
  });
}

/**
 * The last of the task's commits that the merge included.
 * A push still succeeds after a merge, so `pushedHead` may be later.
 */
async function mergedPart({ engine, project, task, pull, row }: OpenPullContext): Promise<string> {
  const repo = repoOf(engine, project.id);
  const { base, head, adoptedTip } = branchOf(task);
  const merged = await resolveCommit(repo, pull.head);
  // A commit that Lazy does not have is a person's, on top of what Lazy pushed.
  if (!merged) return row.pushedHead ?? base;
  if (await contains(repo, merged, head)) return head;
  const pushed = row.pushedHead ?? base;
  // What a person force-pushed away from their own branch before the merge is not work that missed it.
  const isRewritten =
    adoptedTip && !((await contains(repo, merged, adoptedTip)) && (await contains(repo, pushed, merged)));
  return isRewritten || (await contains(repo, merged, pushed)) ? pushed : merged;
}

/** The forge's button runs no check, but the task's latest may have seen the files that it landed. */
async function checkOfMerge({
  engine,
  project,
  task,
  pull,
}: OpenPullContext): Promise<{ id: string } | null> {
  const repo = repoOf(engine, project.id);
  const check = await latestCheck(engine.db, task.id);
  const merge = check?.result && (await resolveCommit(repo, pull.merged?.commit ?? pull.head));
  return merge && (await treeOf(repo, merge)) === check.tree ? check : null;
}

async function complete(context: OpenPullContext): Promise<void> {
  const { engine, forge, project, pull } = context;
  const merger = pull.merged?.by;
  const member = merger && (await findLinkedMember(context, merger));
  const by: By = merger
    ? { actor: "human", userId: member?.id ?? null, author: `${merger.login} on ${forge.name}` }
    : SYSTEM;
  await refreshIfReachable(engine, project, [pull.target]);
  const seen = branchOf(context.task).head;
  const landed = await mergedPart(context);
  const isWhole = await contains(repoOf(engine, project.id), landed, seen);
  const check = await checkOfMerge(context);

  await withLockedTask(context, async (change, task) => {
    if (task.status === "working") {
      if (!task.stoppedBy) await haltTask(change, task, { type: "stopped" }, SYSTEM);
      return;
    }
    if (branchOf(task).head !== seen || task.status === "merging" || isFinished(task.status)) return;
    const taskId = task.id;
    const accept = await change.tx.accept.create({
      data: {
        taskId,
        ...by,

        target: pull.target,
        head: landed,
        createdAt: change.now,
      },
    });
    if (check) await linkToAccept(change.tx, check, accept.id);
    await closeAccept(change, task, accept, { state: "landed", commit: pull.merged?.commit ?? pull.head });
    await change.enqueue("project.tidy", project.id);
    context.did.push("Completed the task.");
    if (isWhole) return;
    const text = `${nameOf(context)} was merged without the commits after ${landed.slice(0, 7)}. Reopen the task to land those.`;
    await change.tx.journalEntry.create({ data: { taskId, ...SYSTEM, text, createdAt: change.now } });
  });
}
