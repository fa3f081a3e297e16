import { isLazyError } from "@lazy/core/errors";
import { turnAfter } from "@lazy/core/review/gate";
import { isCompleted } from "@lazy/core/turns/next-step";
import { branchOf } from "../../branches/branch-of";
import { SYSTEM } from "../../kernel/access/by";
import type { Change, TurnEnded } from "../../kernel/change";
import type { Task } from "../../kernel/task";
import { beginTurn } from "../../lifecycle/begin-turn";
import { budgetOf } from "../../lifecycle/budget";
import { addInput, UNREAD } from "../../lifecycle/inputs";
import { reviewSettingsOf } from "../../lifecycle/review-settings";
import { reviewsOf } from "../../lifecycle/reviews";
import { addNotice } from "../../lifecycle/transcript";

/**
 * A separate reviewer's verdict counts only if its turn completed. A self-review also covers its revision.
 */
export async function closeReview(change: Change, task: Task, ended: TurnEnded): Promise<void> {
  const { tx } = change;
  const { taskId, sequence: turn, ending } = ended.turn;
  const where = { taskId_turn: { taskId, turn } };
  const review = await tx.review.findUnique({ where });
  if (!review || review.completed) return;
  const completed = review.verdict !== null && (review.kind === "self" || isCompleted(ending));
  const head = review.kind === "self" && isCompleted(ending) ? branchOf(task).head : review.head;
  await tx.review.update({ where, data: { completed, head } });
  if (review.kind === "self") return;
  // The author is told only what the latest separate review found.
  await tx.turnInput.deleteMany({ where: { taskId, kind: "findings", ...UNREAD } });
  if ((review.findings as unknown[]).length)
    await addInput(change, SYSTEM, { taskId, kind: "findings", fromTurn: turn });
}

/**
 * Runs in the transaction that ends a turn, so that the task never appears settled before its review has run.
 */
export async function followWithReview(
  change: Change,
  task: Task,
  { turn, settings }: TurnEnded,
): Promise<void> {
  if (!isCompleted(turn.ending) || task.resumeAt || task.status === "abandoned") return;
  const { mode, auto_fix } = await reviewSettingsOf(change.tx, task, settings);
  const cause = turnAfter({
    mode: mode.value,
    auto_fix: auto_fix.value,
    fixRounds: budgetOf(task).autoFixRounds,
    turn,
    isFinal: task.isFinal,
    hasChanges: branchOf(task).filesChanged > 0,
    head: branchOf(task).head,
    review: (await reviewsOf(change.tx, task.id)).findLast(({ kind }) => kind === "separate"),
  });
  if (!cause) return;
  await beginTurn(change, task, { cause, by: SYSTEM, owner: null }).catch((error: unknown) => {
    if (!isLazyError(error)) throw error;
    return addNotice(change, turn, `Lazy cannot go on with the review. ${error.message}`, "warning");
  });
}
