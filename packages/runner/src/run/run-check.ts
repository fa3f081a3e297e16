import type { CheckAssignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { runHook } from "../environment/run-hook";
import { openWithoutAgent, sendResult } from "./agentless";
import { outcomeOf } from "./outcomes";
import type { Run } from "./run";

async function check(run: Run<CheckAssignment>): Promise<Outcome> {
  const { shell, close, missing, failure } = await openWithoutAgent(run);
  const problem = await runHook(shell, "accept_check", run.assignment.check).finally(close);
  return problem ? failure(problem).outcome : { kind: "completed", report: missing.join("\n\n") };
}

/** Runs `accept_check` on the merge result, in a fresh worktree with the project's setup and services. */
export async function runCheck(run: Run<CheckAssignment>): Promise<Outcome> {
  return sendResult(run, await check(run).catch((error) => outcomeOf(error, "The check could not be run.")));
}
