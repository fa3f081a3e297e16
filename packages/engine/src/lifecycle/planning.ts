import { isCluster } from "@lazy/core/clusters/children";
import { approvalPrompt } from "@lazy/core/prompts/plan-prompts";
import type { Actor, TaskStatus } from "@lazy/core/tasks/views";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import { gavePlan, isPlanReady, type PlanEdits, type PlanFacts } from "@lazy/core/turns/planning";
import type { Transaction } from "@lazy/db/client";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import type { Task } from "../kernel/task";
import { addToHistory } from "./change-task";
import { addInput } from "./inputs";

const PEOPLE = ["human", "builder"] satisfies Actor[];

export async function planFacts(db: Transaction, { id, code, isPlanning }: Task): Promise<PlanFacts> {
  const latest = isPlanning
    ? await db.turn.findFirst({
        where: { taskId: id, kind: { in: WORK_OR_PLAN } },
        select: { sequence: true, kind: true, ending: true },
        orderBy: { sequence: "desc" },
      })
    : null;
  return { code, isPlanning, readyTurn: latest && isPlanReady(latest) ? latest.sequence : null };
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

export async function approvedPlan(db: Transaction, taskId: string): Promise<string | null> {
  const isApproved = await db.taskEvent.count({ where: { taskId, kind: "plan_approved" } });
  return isApproved ? latestPlan(db, taskId) : null;
}

export async function planEdits(db: Transaction, taskId: string): Promise<PlanEdits> {
  const first = await db.turn.findUniqueOrThrow({
    where: { taskId_sequence: { taskId, sequence: 1 } },
    select: { queuedAt: true },
  });
  const touched = async (status: TaskStatus, kinds: string[]) => {
    const entry = { kind: { in: kinds }, actor: { in: PEOPLE }, at: { gt: first.queuedAt } };
    const children = await db.task.findMany({
      where: { parentId: taskId, status, history: { some: entry } },
      select: { code: true },
      orderBy: { createdAt: "asc" },
    });
    return children.map(({ code }) => code);
  };
  return {
    written: await touched("backlog", ["created", "edited", "reparented", "reopened"]),
    closed: await touched("abandoned", ["closed"]),
  };
}

/** Tells the agent that the work may begin, and counts a plan's children as approved. Needs the project's lock. */
export async function recordApproval(change: Change, task: Task, by: By, hasPlan: boolean): Promise<void> {
  const { tx, now } = change;
  const edits = await planEdits(tx, task.id);
  const text = approvalPrompt({ author: by.author, hasPlan, isDriver: isCluster(task), edits });
  await addInput(change, by, { taskId: task.id, kind: "approval", text });
  await addToHistory(change, task, { kind: hasPlan ? "plan_approved" : "plan_skipped", by });
  if (!hasPlan) return;
  const children = await tx.task.findMany({
    where: { parentId: task.id, status: "backlog" },
    select: { id: true, status: true },
  });
  await tx.taskEvent.createMany({
    data: children.map(({ id: taskId, status }) => ({ taskId, kind: "planned", ...by, status, at: now })),
  });
}
