import type { CheckAssignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { runHook } from "../environment/run-hook";
import { openWithoutAgent, sendResult } from "./agentless";
import { outcomeOf } from "./outcomes";
import type { Run } from "./run";

const LOST_SNAPSHOT = "The check's snapshot was damaged or discarded while it ran. Check again.";

async function check(run: Run<CheckAssignment>): Promise<Outcome> {
  const { shell, close, missing, failure, isSnapshotIntact } = await openWithoutAgent(run);
  try {
    const problem = await runHook(shell, "accept_check", run.assignment.check);
    // Neither a pass nor a failure says anything of the merge then. The server has the check run again.
    if (!(await isSnapshotIntact())) return { kind: "crashed", detail: LOST_SNAPSHOT };
    return problem ? failure(problem).outcome : { kind: "completed", report: missing.join("\n\n") };
  } finally {
    await close();
  }
}

/** Runs `accept_check` on the merge result, in a fresh worktree with the project's setup and services. */
export async function runCheck(run: Run<CheckAssignment>): Promise<Outcome> {
  return sendResult(run, await check(run).catch((error) => outcomeOf(error, "The check could not be run.")));
}
