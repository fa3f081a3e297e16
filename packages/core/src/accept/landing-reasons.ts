import { LazyError, type Reason } from "../errors";
import { LIMITS } from "../limits";

export const LANDINGS = ["squash", "merge"] as const;

/** What an accept makes on its target: `git.landing`, except that a subtask is always squashed. */
export type LandingStyle = (typeof LANDINGS)[number];

export function landingStyle(task: { parentId: string | null }, setting: LandingStyle): LandingStyle {
  return task.parentId ? "squash" : setting;
}

export function signingFailed(cause: string): LazyError {
  return new LazyError(
    "signing_failed",
    `git.sign is on, and Lazy could not sign the commit. ${cause} Ask the operator to check for OpenSSH 8.2 or later, or turn git.sign off.`,
  );
}

const OBSTACLES = {
  foreign: "its history has commits that are not the task's own",
  reverted: "some were reverted",
  secret: "an earlier one holds a secret of the project",
  protected: "an earlier one has a version of a protected file that nobody approved",
  lfs: "an earlier one has a file that is missing from Git LFS",
  size: `there are over ${LIMITS.commitsMerged}, or their messages are too long`,
  unsigned: "some that are pushed already are not signed",
};

/** Why a task's commits cannot enter the target's history as they are. */
export type Obstacle = keyof typeof OBSTACLES;

export const HISTORY_CHANGED = "history_changed";

export function historyChanged(obstacle: Obstacle, into: "replayed" | "squashed"): Reason {
  return {
    code: HISTORY_CHANGED,
    message: `Its commits were ${into === "replayed" ? "replayed on the target" : "squashed"} rather than merged as they are, because ${OBSTACLES[obstacle]}. The files that land are the same.`,
  };
}
