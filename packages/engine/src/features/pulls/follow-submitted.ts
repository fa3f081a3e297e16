import { unlessExpected } from "@lazy/core/errors";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { FINISHED_STATUSES, isParked } from "@lazy/core/tasks/statuses";
import { branchOf, updateBranch } from "../../branches/branch-of";
import { findMerge } from "../../branches/find-merge";
import { looseWorkOf } from "../../branches/loose-work";
import type { OpenOrigin } from "../../branches/origin/origin";
import { refreshProject } from "../../branches/origin/refresh-project";
import { SYSTEM } from "../../kernel/access/by";
import type { Change, TaskChanged } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { JobResult } from "../../kernel/outbox";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { TASK_PARTS, type Task } from "../../kernel/task";
import { signalTask } from "../../kernel/topics";
import { closeAccept } from "../accept/end-accept";
import { dropMergedPart } from "../sync/drop-merged-part";
import { type BranchContext, withLockedTask } from "./pull-context";

/** Polls the origin for as long as a branch that was submitted with no pull request waits to be merged there. */
export async function followSubmitted(engine: Engine, projectId: string): Promise<JobResult> {
  const { db, env } = engine;
  // The tasks are read before the origin, so that a branch pushed in between does not look deleted.
  const tasks = await db.task.findMany({
    where: { projectId, branch: { submittedHead: { not: null } }, status: { notIn: FINISHED_STATUSES } },
    include: TASK_PARTS,
  });
  const seen = await db.project.findUnique({ where: { id: projectId } });
  if (!tasks.length || !seen) return "done";
  const waiting = tasks.filter(isWaiting);
  const fresh = waiting.length ? await refreshProject(engine, seen).catch(unlessExpected) : null;
  if (fresh) {
    const { project, origin } = fresh;
    const settings = settingsOf(engine, project);
    for (const task of waiting)
      await follow({ engine, project, settings, task }, origin).catch(unlessExpected);
  }
  return { retryInMs: env.forgePollMs };
}

function isWaiting({ status, resumeAt, parentId, pullState }: Task): boolean {
  return isParked(status) && !resumeAt && !parentId && !pullState;
}

async function follow(context: BranchContext, origin: OpenOrigin): Promise<void> {
  if (await completeIfMerged(context, origin)) return;
  const { name, adoptedName, originHead } = branchOf(context.task);
  if (adoptedName || !originHead || origin.branches.includes(name)) return;
  await withLockedTask(context, async (change, task) => {
    if (branchOf(task).originHead !== originHead) return;
    signalTask(change, await updateBranch(change, task, { originHead: null }));
  });
}

/** The commit that holds all of a submitted task's work. If only a part is merged, the task keeps the rest. */
export async function settleMerge(
  context: Omit<BranchContext, "settings">,
  origin: OpenOrigin,
): Promise<string | null> {
  const { engine, project } = context;
  const { target, submittedHead } = branchOf(context.task);
  const tip = submittedHead && (await origin.fetch(target));
  if (!tip) return null;
  context.task = await dropMergedPart(engine, project, origin, context.task);
  return findMerge(repoOf(engine, project.id), origin, context.task, tip);
}

/** Ends a submitted task as accepted, if a person has merged all of its work on the origin. */
export async function completeIfMerged(context: BranchContext, origin: OpenOrigin): Promise<boolean> {
  const { project } = context;
  const { head, target, originName } = branchOf(context.task);
  const commit = await settleMerge(context, origin);
  if (!commit) return false;
  return withLockedTask(context, async (change, task) => {
    const isSame = branchOf(task).head === head && task.target === target && !hasLooseWork(looseWorkOf(task));
    if (!isSame || !isWaiting(task)) return false;
    const made = { taskId: task.id, ...SYSTEM, createdAt: change.now };
    const text = `The branch ${originName} was merged into ${target} on the origin, as ${commit.slice(0, 7)}.`;
    await change.tx.journalEntry.create({ data: { ...made, text } });
    const accept = await change.tx.accept.create({ data: { ...made, target, head } });
    await change.enqueue("project.tidy", project.id);
    return closeAccept(change, task, accept, { state: "landed", commit });
  });
}

export async function followSubmittedOnChange(
  change: Change,
  task: Task,
  { kind }: TaskChanged,
): Promise<void> {
  if (!task.branch?.submittedHead || (kind !== "submitted" && kind !== "reopened")) return;
  // A poll that is under way may have found no task, and would then end.
  await change.tx.outbox.deleteMany({ where: { subjectId: task.projectId, job: "submitted.follow" } });
  await change.enqueue("submitted.follow", task.projectId);
}
