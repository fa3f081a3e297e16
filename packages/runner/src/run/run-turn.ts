import type { Outcome } from "@lazy/core/runner/protocol";
import type { SnapshotUse } from "@lazy/core/snapshots/snapshot-use";
import type { Logger } from "pino";
import { rescueUnsaved } from "../worktree/rescue";
import { type OpenTurn, openTurn } from "./open-turn";
import { outcomeOf } from "./outcomes";
import type { TurnRun } from "./run";
import { runPostTurn, runStep } from "./run-step";

/** Runs the steps that the server hands out, until it closes the turn. Null if the lease was lost. */
export async function runTurn(run: TurnRun, log: Logger): Promise<Outcome | null> {
  const { server, repeat } = run.context;
  const { lease } = run.assignment;
  let outcome: Outcome = { kind: "completed", report: "" };
  let turn: OpenTurn | undefined;
  let snapshot: SnapshotUse | undefined;
  try {
    turn = await openTurn(run, (use) => (snapshot = use));
  } catch (error) {
    outcome = outcomeOf(error, "The worktree could not be prepared.");
  }
  if (run.signal.aborted) outcome = run.signal.reason;

  try {
    for (let step = 0; ; ) {
      await run.transcript.flush();
      const instructions = step === 0 ? turn?.instructions : undefined;
      outcome = run.mask.deep(outcome);
      const report = {
        lease,
        step,
        outcome,
        instructions: run.mask.deep(instructions),
        snapshot: step === 0 ? run.mask.deep(snapshot) : undefined,
        ...run.network.traffic(),
      };
      const answer = await repeat(() => server.next(report));
      if (answer.kind === "closed") return outcome;
      step = answer.kind === "step" ? answer.step.index : answer.index;
      if (turn)
        outcome = await (answer.kind === "step" ? runStep(run, turn, answer.step) : runPostTurn(run, turn));
    }
  } catch (err) {
    log.warn({ err }, "Gave the run up; sending what was not saved as a rescue");
    if (turn && !run.assignment.turn.read_only) await rescueUnsaved(turn.worktree);
    return null;
  } finally {
    await turn?.close();
  }
}
