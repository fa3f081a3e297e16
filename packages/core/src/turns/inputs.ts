import { LIMITS } from "../limits";
import { isTrigger, kindOf } from "./budgets";
import type { Cause } from "./causes";
import type { Waker } from "./come-to-rest";

export const FORGE_KINDS = ["forge_comment", "forge_request", "failed_check"] as const;

/** The inputs that have a text of their own. A task's page lists them as its notes. */
export const NOTE_KINDS = ["note", "answer", "arrival", "revert", ...FORGE_KINDS] as const;

export type ForgeKind = (typeof FORGE_KINDS)[number];
export type NoteKind = (typeof NOTE_KINDS)[number];

/** Everything that must reach a task's agent exactly once. */
export type InputKind =
  NoteKind | "feedback" | "question" | "findings" | "rescue" | "approval" | "attachment";

/** An input that no saved conversation contains yet. */
export type UnreadInput = {
  kind: InputKind;
  /** The input is a reason for an automatic turn. */
  wakes: boolean;
  /** The turn that was meant to deliver the input, if any. */
  dueInTurn: number | null;
  /** The last turn that put the input in a prompt. */
  handedInTurn: number | null;
};

export function isNote({ kind }: { kind: InputKind }): boolean {
  return NOTE_KINDS.some((one) => one === kind);
}

export function isFromForge({ kind }: { kind: InputKind }): boolean {
  return FORGE_KINDS.some((one) => one === kind);
}

/**
 * Whether a new turn delivers this note.
 * A resume delivers no new note, but repeats those whose prompt was lost.
 */
export function carriesNote(cause: Cause, note: UnreadInput): boolean {
  // Lazy's own notes, such as of a revert, must not wait for a person's next feedback.
  const isFromLazy = note.kind === "arrival" || note.kind === "revert";
  if (isTrigger(cause) || cause === "auto_fix") return note.dueInTurn !== null || note.wakes || isFromLazy;
  return cause === "resume" ? note.handedInTurn !== null : kindOf(cause) === "work";
}

/** The reasons that these inputs give for an automatic turn. */
export function wakersOf(unread: UnreadInput[]): Waker[] {
  return unread
    .filter(({ wakes }) => wakes)
    .map(({ kind, dueInTurn }) => {
      if (kind === "arrival") return "child_added";
      if (kind === "failed_check") return "ci";
      // A member's request is that member's unblock only once.
      // If the turn crashes or fails, it counts as a comment.
      return kind === "forge_request" && dueInTurn === null ? "unblock" : "comment";
    });
}

/** As many of the first notes as fit in one prompt, and always at least one. */
export function notesForOneStep<Note extends { text: string }>(notes: Note[]): Note[] {
  let room: number = LIMITS.noteCharsPerStep;
  return notes.filter(({ text }, at) => {
    room -= text.length;
    return at === 0 || room >= 0;
  });
}
