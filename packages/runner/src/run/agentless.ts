import type { AgentlessAssignment } from "@lazy/core/runner/assignment";
import type { Outcome } from "@lazy/core/runner/protocol";
import { problemOf } from "../environment/install";
import { environmentFailure } from "./environment-failure";
import { type Environment, openEnvironment } from "./open-environment";
import type { Failure } from "./outcomes";
import type { Run } from "./run";
import { checkDisk } from "./run-disk";

/** Neither a pass nor a failure says anything of the merge then. The server has the run start afresh. */
export const LOST_SNAPSHOT = "Its snapshot was damaged or discarded while it ran. Try again.";

export type Ready = Pick<Environment, "shell" | "stopServices" | "close"> & {
  /** The tools, submodules and LFS objects that it lacks, each with its cause. */
  missing: string[];
  /** The failure of one of the project's commands, with what was missing and may be its cause. */
  failure(problem: string): Failure;
  isSnapshotIntact(): Promise<boolean>;
};

/** A fresh worktree with the project's tools, `install`, `setup` and services. Fails if any of the last three does. */
export async function openWithoutAgent(run: Run<AgentlessAssignment>): Promise<Ready> {
  const environment = await openEnvironment(run);
  const { shell, stopServices, close } = environment;
  try {
    const missing = [(await environment.installTools()) ?? [], environment.missing].flat();
    for (const text of missing) run.transcript.notice("warning", text);
    const failure = (problem: string) => environmentFailure(run, problem, missing);
    const installed = await environment.install();
    for (const stage of [() => problemOf(installed), environment.setUp, environment.startServices]) {
      const problem = await stage();
      run.signal.throwIfAborted();
      if (problem) throw (await installed.isIntact()) ? failure(problem) : new Error(LOST_SNAPSHOT);
    }
    return { shell, stopServices, close, missing, failure, isSnapshotIntact: installed.isIntact };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Tells the server how the run ended, and gives what it was told. */
export async function sendResult(run: Run<AgentlessAssignment>, reached: Outcome): Promise<Outcome> {
  const { server, repeat } = run.context;
  await Promise.all([run.transcript.flush(), checkDisk(run)]);
  const outcome: Outcome = run.signal.aborted ? run.signal.reason : run.mask.deep(reached);
  await repeat(() => server.result({ lease: run.assignment.lease, outcome }));
  return outcome;
}
