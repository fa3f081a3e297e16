import { withFileNames } from "./attachments-prompt";
import { joinSections, type Words } from "./briefing";
import { WHOLE_REPORT } from "./report";

const signed = (words: Words) => `### From ${words.author}\n\n${withFileNames(words)}`;

export function notesBlock(notes: Words[]): string[] {
  return notes.length === 0 ? [] : ["## NOTES ADDED SINCE YOUR LAST TURN", ...notes.map(signed)];
}

/** Delivers notes to an agent that is in the middle of its work. */
export function liveNotesPrompt(notes: Words[]): string {
  return joinSections([
    "## NOTES ADDED WHILE YOU WORK",
    ...notes.map(signed),
    "Take these into account before your next action, then go on. Say in your report what you did about them.",
  ]);
}

/** Delivers the notes that were written while the turn ran. */
export function notesPrompt(notes: Words[], isPlanning = false): string {
  return joinSections([
    `Before this turn closes: these notes arrived while you worked. ${isPlanning ? "Change your plan where they call for it." : "Act on any that call for it, and commit."}`,
    ...notesBlock(notes),
    WHOLE_REPORT,
  ]);
}
