import { randomBytes } from "node:crypto";
import type { Step } from "@lazy/core/runner/protocol";
import { plural } from "@lazy/core/text/plural";
import type { NoteSource, Said } from "../harnesses/harness";
import { createMutex } from "../mutex";
import { pause } from "../repeat";
import type { OpenTurn } from "./open-turn";
import type { TurnRun } from "./run";

/** The agent waits for this before each request, and must work on while the server is away. */
const LONGEST_WAIT_MS = 3000;
/** A harness writes its files a little after it prints. */
const SAVE_AFTER_MS = 500;

/**
 * Fetches the notes that are written while a step runs. One that never reaches the model stays unread, and the
 * `notes` step hands it over.
 */
export function liveNotes(
  run: TurnRun,
  { saves, attachments }: OpenTurn,
  step: Step,
  over: AbortSignal,
): NoteSource {
  const { server } = run.context;
  const mutex = createMutex();
  const known: string[] = [];
  const unanswered: { ids: string[]; mark: string }[] = [];

  /** A slow download goes on while the agent works, and its note goes with a later request. */
  async function fetchNotes() {
    const notes = await server.notes({ lease: run.assignment.lease, step: step.index, known });
    if (!notes || over.aborted) return null;
    return { ...notes, pictures: await attachments.fetch(notes.attachments) };
  }

  async function take(takesPictures: boolean): Promise<Said | null> {
    const answered = new AbortController();
    const notes = await Promise.race([
      fetchNotes().catch(run.onError),
      pause(LONGEST_WAIT_MS, answered.signal),
    ]);
    answered.abort();
    if (!notes || over.aborted) return null;
    const { ids } = notes;
    const pictures = takesPictures ? notes.pictures : [];
    const prompt = await attachments.explain(notes.prompt, notes.attachments, pictures);
    const mark = `delivery ${randomBytes(6).toString("hex")}`;
    known.push(...ids);
    unanswered.push({ ids, mark });
    run.transcript.notice("info", `Lazy hands the agent ${plural(ids.length, "new note")}.`);
    return { text: `${prompt}\n(Lazy, ${mark})`, pictures };
  }

  return {
    take: async ({ takesPictures }) => (step.takes_notes ? mutex("notes", () => take(takesPictures)) : null),
    onAnswer(answer) {
      if (unanswered.length === 0) return;
      for (const { ids, mark } of unanswered.splice(0)) saves.noteRead({ ids, marks: [mark, answer] });
      // So that the page soon shows them as read.
      void pause(SAVE_AFTER_MS, over).then(() => (over.aborted ? null : saves.save().catch(run.onError)));
    },
  };
}
