import type { Branch, Prisma } from "@lazy/db/client";
import type { Change } from "../kernel/change";
import type { Task } from "../kernel/task";

/** A task's own work is what `head` has and `base` lacks. */
export type Range = { base: string; formerBases: string[]; head: string };

/** `originName` names the origin's copy: a person's branch if the task has adopted one, and otherwise `name`. */
export type TaskBranch = Branch & { target: string; originName: string };

/** The branch of a task that has been started. Throws for any other. */
export function branchOf({ code, branch, target }: Task): TaskBranch {
  if (!branch || !target) throw new Error(`${code} has no branch yet`);
  return { ...branch, target, originName: branch.adoptedName ?? branch.name };
}

export type BranchEdits = Omit<Prisma.BranchUncheckedUpdateInput, "taskId" | "projectId" | "name">;

/** Needs the task's lock. Returns the updated task. */
export async function updateBranch({ tx }: Change, task: Task, data: BranchEdits): Promise<Task> {
  return { ...task, branch: await tx.branch.update({ where: { taskId: task.id }, data }) };
}

const FORMER_BASES = 200;

export function rebased({ base, formerBases }: Range, to: string): Omit<Range, "head"> {
  return { base: to, formerBases: to === base ? formerBases : [...formerBases, base].slice(-FORMER_BASES) };
}
