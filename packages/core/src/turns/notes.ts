import { LIMITS } from "../limits";
import { type Cause, isTrigger, kindOf } from "./budgets";

/** A note that no saved conversation holds yet. */
export type PendingNote = {
  /** The turn that was to hand it over, if any was. */
  dueInTurn: number | null;
  /** It has been in a prompt. */
  sent: boolean;
  /** It is reason for a turn. */
  wakes: boolean;
  actor: string;
  forgeCause: string | null;
};

/** Whether a new turn is to carry this note. A resume brings no new words, but repeats those that were lost. */
export function carriesNote(cause: Cause, note: PendingNote): boolean {
  // What Lazy itself has to tell, such as a revert, must not wait for a person's next feedback.
  const isLazys = note.actor === "system" && note.forgeCause === null;
  if (isTrigger(cause) || cause === "auto_fix") return note.dueInTurn !== null || note.wakes || isLazys;
  return cause === "resume" ? note.sent : kindOf(cause) === "work";
}

/** As many of the first notes as fit in one prompt, and always one. */
export function notesForOneStep<Note extends { text: string }>(notes: Note[]): Note[] {
  let room: number = LIMITS.noteCharsPerStep;
  return notes.filter(({ text }, at) => {
    room -= text.length;
    return at === 0 || room >= 0;
  });
}
