import { oneLine } from "../text/harmless";

const NAMED = 100;

export function protectedPrompt(changes: { path: string; change: string }[], base: string): string {
  const lines = changes.slice(0, NAMED).map(({ path, change }) => `- ${oneLine(path)} (${change})`);
  if (changes.length > NAMED) lines.push(`- and ${changes.length - NAMED} more`);
  return `Before this turn closes: your commits change protected files, and each such change needs a person's approval.

${lines.join("\n")}

Put back any that the task does not need (\`git restore --source=${base} -- PATH\`), and commit. For the rest, say why the change is needed: the person who decides will read your answer.
`;
}
