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

export const ORIGIN_REFUSED = "origin_refused";
const SUBMIT_INSTEAD = "submit the task instead (`lazy submit`)";

/** `maySubmit`: the origin objects to this branch, and may take another. */
export function originRefused(target: string, detail: string, maySubmit = false): Reason {
  const next = maySubmit
    ? ` If ${target} is protected, ${SUBMIT_INSTEAD}, and merge its branch on the origin.`
    : "";
  return { code: ORIGIN_REFUSED, message: `The origin refused the push to ${target}: ${detail}${next}` };
}

export function offersSubmit({ code, message }: Reason): boolean {
  return code === ORIGIN_REFUSED && message.includes(SUBMIT_INSTEAD);
}

export function alreadyMerged(target: string): Reason {
  return {
    code: "already_merged",
    message: `${target} already holds all that it changes. An accept completes the task, and lands nothing.`,
  };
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
