import type { Reason } from "../errors";
import type { Mergeability } from "./facts";

const BLOCKER_MESSAGES: Partial<Record<Mergeability, string>> = {
  draft: "Its pull request is a draft. Mark it ready for review on GitHub.",
  behind: "GitHub wants its pull request up to date with the target. Sync it.",
  conflict: "GitHub finds that its pull request conflicts with the target. Sync it.",
  blocked: "Its pull request lacks a check or a review that GitHub requires. Get those first.",
  unresolved: "A thread of its review is open, and the forge wants each one resolved. Resolve it there.",
};

export function pullBlockers(mergeability: Mergeability): Reason[] {
  const message = BLOCKER_MESSAGES[mergeability];
  return message ? [{ code: "pull_held", message }] : [];
}

export function targetProtected(target: string): Reason {
  return {
    code: "target_protected",
    message: `${target} is protected on GitHub. Submit the task as a pull request instead.`,
  };
}

export function pullClosed(forgeName: string): Reason {
  return {
    code: "pull_closed",
    message: `Its pull request has been closed on ${forgeName}. Reopen the task, and submit it again.`,
  };
}

export const PULL_UNPUSHED: Reason = {
  code: "unpushed",
  message: "Its latest commits are not on its pull request yet.",
};

export const PULL_MOVED: Reason = {
  code: "head_moved",
  message: "Someone has just pushed to its pull request. Read the changes again.",
};

export function mergeRefused(forgeName: string, detail: string): Reason {
  return { code: "merge_refused", message: `${forgeName} did not merge the pull request: ${detail}` };
}
