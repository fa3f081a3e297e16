import { describeBlame } from "../evidence/blame";
import type { CheckView } from "../evidence/checks";
import { fenced } from "../forge/outside-text";
import { joinSections } from "./briefing";
import { WHOLE_REPORT } from "./report";

export type FailedCheck = Pick<CheckView, "command" | "target" | "onto" | "problem" | "output" | "blame">;

/** What failed, and what to do about it. */
export function failedCheckBlock(
  { command, target, onto, problem, output, blame }: FailedCheck,
  isDriver: boolean,
): string {
  const own = blame
    ? `Unless your branch has it already, begin with \`git merge ${onto}\`. Then mend the cause, and commit.`
    : `Mend the cause, and commit. If it passes in your worktree, the cause is a file that you have not committed, or what has landed since you began: \`git merge ${onto}\` brings that in.`;
  const how = isDriver ? "Have a new or reopened child mend it, and accept the result." : own;
  return [
    "## The check failed",
    `Lazy ran the project's check on your commits merged with ${target}, in a fresh sandbox. ${problem}`,
    fenced(`$ ${command}\n${output.trimEnd()}`),
    ...(blame ? [describeBlame(blame, target)] : []),
    `${how} Do not remove, skip or weaken a test to get past it: the reviewer is shown that. If the failure is not yours to mend, say so.`,
  ].join("\n\n");
}

export function checkPrompt(check: FailedCheck, isDriver: boolean): string {
  return joinSections([
    failedCheckBlock(check, isDriver),
    `Lazy then checks once more, and the reviewer sees the result. ${WHOLE_REPORT}`,
  ]);
}
