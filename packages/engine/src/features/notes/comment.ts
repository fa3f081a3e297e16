import { attachmentsInput } from "@lazy/core/attachments/refusals";
import { LazyError } from "@lazy/core/errors";
import { proseInput, referenceInput } from "@lazy/core/text/inputs";
import { isFromForge } from "@lazy/core/turns/inputs";
import type { TurnInput } from "@lazy/db/client";
import type { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { By } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { Task } from "../../kernel/task";
import { addAttachments, findAttachable } from "../../lifecycle/attachments";
import { changeTask } from "../../lifecycle/change-task";
import { addNote, NOTES } from "../../lifecycle/inputs";

export const commentInput = taskInput.extend({
  message: proseInput,
  attachments: attachmentsInput,
  edit: referenceInput
    .optional()
    .describe("The id of a note of yours that no agent has been shown, to replace its text."),
});

/** Saves a note and nothing else: it never starts a turn. */
export async function comment(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof commentInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const { message: text, edit: id } = input;
  if (!text && !input.attachments?.length) throw new LazyError("invalid", "message: this cannot be empty.");
  return actOn(engine, caller, scope, async (change, task, by) => {
    await changeTask(change, task, { kind: id ? "note_edited" : "note_added", by });
    const note = await (id
      ? editNote(change, task, by, { id, text })
      : addNote(change, task, by, { kind: "note", text }));
    const files = await findAttachable(change.tx, caller, task.projectId, input.attachments);
    await addAttachments(change, task, by, files, note.id);
    return note;
  });
}

async function editNote(
  { tx }: Change,
  task: Task,
  by: By,
  { id, text }: { id: string; text: string },
): Promise<{ id: string }> {
  const note = await tx.turnInput.findUnique({ where: { id, taskId: task.id, ...NOTES } });
  if (!note) throw new LazyError("not_found", `${task.code} has no note ${id}. Look for its id on the task.`);
  const fault = whyNotEditable(note, by);
  if (fault) throw fault;
  return tx.turnInput.update({ where: { id }, data: { text }, select: { id: true } });
}

export function whyNotEditable(note: TurnInput, by: By): LazyError | null {
  if (isFromForge(note)) return new LazyError("forbidden", "This note is from the forge. Edit it there.");
  if (note.userId !== by.userId || (by.actor !== "human" && note.author !== by.author))
    return new LazyError("forbidden", `This note is from ${note.author}. Add one of your own.`);
  return note.handedInTurn !== null
    ? new LazyError("wrong_status", "The agent has been shown this note. Add a new one.")
    : null;
}
