import { AWAIT_CHECK, decideNextStep, type Stage } from "@lazy/core/turns/next-step";
import { byAgent } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import { settingsOf } from "../../kernel/settings-of";
import { signalTask } from "../../kernel/topics";
import { endTurn } from "../../lifecycle/end-turn";
import { notifyRunners } from "../../lifecycle/notify-runners";
import type { TurnRun } from "../lease";
import { gatherFacts, NO_MISTAKES } from "./step-facts";

/** Ends the wait for a turn's check. Only a turn that has more for its agent to do needs a runner again. */
export async function continueAfterCheck(change: Change, waiting: TurnRun): Promise<void> {
  const done = [...waiting.run.stepsDone, AWAIT_CHECK] as Stage[];
  const data = { stepsDone: done, stepName: null, awaitedIds: [] };
  await change.tx.run.update({ where: { id: waiting.run.id }, data, select: { id: true } });
  const held = { ...waiting, run: { ...waiting.run, ...data } };
  const { task, run, turn } = held;
  const settings = settingsOf(change, held.project);
  const decision = decideNextStep(
    {
      ...NO_MISTAKES,
      ...(await gatherFacts(change, held, { settings, conversationLost: false })),
      kind: turn.kind,
      step: null,
      outcome: { kind: "completed", report: "" },
      done,
      stopRequested: false,
      requeues: run.requeues,
    },
    change.now,
  );
  if (decision.kind === "close")
    return endTurn(change, task, run, { ...decision, by: byAgent(task.code, turn.ownerId) });
  await notifyRunners(change, run);
  signalTask(change, task);
}
