import { oneLine } from "../text/harmless";

const NAMED = 100;

/** `adoptedTip` is the last commit that people pushed, if they began the work. */
export function protectedPrompt(
  changes: { path: string; change: string }[],
  base: string,
  adoptedTip: string | null,
): string {
  const lines = changes.slice(0, NAMED).map(({ path, change }) => `- ${oneLine(path)} (${change})`);
  if (changes.length > NAMED) lines.push(`- and ${changes.length - NAMED} more`);
  const theirs = adoptedTip
    ? `, or \`--source=${adoptedTip}\` for a file that a person changed on this branch`
    : "";
  return `Before this turn closes: your commits change protected files, and each such change needs a person's approval.

${lines.join("\n")}

Put back any that the task does not need (\`git restore --source=${base} -- PATH\`${theirs}), and commit. For the rest, say why the change is needed: the person who decides will read your answer.
`;
}
