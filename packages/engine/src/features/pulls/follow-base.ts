import type { Pull } from "@lazy/core/forge/facts";
import { isParked } from "@lazy/core/tasks/statuses";
import { mergeBase } from "@lazy/git/commits";
import { branchOf } from "../../branches/branch-of";
import { measureBranch } from "../../branches/measure-branch";
import type { OpenOrigin } from "../../branches/origin/origin";
import { SYSTEM } from "../../kernel/access/by";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { changeTask } from "../../lifecycle/change-task";
import { type PullContext, withLockedTask } from "./pull-context";

/** Why an adopted task cannot land on `target`, or null. Fetching a task's branch as a target would move it. */
export async function whyNotTarget(
  { db }: Engine,
  projectId: string,
  target: string,
): Promise<string | null> {
  const owner = await db.task.findFirst({
    where: { projectId, branch: { name: target } },
    select: { code: true },
  });
  return (
    owner &&
    `It would land on ${target}, the branch of the task ${owner.code}. Give it another base, such as that task's target.`
  );
}

/**
 * The base of an adopted pull request is its author's to change, so the task's target and diff follow it.
 * Null once they agree, or else why they do not yet.
 */
export async function followBase(
  context: PullContext,
  origin: OpenOrigin,
  { target }: Pull,
): Promise<{ problem: string | null } | null> {
  const { engine, project, settings } = context;
  const seen = branchOf(context.task);
  const waiting = target === seen.target ? null : { problem: null };
  if (!isParked(context.task.status)) return waiting;
  const problem = await whyNotTarget(engine, project.id, target);
  if (problem) return { problem };
  const tip = await origin.fetch(target);
  const base = tip && (await mergeBase(repoOf(engine, project.id), tip, seen.head));
  if (!base || (!waiting && base === seen.base)) return waiting;

  const branch = await measureBranch(engine, project.id, { ...seen, base, formerBases: [] }, settings);
  return withLockedTask(context, async (change, task) => {
    if (!isParked(task.status) || branchOf(task).head !== seen.head) return { problem: null };
    await changeTask(
      change,
      task,
      { kind: waiting ? "reparented" : "synced", by: SYSTEM },
      { target, branch },
    );
    if (waiting) context.did.push(`Moved the task onto ${target}.`);
    return null;
  });
}
