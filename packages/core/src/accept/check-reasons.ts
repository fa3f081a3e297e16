import type { Reason } from "../errors";
import { describeBlame } from "../evidence/blame";
import type { Blame } from "../evidence/checks";

// The reasons for refusing an accept that come from its check.

export type CheckFailure = {
  /** The end of the check's output. */
  output: string;
  blame: Blame | null;
  /** The task's branch has all that its target has. */
  isSynced: boolean;
};

export const MEND_THE_TARGET = "Have this task or another mend that, and accept the mend by itself first.";

function advice({ blame, isSynced }: CheckFailure): string {
  if (blame?.kind === "target") return MEND_THE_TARGET;
  return blame && !isSynced
    ? "Sync it first, so that it fails in its own worktree too. Then unblock it, and its agent gets the output."
    : "Unblock it, and its agent gets the output.";
}

export function checkFailed(target: string, failure: CheckFailure): Reason {
  const cause = failure.blame ? ` ${describeBlame(failure.blame, target)}` : "";
  return {
    code: "check_failed",
    message: `The check failed on its merge with ${target}.${cause} ${advice(failure)} Only a person may override the check.\n\n${failure.output}`,
  };
}

export function checkNotRun(why: string): Reason {
  return { code: "check_not_run", message: `${why} Accept again to run it, or override the check.` };
}

export function targetKeepsMoving(target: string): Reason {
  return {
    code: "check_not_run",
    message: `${target} moved, or the settings changed, each time that accept_check ran, so no result held. Accept again when it is quieter.`,
  };
}
