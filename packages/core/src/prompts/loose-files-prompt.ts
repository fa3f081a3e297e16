import { plural } from "../text/plural";

export function looseFilesPrompt(loose: { paths: string[]; count: number }): string {
  const unlisted = loose.count - loose.paths.length;
  const lines = [...loose.paths, ...(unlisted > 0 ? [`and ${plural(unlisted, "other file")}`] : [])];
  return `Before this turn closes: these files are not committed, so the reviewer will not see them, and the task cannot be accepted while they remain.

${lines.map((line) => `- ${line}`).join("\n")}

Commit the ones that belong to the task and discard the rest. Do nothing else.
`;
}
