import { reviewEffort } from "@lazy/core/review/effort";
import { charge, isTrigger, kindOf } from "@lazy/core/turns/budgets";
import { bringsFeedback, type Cause } from "@lazy/core/turns/causes";
import { carriesNote } from "@lazy/core/turns/inputs";
import { assertMayBegin } from "@lazy/core/turns/may-begin";
import { isPlanningAfter, type PlanChoice } from "@lazy/core/turns/planning";
import { branchOf } from "../branches/branch-of";
import { chooseRunner } from "../connections/choose-runner";
import type { By } from "../kernel/access/by";
import type { Owner } from "../kernel/access/caller";
import type { Change } from "../kernel/change";
import { readProject, settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { agentAfter, type ChoiceChange, runsOnConnector } from "./agent-choice";
import { chargeAsChild } from "./as-child";
import { askerBehind, starterOf } from "./asker";
import { type Attachable, addAttachments } from "./attachments";
import { budgetOf, countAutomaticToday, spentBy } from "./budget";
import { transitionTask } from "./change-task";
import { addInput, NOTES, UNREAD } from "./inputs";
import { notifyRunners } from "./notify-runners";
import { planFacts, recordApproval } from "./planning";
import { openReview } from "./reviews";

export type NewTurn = PlanChoice & {
  cause: Cause;
  by: By;
  /** Null means the project's system identity. */
  owner: Owner | null;
  choice?: ChoiceChange;
  /** The feedback, or the question. */
  words?: string;
  /** The files that go with those words. */
  files?: Attachable[];
};

/** Every turn begins here: budgets are checked and charged, and the runners are notified. Needs the task's lock, and for a trigger the project's. */
export async function beginTurn(change: Change, task: Task, wanted: NewTurn): Promise<{ turn: number }> {
  const { tx, now } = change;
  const { cause, by } = wanted;
  const taskId = task.id;
  const project = await readProject(change, task.projectId);
  const settings = settingsOf(change, project);
  const starter = { actor: by.actor, cause };
  const automaticToday = isTrigger(cause) ? await countAutomaticToday(change, task.projectId) : 0;
  assertMayBegin({ ...task, spent: spentBy(task), automaticToday }, starter, settings);

  const planning = await planFacts(tx, task);
  const isPlanning = isPlanningAfter(planning, starter, wanted);
  const kind = isPlanning && kindOf(cause) === "work" ? "plan" : kindOf(cause);
  const { fixRounds, ...asChild } = await chargeAsChild(change, task, starter, settings);

  const { choice, profile } = agentAfter(settings, task, wanted.choice);
  const { name: agent, description: _, runner: __, ...fixed } = profile;
  if (kind === "review") fixed.effort = reviewEffort(settings);
  const owner: Owner = wanted.owner ?? { userId: null, ...settings.identity };
  const askerId = await askerBehind(tx, task, starter, owner);
  const runner = await chooseRunner(
    change,
    { teamId: project.teamId, userId: owner.userId ?? askerId },
    wanted.choice?.runner,
  );
  const placed = { ...task, ...runner };
  const sequence = cause === "start" ? 1 : (await tx.turn.count({ where: { taskId } })) + 1;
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
      askerId,
      agent,
      ...fixed,
      headBefore: branchOf(task).head,
      baseBefore: branchOf(task).base,
      queuedAt: now,
    },
    select: { id: true },
  });
  if (kind === "review") await openReview(change, task, sequence, "separate");
  if (bringsFeedback(cause))
    await tx.review.updateMany({ where: { taskId, landed: false }, data: { isOutdated: true } });
  await carryNotes(change, { taskId, sequence, cause });
  if (task.isPlanning && !isPlanning && cause !== "start")
    await recordApproval(change, task, by, planning.readyTurn !== null);
  if (wanted.words !== undefined) {
    const inputId = await addInput(change, by, {
      taskId,
      kind: kind === "ask" ? "question" : "feedback",
      fromTurn: sequence,
    });
    await addAttachments(change, task, by, wanted.files ?? [], inputId);
  }

  const run = await tx.run.create({
    data: {
      kind: "turn",
      teamId: project.teamId,
      projectId: task.projectId,
      taskId,
      turnId: turn.id,
      isForConnector: runsOnConnector(placed, profile),
      connectorId: placed.connectorId,
      senderId: placed.runnerChosenById,
      createdAt: now,
    },
    select: { id: true, teamId: true, isForConnector: true },
  });
  await notifyRunners(change, run);
  const spent = charge(spentBy(task), starter);
  const { autoFixRounds } = budgetOf(task);
  await transitionTask(
    change,
    task,
    { type: "turn_queued", turn: kind },
    { kind: "turn_queued", by },
    {
      ...choice,
      ...runner,
      ...(cause === "start" && {
        starterId: await starterOf(tx, task, owner.limits ? owner.userId : askerId),
      }),
      agent,
      isPlanning,
      ...asChild,
      budget: {
        turnsWithoutHuman: spent.withoutHuman,
        automaticTurns: spent.automatic,
        fixRounds,
        autoFixRounds:
          kind === "work" && by.actor !== "system" ? 0 : autoFixRounds + Number(cause === "auto_fix"),
      },
    },
  );
  return { turn: sequence };
}

async function carryNotes(
  { tx }: Change,
  { taskId, sequence, cause }: { taskId: string; sequence: number; cause: Cause },
): Promise<void> {
  const unread = await tx.turnInput.findMany({
    where: { taskId, ...UNREAD, ...NOTES },
    omit: { text: true },
  });
  const carried = unread.filter((note) => carriesNote(cause, note)).map(({ id }) => id);
  if (carried.length)
    await tx.turnInput.updateMany({ where: { id: { in: carried } }, data: { dueInTurn: sequence } });
}
