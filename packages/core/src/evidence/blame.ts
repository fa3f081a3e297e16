import { nameSome } from "../text/name-some";
import type { Blame, CheckResult } from "./checks";

/** A tip that the target has had. `code` names the task whose accept made it. */
export type Tip = { commit: string; code: string | null; result: CheckResult | null };

/**
 * Bisects the tips on which a task was or could be checked, oldest first. It has failed on the last.
 * `next` is the tip whose result would narrow the blame.
 */
export function bisectTips(tips: Tip[]): { blame: Blame | null; next: Tip | null } {
  const failed = tips.findIndex(({ result }) => result === "failed");
  const passed = tips.slice(0, Math.max(failed, 0)).findLastIndex(({ result }) => result === "passed");
  const suspects = tips.slice(Math.max(passed, 0) + 1, failed + 1);
  const codes = [...new Set(suspects.flatMap(({ code }) => code ?? []))];
  // Only a task's code is worth another check: the advice is the same without it.
  if (passed < 0) return { blame: null, next: codes.length ? (tips[0] ?? null) : null };
  const next = codes.length && suspects.length > 1 ? tips[Math.floor((passed + failed) / 2)] : null;
  const others = codes.length > 0 &&
    suspects.some(({ code }) => !code) && { or_other_commits: true as const };
  return { blame: { kind: "together", with: codes, ...others }, next: next ?? null };
}

/** One sentence about the task, for a person or an agent. */
export function describeBlame(blame: Blame, target: string): string {
  if (blame.kind === "target") return `${target} failed the check by itself too, so no task is to blame.`;
  const codes = nameSome(blame.with);
  const other =
    blame.with.length === 1
      ? `${codes}, which has`
      : `${blame.with.length ? `one of ${codes}, which have` : "what has"} since`;
  return `The work passes alone, and fails together with ${other} landed on ${target}${blame.or_other_commits ? ", or with another commit there" : ""}.`;
}
