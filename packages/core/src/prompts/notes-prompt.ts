import { joinSections, type Words } from "./briefing";
import { WHOLE_REPORT } from "./report";

export function notesBlock(notes: Words[]): string[] {
  if (notes.length === 0) return [];
  return [
    "## NOTES ADDED SINCE YOUR LAST TURN",
    ...notes.map(({ author, text }) => `### From ${author}\n\n${text}`),
  ];
}

/** Delivers the notes that were written while the turn ran. */
export function notesPrompt(notes: Words[]): string {
  return joinSections([
    "Before this turn closes: these notes arrived while you worked. Act on any that call for it, and commit.",
    ...notesBlock(notes),
    WHOLE_REPORT,
  ]);
}
