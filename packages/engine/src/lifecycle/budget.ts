import { isDeepStrictEqual } from "node:util";
import { type Spent, startOfDay } from "@lazy/core/turns/budgets";
import { TRIGGERS } from "@lazy/core/turns/causes";
import type { Budget, Prisma } from "@lazy/db/client";
import type { Change } from "../kernel/change";
import type { Task } from "../kernel/task";

export type BudgetEdits = Partial<Omit<Prisma.BudgetCreateManyInput, "taskId">>;

const UNUSED = { turnsWithoutHuman: 0, automaticTurns: {}, autoFixRounds: 0, fixRounds: 0 };

export function budgetOf({ budget }: { budget: Budget | null }): Omit<Budget, "taskId" | "allowanceId"> {
  return budget ?? UNUSED;
}

export function spentBy(task: Task): Spent {
  const { turnsWithoutHuman, automaticTurns } = budgetOf(task);
  return { withoutHuman: turnsWithoutHuman, automatic: automaticTurns as Spent["automatic"] };
}

/** Needs the task's lock. Writes nothing if the values are the same. */
export async function updateBudget({ tx }: Change, task: Task, edits: BudgetEdits): Promise<Task> {
  if (isDeepStrictEqual({ ...budgetOf(task), ...edits }, budgetOf(task))) return task;
  const taskId = task.id;
  const budget = await tx.budget.upsert({ where: { taskId }, create: { taskId, ...edits }, update: edits });
  return { ...task, budget };
}

/** What the project has used of its daily budget: Lazy's own turns, crashes aside, and the runs of schedules. */
export function countAutomaticToday({ tx, now }: Change, projectId: string): Promise<number> {
  return tx.turn.count({
    where: {
      task: { projectId },
      queuedAt: { gte: startOfDay(now) },
      OR: [
        { cause: { in: TRIGGERS.filter((trigger) => trigger !== "crash") } },
        { cause: "start", task: { scheduleId: { not: null } } },
      ],
    },
  });
}
