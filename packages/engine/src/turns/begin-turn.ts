import {
  type Cause,
  charge,
  haltOutlasting,
  isTrigger,
  kindOf,
  type Spent,
  startOfDay,
  TRIGGERS,
} from "@lazy/core/turns/budgets";
import { assertMayBegin } from "@lazy/core/turns/may-begin";
import { carriesNote } from "@lazy/core/turns/notes";
import type { Task } from "@lazy/db/client";
import type { By } from "../access/by";
import type { Owner } from "../access/caller";
import { chargeAsChild } from "../clusters/as-child";
import { openReview } from "../review/self-review";
import { settingsOf } from "../settings/settings-of";
import { agentAfter, type ChoiceChange } from "../tasks/agent-choice";
import { branchOf } from "../tasks/branch-of";
import { changeTask } from "../tasks/change-task";
import type { Change } from "../transact";

export type NewTurn = {
  cause: Cause;
  by: By;
  /** Null is the project's system identity. */
  owner: Owner | null;
  choice?: ChoiceChange;
  /** The feedback, or the question. */
  words?: string;
};

export function spentBy(task: Task): Spent {
  return { withoutHuman: task.turnsWithoutHuman, automatic: task.automaticTurns as Spent["automatic"] };
}

/** Every turn begins here: budgets are checked and charged, and a runner is rung. Needs the task's lock, and for a trigger the project's. */
export async function beginTurn(change: Change, task: Task, wanted: NewTurn): Promise<{ turn: number }> {
  const { tx, now } = change;
  const { cause, by } = wanted;
  const taskId = task.id;
  const project = await tx.project.findUniqueOrThrow({ where: { id: task.projectId } });
  const settings = settingsOf(change, project);
  const starter = { actor: by.actor, cause };
  const automaticToday = isTrigger(cause) ? await countAutomaticToday(change, project.id) : 0;
  assertMayBegin({ ...task, spent: spentBy(task), automaticToday }, starter, settings);

  const kind = kindOf(cause);
  const asChild = await chargeAsChild(change, task, starter, settings);

  const { choice, profile } = agentAfter(settings, task, wanted.choice);
  const { name: agent, description: _, ...fixed } = profile;
  if (kind === "review") fixed.effort = settings.review.review_effort;
  const owner = wanted.owner ?? { userId: null, ...settings.identity };
  const sequence = (await tx.turn.count({ where: { taskId } })) + 1;
  const turn = await tx.turn.create({
    data: {
      taskId,
      sequence,
      kind,
      words: wanted.words,
      ...starter,
      startedBy: by.author,
      ownerId: owner.userId,
      ownerName: owner.name,
      ownerEmail: owner.email,
      agent,
      ...fixed,
      headBefore: branchOf(task).head,
      baseBefore: task.base,
      queuedAt: now,
    },
    select: { id: true },
  });
  if (kind === "review") await openReview(change, task, sequence, "separate");
  const pending = await tx.note.findMany({ where: { taskId, deliveredInTurn: null }, omit: { text: true } });
  const carried = pending.filter((note) => carriesNote(cause, note)).map(({ id }) => id);
  if (carried.length)
    await tx.note.updateMany({ where: { id: { in: carried } }, data: { dueInTurn: sequence } });

  const run = await tx.run.create({
    data: { teamId: project.teamId, taskId, turnId: turn.id, createdAt: now },
    select: { id: true },
  });
  await change.owe("run.ring", run.id);
  const spent = charge(spentBy(task), starter);
  await changeTask(
    change,
    task,
    { kind: "turn_queued", by },
    {
      ...choice,
      agent,
      status: "working",
      resumeAt: null,
      spentBudget: haltOutlasting(kind, task.spentBudget),
      turnsWithoutHuman: spent.withoutHuman,
      automaticTurns: spent.automatic,
      ...asChild,
      ...(kind === "work" && by.actor !== "system" && { autoFixRounds: 0 }),
      ...(cause === "auto_fix" && { autoFixRounds: { increment: 1 } }),
    },
  );
  return { turn: sequence };
}

function countAutomaticToday({ tx, now }: Change, projectId: string): Promise<number> {
  return tx.turn.count({
    where: {
      task: { projectId },
      cause: { in: TRIGGERS.filter((trigger) => trigger !== "crash") },
      queuedAt: { gte: startOfDay(now) },
    },
  });
}
