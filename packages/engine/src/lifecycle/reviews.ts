import type { Finding, Verdict } from "@lazy/core/review/verdict";
import type { ReviewView } from "@lazy/core/tasks/views";
import type { Review, Transaction } from "@lazy/db/client";
import { branchOf } from "../branches/branch-of";
import type { Change } from "../kernel/change";
import type { Task } from "../kernel/task";

export function verdictOf({
  completed,
  verdict,
}: Pick<Review, "completed" | "verdict">): ReviewView["verdict"] {
  return completed === false ? "failed" : (verdict as Verdict | null);
}

export function reviewView(review: Review): ReviewView {
  const { turn, kind, head, security, dataIntegrity: data_integrity } = review;
  return {
    turn,
    kind,
    head,
    verdict: verdictOf(review),
    findings: review.findings as Finding[],
    security,
    data_integrity,
    outdated: review.isOutdated,
  };
}

/** The reviews since the task was last accepted, oldest first. */
export async function reviewsOf(db: Transaction, taskId: string): Promise<ReviewView[]> {
  return (await db.review.findMany({ where: { taskId, landed: false }, orderBy: { turn: "asc" } })).map(
    reviewView,
  );
}

/** Resets any earlier review of the turn, because a turn that resumes on another runner reviews again. */
export async function openReview(
  { tx }: Change,
  task: Task,
  turn: number,
  kind: "self" | "separate",
): Promise<void> {
  await tx.review.deleteMany({ where: { taskId: task.id, turn } });
  await tx.review.create({ data: { taskId: task.id, turn, kind, head: branchOf(task).head } });
}

/** Fixes what a turn's self-review has covered, if it had one: the work up to now, its revision included. */
export async function closeSelfReview({ tx }: Change, task: Task, turn: number): Promise<void> {
  const where = { taskId: task.id, turn, kind: "self", completed: null, verdict: { not: null } } as const;
  await tx.review.updateMany({ where, data: { completed: true, head: branchOf(task).head } });
}
