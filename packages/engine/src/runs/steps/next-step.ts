import { LazyError } from "@lazy/core/errors";
import { NO_INSTRUCTIONS } from "@lazy/core/prompts/lazy-md";
import { selfReviewEffort } from "@lazy/core/review/effort";
import type { Next, NextAnswer } from "@lazy/core/runner/protocol";
import { AWAIT_CHECK, decideNextStep, isCompleted, type Stage } from "@lazy/core/turns/next-step";
import { takesLiveNotes } from "@lazy/core/turns/steps";
import type { Prisma } from "@lazy/db/client";
import { branchOf } from "../../branches/branch-of";
import { byAgent, SYSTEM } from "../../kernel/access/by";
import { staleLease } from "../../kernel/access/turn-token";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { signalTask } from "../../kernel/topics";
import { endTurn } from "../../lifecycle/end-turn";
import { markHanded } from "../../lifecycle/inputs";
import { handoverOf, holds, readRun, type TurnRun, underLease } from "../lease";
import { recordTraffic } from "../record-traffic";
import { requeueRun, suspendForCheck, suspendRun } from "../requeue-run";
import { pinFacts } from "./pin-facts";
import { type GitFacts, gatherFacts, readGitFacts, recordStep } from "./step-facts";
import { writeStep } from "./write-step";
import { writeSystemPrompt } from "./write-system-prompt";

type Handed = Exclude<NextAnswer, { kind: "closed" }>;

/** Takes a step's outcome and picks the next step, or closes the turn in the same transaction. */
export async function nextStep(engine: Engine, input: Next): Promise<NextAnswer> {
  const { lease } = input;
  const seen = await readRun(engine.db, { id: lease.run_id });
  if (seen?.run.closedAttempts.includes(lease.attempt)) return { kind: "closed" };
  if (!seen?.task || !holds(lease, seen.run)) throw staleLease();
  const gitFacts = await readGitFacts(engine, seen, input.outcome);

  return underLease(engine, lease, async (change, held) => {
    const { run } = held;
    const handed = run.step as Handed | null;
    if (handed && input.step === run.stepIndex - 1) return handed;
    if (input.step !== run.stepIndex)
      throw new LazyError("invalid", `The step under way is ${run.stepIndex}.`);
    await recordTraffic(change, held, input);
    // A later attempt finds what the first one built, which says nothing of how the turn started.
    if (input.snapshot && !held.turn.snapshot) {
      const data = { snapshot: input.snapshot };
      await change.tx.turn.update({ where: { id: held.turn.id }, data, select: { id: true } });
    }
    return advance(change, held, input, {
      ...gitFacts,
      wasFresh: handed?.kind === "step" && handed.step.fresh_conversation,
    });
  });
}

async function advance(
  change: Change,
  before: TurnRun,
  { outcome, instructions = NO_INSTRUCTIONS, lease }: Next,
  { wasFresh, ...gitFacts }: GitFacts & { wasFresh: boolean },
): Promise<NextAnswer> {
  const { tx, now } = change;
  const { run, turn } = before;
  const updateRun = (data: Prisma.RunUpdateInput) =>
    tx.run.update({ where: { id: run.id }, data, select: { id: true } });
  const ended = run.stepName as Stage | null;
  const done = [...(run.stepsDone as Stage[]), ...(ended && outcome.kind === "completed" ? [ended] : [])];
  const task =
    outcome.kind === "completed" ? await recordStep(change, before, outcome.report, gitFacts) : before.task;
  const held = { ...before, task };
  const settings = settingsOf(change, held.project);
  const conversationLost = outcome.kind === "conversation_lost";
  const gathered = await gatherFacts(change, held, { settings, conversationLost });
  const facts = { ...gitFacts, ...gathered };
  const decision = decideNextStep(
    {
      ...facts,
      kind: turn.kind,
      step: ended && { name: ended, fresh_conversation: wasFresh },
      outcome,
      done,
      stopRequested: run.stopRequestedAt !== null,
      requeues: run.requeues,
    },
    now,
  );

  if (decision.kind !== "step") {
    await updateRun({ closedAttempts: { push: lease.attempt } });
    const waitingCalls = outcome.kind === "handed_back" && outcome.waiting_calls;
    if (decision.kind === "requeue" && waitingCalls) {
      await suspendRun(change, held, waitingCalls);
    } else if (decision.kind === "requeue") {
      await requeueRun(change, held, decision.until, outcome.kind === "usage_limit" ? outcome.detail : "");
    } else {
      const by = isCompleted(decision.ending) ? byAgent(task.code, turn.ownerId) : SYSTEM;
      await endTurn(change, task, run, { ...decision, by });
    }
    return { kind: "closed" };
  }

  const { name } = decision;
  if (name === AWAIT_CHECK) {
    await updateRun({ closedAttempts: { push: lease.attempt } });
    await suspendForCheck(change, held, done);
    return { kind: "closed" };
  }
  const index = run.stepIndex + 1;
  const hand = async (step: Handed, more: Prisma.RunUpdateInput) => {
    await updateRun({ stepIndex: index, stepName: name, stepsDone: done, step, waitingUntil: null, ...more });
    signalTask(change, task);
    return step;
  };
  if (name === "post_turn") return hand({ kind: "post_turn", index }, { briefing: null });

  const { pinned, changedFacts } = await pinFacts(change, held, settings);
  const system_prompt = run.systemPrompt ?? (await writeSystemPrompt(change, held, pinned, instructions));
  const {
    prompt,
    inputs,
    briefing = null,
    fresh,
    attachments,
  } = await writeStep(change, held, name, {
    ...facts,
    conversationLost,
    changedFacts,
  });
  await markHanded(change, inputs, { ...handoverOf(held), handedInStep: index, handedLive: false });
  const effort = name === "self_review" && { effort: selfReviewEffort(settings, turn.harness) };
  const branch = { floor: branchOf(task).floor, is_merging: facts.isMerging };
  return hand(
    {
      kind: "step",
      step: {
        index,
        name,
        prompt,
        system_prompt,
        fresh_conversation: fresh,
        branch,
        takes_notes: takesLiveNotes(name, turn.kind),
        attachments,
        ...effort,
      },
    },
    { briefing, systemPrompt: system_prompt },
  );
}
