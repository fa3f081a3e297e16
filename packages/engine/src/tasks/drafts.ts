import { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { topics } from "../topics";

/** Stores feedback that no turn has taken, in place of the draft `replaces` or of one with the same words. */
export async function keepDraft(
  engine: Engine,
  draft: { taskId: string; authorId: string; text: string },
  replaces?: string,
): Promise<string> {
  const { taskId, authorId, text } = draft;
  const [kept] = await engine.db.feedback.updateManyAndReturn({
    where: { taskId, authorId, turnId: null, ...(replaces ? { id: replaces } : { text }) },
    data: { text },
    select: { id: true },
  });
  return (kept ?? (await engine.db.feedback.create({ data: draft, select: { id: true } }))).id;
}

export const discardDraftInput = taskInput.extend({ draft_id: z.uuid() });

export async function discardDraft(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof discardDraftInput>,
): Promise<void> {
  const { task } = await findTask(engine, caller, input, "steer");
  await engine.db.feedback.deleteMany({
    where: { id: input.draft_id, taskId: task.id, authorId: caller.userId, turnId: null },
  });
  engine.signals.publish([topics.task(task.id)]);
}
