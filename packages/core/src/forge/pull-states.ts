import type { PullState } from "./views";

export const LIVE_PULL_STATES = ["opening", "open"] satisfies PullState[];

/** Lazy still follows it. */
export function isLivePull(pull: { state: PullState } | null | undefined): boolean {
  return LIVE_PULL_STATES.some((live) => live === pull?.state);
}
