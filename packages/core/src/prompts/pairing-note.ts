import { oneLine } from "../text/harmless";

/** Tells the agent of the commits that a person made while they held the branch. */
export function pairingNote(
  commits: { sha: string; message: string }[],
  from: string,
  words: string,
): string {
  const listed = commits.map(
    ({ sha, message }) => `- ${sha.slice(0, 7)} ${oneLine(message.split("\n")[0] ?? "")}`,
  );
  const changed = [
    "I worked on your branch by hand. Keep these commits, and build on them:",
    listed.join("\n"),
    `\`git diff ${from.slice(0, 12)} HEAD\` shows what has changed since you had the branch.`,
  ];
  return [...changed, words].filter(Boolean).join("\n\n");
}
