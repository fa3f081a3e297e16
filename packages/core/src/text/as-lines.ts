/** Ends each line, the last one too, as git reads a list from its input. No lines give no text. */
export function asLines(lines: Iterable<string>): string {
  return [...lines].map((line) => `${line}\n`).join("");
}
