import { isSameWork } from "@lazy/core/evidence/checks";
import { joinSections } from "@lazy/core/prompts/briefing";
import { approvedPlanBlock } from "@lazy/core/prompts/plan-prompts";
import { reviewPrompt } from "@lazy/core/prompts/review-prompts";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Turn } from "@lazy/db/client";
import { branchOf } from "../../branches/branch-of";
import { storedFlags } from "../../branches/task-flags";
import type { Change } from "../../kernel/change";
import type { Task } from "../../kernel/task";
import { NOTES } from "../../lifecycle/inputs";
import { approvedPlan } from "../../lifecycle/planning";
import { openReview, reviewsOf } from "../../lifecycle/reviews";
import { checkView, latestCheck } from "../read-checks";
import type { Written } from "./write-opening";

const FEEDBACK_RECALLED = 10;
const NOTES_RECALLED = 30;

/** The reviewer gets what was asked, what was claimed and what Lazy saw, and none of the author's conversation. */
export async function writeReview(change: Change, task: Task, turn: Turn): Promise<Written> {
  await openReview(change, task, turn.sequence, "separate");
  const work = await change.tx.turn.findMany({
    where: { taskId: task.id, kind: { in: WORK_OR_PLAN } },
    select: { words: true, report: true },
    orderBy: { sequence: "asc" },
  });
  const last = (await reviewsOf(change.tx, task.id)).findLast(
    (review) => review.kind === "separate" && review.turn < turn.sequence,
  );
  const notes = await change.tx.turnInput.findMany({
    where: { taskId: task.id, ...NOTES },
    select: { author: true, text: true },
    orderBy: { serial: "asc" },
    take: -NOTES_RECALLED,
  });
  const plan = await approvedPlan(change.tx, task.id);
  const check = await latestCheck(change.tx, task.id);
  const prompt = reviewPrompt({
    goal: task.goal,
    prompt: joinSections([task.prompt, approvedPlanBlock(plan)]).trimEnd(),
    base: branchOf(task).base,
    feedback: work.flatMap(({ words }) => words ?? []).slice(-FEEDBACK_RECALLED),
    report: work.findLast(({ report }) => report)?.report ?? null,
    notes,
    check: check && checkView(check, isSameWork(check, branchOf(task)) ? null : "commits"),
    flags: storedFlags(task.branch),
    earlier: last?.findings ?? [],
  });
  return { prompt, inputs: [], fresh: true };
}
