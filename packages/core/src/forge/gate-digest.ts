import type { Gate } from "./facts";

// How a pull request's row remembers the status that Lazy last set.

const STATES: Gate["state"][] = ["pending", "passed", "failed"];

export function gateDigest(head: string, { state, description }: Gate): string {
  return [head, state, description].join(" ");
}

/** Null if the digest is of another commit, or there is none. */
export function gateStateOn(head: string, digest: string | null): Gate["state"] | null {
  return STATES.find((state) => digest?.startsWith(`${head} ${state} `)) ?? null;
}
