import type { Assignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { runHook } from "../environment/run-hook";
import { openTurn } from "./open-turn";
import { outcomeOf } from "./outcomes";
import type { Run } from "./run";

/** Runs `accept_check` on the merge result, in a fresh worktree with the project's setup and services. */
export async function runCheck(run: Run, { hook }: NonNullable<Assignment["check"]>): Promise<Outcome> {
  const { server, repeat } = run.context;
  let outcome: Outcome;
  try {
    const { shell, close } = await openTurn(run);
    const detail = await runHook(shell, "accept_check", hook).finally(close);
    outcome = detail ? { kind: "failed", cause: "environment", detail } : { kind: "completed", report: "" };
  } catch (error) {
    outcome = outcomeOf(error, "The check could not be run.");
  }
  outcome = run.signal.aborted ? run.signal.reason : run.mask.deep(outcome);
  await repeat(() => server.checkResult({ lease: run.assignment.lease, outcome }));
  return outcome;
}
