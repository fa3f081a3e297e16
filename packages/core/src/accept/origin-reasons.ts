import type { Reason } from "../errors";

// The reasons for refusing an accept that come from the origin.

export const UNSYNCED: Reason = {
  code: "unsynced",
  message: "Someone has pushed to its branch on the origin. Sync it to bring those commits in.",
};

export function targetGone(target: string): Reason {
  return {
    code: "no_target",
    message: `The origin no longer has the branch ${target}. Restore it, or close the task.`,
  };
}

export function originRefused(target: string, detail: string): Reason {
  return { code: "origin_refused", message: `The origin refused the push to ${target}: ${detail}` };
}

export function pushUnconfirmed(detail: string): Reason {
  return {
    code: "origin_unreachable",
    message: `The origin has not confirmed the push, so Lazy keeps trying. ${detail}`,
  };
}

export function targetChanged(from: string, to: string | null): Reason {
  return {
    code: "target_changed",
    message: `Its parent was closed meanwhile, so it would now land on ${to} rather than ${from}. Accept it again if that is right.`,
  };
}
