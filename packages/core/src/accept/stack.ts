import type { CheckResult } from "../evidence/checks";

/** One accept of a stack, as its check records it. */
export type Stacked = { accept: string; code: string };

/** `size` counts accepts from the bottom of the stack. */
export type StackStep<Check> =
  | { kind: "check"; size: number }
  | { kind: "land"; size: number; pass: Check }
  /** The bottom accept fails on the target, so the cause is one of the two. */
  | { kind: "blame"; failure: Check };

/** What to do next with a stack. Each accept has the check, if any, that ran with it on top. */
export function nextInStack<Check extends { result: CheckResult | null }>(
  checks: (Check | null)[],
): StackStep<Check> {
  const passed = checks.findLastIndex((check) => check?.result === "passed");
  const [bottom, pass] = [checks[0], checks[passed]];
  if (pass) return { kind: "land", size: passed + 1, pass };
  if (bottom?.result === "failed") return { kind: "blame", failure: bottom };
  const failing = checks.findIndex((check) => check?.result === "failed") + 1;
  return { kind: "check", size: failing ? Math.floor(failing / 2) : checks.length };
}
