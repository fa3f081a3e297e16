const LAZY_TRAILER = /^[^\S\n]*Lazy-(?:Sub)?task[^\S\n]*:.*\n?/gim;

/** A footer of Conventional Commits. It runs to the next footer, or to the end of its paragraph. */
const BREAKING_NOTE = /^BREAKING CHANGE: .*(?:\n(?![\w-]+(?:: | #)|BREAKING CHANGE: ).+)*\n?/gm;

/** That convention also writes a footer as "Refs #12". */
const FOOTER_WITHOUT_COLON = /^([\w-]+) (?=#\d+(?:, #\d+)*$)/gm;

/** Only Lazy writes `Lazy-Task` and `Lazy-Subtask`, so such a line in anyone's text is dropped. */
export function withoutLazyTrailers(text: string): string {
  return text.replace(LAZY_TRAILER, "");
}

/** The tasks that a commit of Lazy's landed. */
export function landedCodes(trailers: string[]): string[] {
  return trailers.flatMap((line) => /^Lazy-(?:Task|Subtask): (\S+)$/.exec(line)?.[1] ?? []);
}

export function isBreakingNote(line: string): boolean {
  return line.startsWith("BREAKING CHANGE: ");
}

export function takeBreakingNotes(text: string): { notes: string[]; rest: string } {
  const notes = (text.match(BREAKING_NOTE) ?? []).map((note) => note.trimEnd());
  return { notes, rest: text.replace(BREAKING_NOTE, "") };
}

/** A message's breaking changes, and the rest of it with its other footers as git reads trailers. */
export function asGitReadsFooters(message: string): { notes: string[]; rest: string } {
  const { notes, rest } = takeBreakingNotes(message);
  return { notes, rest: rest.replace(FOOTER_WITHOUT_COLON, "$1: ") };
}

/** Those of `trailers` that repeat neither an earlier one nor one that is `present`. */
export function distinctTrailers(trailers: string[], present: string[]): string[] {
  // Gerrit refuses a commit with two Change-Ids.
  const keyOf = (line: string) => line.toLowerCase().replace(/^(change-id):.*|\s+/g, "$1");
  const seen = new Set(present.map(keyOf));
  return trailers.filter((line) => !seen.has(keyOf(line)) && seen.add(keyOf(line)));
}
