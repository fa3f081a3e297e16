import { liveNotesPrompt } from "@lazy/core/prompts/notes-prompt";
import type { LiveNotes, NotesQuestion } from "@lazy/core/runner/protocol";
import { notesForOneStep } from "@lazy/core/turns/inputs";
import { takesLiveNotes } from "@lazy/core/turns/steps";
import { leased } from "../kernel/access/turn-token";
import type { Engine } from "../kernel/engine";
import { signalTask } from "../kernel/topics";
import { isStillDue, isUnsentArrival, markHanded, UNREAD, unreadInputs } from "../lifecycle/inputs";
import { handoverOf, underLease } from "./lease";
import { tellAttachments } from "./tell-attachments";

/** Hands a running agent the notes that are due. If the answer is lost, the next call gives them again. */
export async function handNotes(
  engine: Engine,
  { lease, step, known }: NotesQuestion,
): Promise<LiveNotes | null> {
  // This comes before each model request, and there is seldom a note, so the first look takes no lock.
  const where = { ...UNREAD, dueInTurn: { not: null }, task: { runs: { some: leased(lease) } } };
  const had = new Set(known);
  const waiting = await engine.db.turnInput.findMany({ where, select: { id: true } });
  if (waiting.every(({ id }) => had.has(id))) return null;

  return underLease(engine, lease, async (change, held) => {
    const { task, turn, run } = held;
    if (step !== run.stepIndex || !takesLiveNotes(run.stepName, turn.kind)) return null;
    const unread = await unreadInputs(change.tx, task.id);
    // A new child is left to the driver's wait, which would not end for it if this answer were lost.
    const due = unread.filter(
      (note) => !had.has(note.id) && !isUnsentArrival(note) && isStillDue(note, turn.sequence, run.attempt),
    );
    if (due.length === 0) return null;
    const notes = notesForOneStep(due);
    await markHanded(change, notes, { ...handoverOf(held), handedLive: true });
    signalTask(change, task);
    const words = { prompt: liveNotesPrompt(notes), inputs: notes, retells: false };
    return { ids: notes.map(({ id }) => id), ...(await tellAttachments(change, held, words)) };
  });
}
