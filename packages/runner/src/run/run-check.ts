import type { CheckAssignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { runHook } from "../environment/run-hook";
import { LOST_SNAPSHOT, openWithoutAgent, type Ready, sendResult } from "./agentless";
import { outcomeOf } from "./outcomes";
import type { Run } from "./run";

async function check(run: Run<CheckAssignment>, ready: Ready): Promise<Outcome> {
  const problem = await runHook(ready.shell, "accept_check", run.assignment.check).finally(
    ready.stopServices,
  );
  if (!(await ready.isSnapshotIntact())) return { kind: "crashed", detail: LOST_SNAPSHOT };
  return problem ? ready.failure(problem).outcome : { kind: "completed", report: ready.missing.join("\n\n") };
}

/** Runs `accept_check` on the merge result, in a fresh worktree with the project's snapshot, setup and services. */
export async function runCheck(run: Run<CheckAssignment>): Promise<Outcome> {
  let ready: Ready | undefined;
  let outcome: Outcome;
  try {
    ready = await openWithoutAgent(run);
    outcome = await check(run, ready);
  } catch (error) {
    outcome = outcomeOf(error, "The check could not be run.");
  }
  // The result goes first, because unmounting an overlay waits until the whole disk is flushed.
  return sendResult(run, outcome).finally(() => ready?.close());
}
