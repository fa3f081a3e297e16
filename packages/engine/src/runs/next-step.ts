import { LazyError } from "@lazy/core/errors";
import type { Next, NextAnswer, Step } from "@lazy/core/runner/protocol";
import { oneLine } from "@lazy/core/text/harmless";
import { decideNextStep, isCompleted } from "@lazy/core/turns/next-step";
import { listCommits } from "@lazy/git/commits";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { branchOf } from "../tasks/branch-of";
import { SYSTEM, signalTask } from "../tasks/change-task";
import { endTurn } from "../turns/end-turn";
import { writeStep } from "../turns/write-step";
import { readHeld, underLease } from "./lease";

const RECALLED_COMMITS = 50;

/** Takes a step's outcome and picks the next step, or closes the turn in the same transaction. */
export async function nextStep(engine: Engine, input: Next): Promise<NextAnswer> {
  const { lease, outcome, usage } = input;
  const closedBefore = { id: lease.run_id, attempt: lease.attempt, endedByRunner: true };
  if (await engine.db.run.count({ where: closedBefore })) return { kind: "closed" };
  const mayBeginConversation = input.step === 0 || outcome.kind === "conversation_lost";
  const commitSubjects = mayBeginConversation ? await recallCommits(engine, input) : [];

  return underLease(engine, lease, async (change, held) => {
    const { tx } = change;
    const { task, run } = held;
    const stored = await tx.run.findUniqueOrThrow({ where: { id: run.id }, select: { step: true } });
    const step = stored.step as Step | null;
    if (step && input.step === step.index - 1) return { kind: "step", step };
    if (input.step !== run.stepIndex)
      throw new LazyError("invalid", `The step under way is ${run.stepIndex}.`);

    const report = step?.name === "work" && outcome.kind === "completed" ? { report: outcome.report } : {};
    const turn = await tx.turn.update({ where: { id: run.turnId }, data: { usage, ...report } });
    const decision = decideNextStep({
      step,
      outcome,
      stopRequested: run.stopRequestedAt !== null,
      declaredFinal: turn.declaredFinal,
      hasLooseFiles: task.looseCount > 0,
    });

    if (decision.kind === "close") {
      await tx.run.update({ where: { id: run.id }, data: { endedByRunner: true }, select: { id: true } });
      const by = isCompleted(decision.ending) ? { actor: "agent" as const, userId: turn.ownerId } : SYSTEM;
      await endTurn(change, task, run, { ...decision, by });
      return { kind: "closed" };
    }
    const next = await writeStep(change, held, turn, { ...decision, commitSubjects });
    await tx.run.update({
      where: { id: run.id },
      data: { stepIndex: next.index, stepName: next.name, step: next },
      select: { id: true },
    });
    signalTask(change, task);
    return { kind: "step", step: next };
  });
}

async function recallCommits(engine: Engine, { lease }: Next): Promise<string[]> {
  const { task } = await readHeld(engine, lease);
  const { base, head } = branchOf(task);
  const commits = await listCommits(repoOf(engine, task.projectId), base, head, RECALLED_COMMITS);
  return commits.map(({ sha, message }) => `${sha.slice(0, 7)} ${oneLine(message.split("\n")[0] ?? "")}`);
}
