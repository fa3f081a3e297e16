import { isCluster } from "@lazy/core/clusters/children";
import { approvalPrompt } from "@lazy/core/prompts/plan-prompts";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import { gavePlan, type PlanFacts } from "@lazy/core/turns/planning";
import type { Transaction } from "@lazy/db/client";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import type { Task } from "../kernel/task";
import { addToHistory } from "./change-task";
import { addInput } from "./inputs";

export async function planFacts(db: Transaction, { id, code, isPlanning }: Task): Promise<PlanFacts> {
  const latest = isPlanning
    ? await db.turn.findFirst({
        where: { taskId: id, kind: { in: WORK_OR_PLAN } },
        select: { sequence: true, kind: true, ending: true },
        orderBy: { sequence: "desc" },
      })
    : null;
  return { code, isPlanning, readyTurn: latest && gavePlan(latest) ? latest.sequence : null };
}

/** The text of the latest plan that a turn finished. */
export async function latestPlan(db: Transaction, taskId: string): Promise<string | null> {
  const turns = await db.turn.findMany({
    where: { taskId, kind: "plan" },
    select: { kind: true, ending: true, report: true },
    orderBy: { sequence: "asc" },
  });
  return turns.findLast(gavePlan)?.report ?? null;
}

/** Tells the agent what was approved, and counts each child of the plan as approved. Needs the project's lock. */
export async function recordApproval(change: Change, task: Task, by: By): Promise<void> {
  const { tx, now } = change;
  const children = await tx.task.findMany({
    where: { parentId: task.id },
    select: {
      id: true,
      code: true,
      status: true,
      history: { where: { actor: { in: ["human", "builder"] } }, select: { kind: true } },
    },
    orderBy: { createdAt: "asc" },
  });
  const touched = (kind: string, status: string) =>
    children
      .filter((child) => child.status === status && child.history.some((entry) => entry.kind === kind))
      .map(({ code }) => code);
  const edits = { edited: touched("edited", "backlog"), closed: touched("closed", "abandoned") };
  const text = approvalPrompt(by.author, isCluster(task), edits);
  await addInput(change, by, { taskId: task.id, kind: "approval", text });
  await addToHistory(change, task, { kind: "plan_approved", by });
  await tx.taskEvent.createMany({
    data: children
      .filter(({ status }) => status === "backlog")
      .map(({ id: taskId, status }) => ({ taskId, kind: "planned", ...by, status, at: now })),
  });
}
