import type { CheckResult } from "../evidence/checks";

/** One accept of a stack, as its check records it. */
export type Stacked = { accept: string; code: string };

/** `size` counts accepts from the bottom of the stack. */
export type StackStep =
  | { kind: "land" | "check"; size: number }
  | { kind: "check_target" }
  /** The bottom accept fails on a target that passes. */
  | { kind: "blame_first" }
  | { kind: "blame_target" };

/**
 * What to do next with a stack. `results[n]` is what the check gave with its lowest n accepts on the target, so
 * the first is the bare target's. Null if it has not run.
 */
export function nextInStack(results: (CheckResult | null)[]): StackStep {
  const passed = results.lastIndexOf("passed");
  if (passed > 0) return { kind: "land", size: passed };
  const failed = results.indexOf("failed", 1);
  if (failed < 0) return { kind: "check", size: results.length - 1 };
  if (failed > 1) return { kind: "check", size: Math.floor(failed / 2) };
  if (!results[0]) return { kind: "check_target" };
  return { kind: results[0] === "passed" ? "blame_first" : "blame_target" };
}
