import type { Transaction } from "@lazy/db/client";
import type { Task } from "../kernel/task";

export type LandedChild = {
  accept: string;
  commit: string;
  at: Date;
  child: { id: string; code: string; goal: string };
};

/** The accepts of subtasks whose work is in a task's diff, oldest first. A child that was reopened can have several. */
export async function landedChildren(db: Transaction, task: Task): Promise<LandedChild[]> {
  if (!task.branch) return [];
  const accepts = await db.accept.findMany({
    where: { state: "landed", target: task.branch.name, task: { parentId: task.id } },
    select: {
      id: true,
      commit: true,
      createdAt: true,
      task: { select: { id: true, code: true, goal: true } },
    },
    orderBy: [{ createdAt: "asc" }, { serial: "asc" }],
  });
  if (accepts.length === 0) return [];
  // What landed before the task was last accepted and reopened is no longer in its diff.
  const earlier = await db.accept.findFirst({
    where: { taskId: task.id, state: "landed" },
    orderBy: { createdAt: "desc" },
    skip: task.status === "complete" ? 1 : 0,
  });
  return accepts.flatMap(({ id, commit, createdAt, task: child }) =>
    commit && (!earlier || createdAt > earlier.createdAt) ? { accept: id, commit, at: createdAt, child } : [],
  );
}
