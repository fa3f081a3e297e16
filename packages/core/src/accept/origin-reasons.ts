import type { Reason } from "../errors";

// What can stand in the way of an accept at the origin, which only a landing finds out.

export function targetGone(target: string): Reason {
  return {
    code: "no_target",
    message: `The origin no longer has the branch ${target}. Restore it, or close the task.`,
  };
}

export function originRefused(target: string, words: string): Reason {
  return { code: "origin_refused", message: `The origin refused the push to ${target}: ${words}` };
}

export function originSilent(words: string): Reason {
  return {
    code: "origin_unreachable",
    message: `The origin has not confirmed the push, so Lazy keeps trying. ${words}`,
  };
}
