import { LazyError } from "@lazy/core/errors";
import { NO_INSTRUCTIONS } from "@lazy/core/prompts/lazy-md";
import { systemPrompt } from "@lazy/core/prompts/system-prompt";
import type { NextAnswer, nextSchema } from "@lazy/core/runner/protocol";
import { oneLine } from "@lazy/core/text/harmless";
import { decideNextStep, isCompleted, type Stage } from "@lazy/core/turns/next-step";
import { notesForOneStep } from "@lazy/core/turns/notes";
import { Prisma } from "@lazy/db/client";
import { listCommits } from "@lazy/git/commits";
import type { z } from "zod";
import { byAgent, SYSTEM } from "../access/by";
import type { Engine } from "../engine";
import { openQuestions } from "../notes/raised-item-views";
import { repoOf } from "../projects/places";
import { readSettings } from "../settings/settings-of";
import { branchOf } from "../tasks/branch-of";
import { signalTask } from "../tasks/change-task";
import type { Change } from "../transact";
import { endTurn } from "../turns/end-turn";
import { writeStep } from "../turns/write-step";
import { type Held, readHeld, underLease } from "./lease";
import { recordTraffic } from "./record-traffic";
import { requeueRun } from "./requeue-run";

const RECALLED_COMMITS = 50;

type Report = z.infer<typeof nextSchema>;
type Handed = Exclude<NextAnswer, { kind: "closed" }>;

/** Takes a step's outcome and picks the next step, or closes the turn in the same transaction. */
export async function nextStep(engine: Engine, input: Report): Promise<NextAnswer> {
  const { lease, outcome } = input;
  const closedBefore = { id: lease.run_id, closedAttempts: { has: lease.attempt } };
  if (await engine.db.run.count({ where: closedBefore })) return { kind: "closed" };
  const mayBeginConversation = input.step === 0 || outcome.kind === "conversation_lost";
  const commitSubjects = mayBeginConversation ? await recallCommits(engine, input) : [];

  return underLease(engine, lease, async (change, held) => {
    const { run } = held;
    const stored = await change.tx.run.findUniqueOrThrow({ where: { id: run.id }, select: { step: true } });
    const handed = stored.step as Handed | null;
    if (handed && input.step === run.stepIndex - 1) return handed;
    if (input.step !== run.stepIndex)
      throw new LazyError("invalid", `The step under way is ${run.stepIndex}.`);
    await recordTraffic(change, run, input);
    const wasFresh = handed?.kind === "step" && handed.step.fresh_conversation;
    return advance(change, held, input, { wasFresh, commitSubjects });
  });
}

async function advance(
  change: Change,
  held: Held,
  { outcome, instructions = NO_INSTRUCTIONS, lease }: Report,
  { wasFresh, commitSubjects }: { wasFresh: boolean; commitSubjects: string[] },
): Promise<NextAnswer> {
  const { tx, now } = change;
  const { task, run } = held;
  const updateRun = (data: Prisma.RunUpdateInput) =>
    tx.run.update({ where: { id: run.id }, data, select: { id: true } });
  const ended = run.stepName as Stage | null;
  const done = [...(run.stepsDone as Stage[]), ...(ended && outcome.kind === "completed" ? [ended] : [])];
  const settings = await readSettings(change, task);
  const turn = await tx.turn.findUniqueOrThrow({ where: { id: run.turnId } });
  if (ended === turn.kind && outcome.kind === "completed" && turn.report === null)
    await tx.turn.update({ where: { id: turn.id }, data: { report: outcome.report }, select: { id: true } });

  const conversationLost = outcome.kind === "conversation_lost";
  const handedBefore = conversationLost ? [] : run.notesHanded;
  const due = {
    taskId: task.id,
    dueInTurn: turn.sequence,
    deliveredInTurn: null,
    id: { notIn: handedBefore },
  };
  const notes = notesForOneStep(await tx.note.findMany({ where: due, orderBy: { serial: "asc" } }));
  const decision = decideNextStep(
    {
      ...{ kind: turn.kind, step: ended && { name: ended, fresh_conversation: wasFresh }, outcome, done },
      stopRequested: run.stopRequestedAt !== null,
      requeues: run.requeues,
      declaredFinal: turn.declaredFinal,
      needsInput: (await openQuestions(tx, task.id)).some((item) => item.turn === turn.sequence),
      hasNewNotes: notes.length > 0,
      isBehind: task.unmerged !== null,
      hasLooseFiles: task.looseCount > 0,
      hasPostTurn: Boolean(settings.automation.post_turn),
    },
    now,
  );

  if (decision.kind !== "step") {
    await updateRun({ closedAttempts: { push: lease.attempt } });
    if (decision.kind === "requeue") {
      await requeueRun(change, held, decision.until, outcome.kind === "usage_limit" ? outcome.detail : "");
    } else {
      const by = isCompleted(decision.ending) ? byAgent(task.code, turn.ownerId) : SYSTEM;
      await endTurn(change, task, run, { ...decision, by });
    }
    return { kind: "closed" };
  }

  const { name } = decision;
  const index = run.stepIndex + 1;
  const hand = async (step: Handed, more: Prisma.RunUpdateInput) => {
    await updateRun({ stepIndex: index, stepName: name, stepsDone: done, step, waitingUntil: null, ...more });
    signalTask(change, task);
    return step;
  };
  if (name === "post_turn") return hand({ kind: "post_turn", index }, { carrying: Prisma.DbNull });

  const { name: branch, target } = branchOf(task);
  const services = Object.keys(settings.automation.services);
  const system_prompt =
    run.systemPrompt ?? systemPrompt({ code: task.code, branch, target, services, instructions });
  if (!run.systemPrompt) {
    const instructionFiles = instructions.files.map(({ path }) => path);
    await tx.turn.update({ where: { id: turn.id }, data: { instructionFiles }, select: { id: true } });
  }
  const { prompt, carried, fresh } = await writeStep(change, held, turn, name, {
    conversationLost,
    commitSubjects,
    notes,
  });
  const sent = carried.notes ?? [];
  if (sent.length) await tx.note.updateMany({ where: { id: { in: sent } }, data: { sent: true } });
  return hand(
    { kind: "step", step: { index, name, prompt, system_prompt, fresh_conversation: fresh } },
    { carrying: carried, notesHanded: [...handedBefore, ...sent], systemPrompt: system_prompt },
  );
}

async function recallCommits(engine: Engine, { lease }: Report): Promise<string[]> {
  const { task } = await readHeld(engine, lease);
  const { base, head } = branchOf(task);
  const commits = await listCommits(repoOf(engine, task.projectId), base, head, RECALLED_COMMITS);
  return commits.map(({ sha, message }) => `${sha.slice(0, 7)} ${oneLine(message.split("\n")[0] ?? "")}`);
}
