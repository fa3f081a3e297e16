import { isLazyError, LazyError } from "@lazy/core/errors";
import { looksLikeId } from "@lazy/core/tasks/codes";
import type { DraftKind } from "@lazy/core/tasks/views";
import { z } from "zod";
import { storedReceipt } from "../../kernel/access/act";
import type { Person, Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { enqueueUploadSweep } from "../../kernel/files/uploads";
import { lockProject } from "../../kernel/locks";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";

type Words = {
  task: { id: string; projectId: string };
  kind: DraftKind;
  text: string;
  /** The ids of the uploads that go with the text. */
  attachments: string[];
  replaces?: string | undefined;
};

/**
 * Stores a person's text as a draft before `send` can fail.
 * `send` must delete the draft in the transaction that uses the text.
 */
export async function withDraft<Sent>(
  engine: Engine,
  caller: Steerer,
  words: Words,
  send: (draftId: string | null) => Promise<Sent>,
): Promise<Sent> {
  // An agent or a builder keeps its text in its own conversation, and that text must never be sent as the
  // person's.
  if (caller.kind === "turn" || caller.actor === "builder") return send(null);
  const draftId = await keepDraft(engine, caller, words);
  try {
    return await send(draftId);
  } catch (error) {
    // Another try of the same send may have succeeded, and then there is nothing to keep.
    if (await storedReceipt(engine, caller)) {
      await engine.db.draft.deleteMany({ where: { id: draftId } });
      engine.signals.publish([topics.task(words.task.id)]);
      throw error;
    }
    if (!isLazyError(error)) throw error;
    // Store the draft again, because a concurrent request may have consumed it.
    const draft_id = await keepDraft(engine, caller, { ...words, replaces: draftId });
    engine.signals.publish([topics.task(words.task.id)]);
    const kept = `Your ${words.kind === "ask" ? "question" : "feedback"} is kept as a draft.`;
    throw new LazyError(error.code, `${error.message} ${kept}`, { ...error.details, draft_id });
  }
}

/** Overwrites the draft that this one replaces, or one with the same text. */
async function keepDraft(engine: Engine, { userId: authorId }: Person, words: Words): Promise<string> {
  const { db } = engine;
  const { task, kind, text, attachments, replaces } = words;
  const taskId = task.id;
  const [kept] = await db.draft.updateManyAndReturn({
    where: { taskId, authorId, ...(replaces ? { id: replaces } : { text }) },
    data: { text, kind },
    select: { id: true },
  });
  const { id } =
    kept ?? (await db.draft.create({ data: { taskId, authorId, kind, text }, select: { id: true } }));
  if (kept || attachments.length)
    await holdUploads(engine, { id, authorId, projectId: task.projectId }, attachments);
  return id;
}

/** Makes these the draft's uploads. An id that is wrong is left for the send to refuse. */
function holdUploads(
  engine: Engine,
  draft: { id: string; authorId: string; projectId: string },
  ids: string[],
): Promise<void> {
  const { id: draftId, authorId: userId, projectId } = draft;
  const held = ids.filter(looksLikeId);
  return transact(engine, async (change) => {
    const { tx } = change;
    await lockProject(change, projectId);
    const dropped = await tx.upload.updateMany({
      where: { draftId, id: { notIn: held } },
      data: { draftId: null },
    });
    if (dropped.count) await enqueueUploadSweep(change, projectId);
    // Another try of the same send may have used the draft up.
    if (await tx.draft.count({ where: { id: draftId } }))
      await tx.upload.updateMany({ where: { id: { in: held }, projectId, userId }, data: { draftId } });
  });
}

/** A draft that is sent with no word on its attachments takes them along. */
export async function uploadsOfDraft({ db }: Engine, caller: Steerer, draftId?: string): Promise<string[]> {
  if (!draftId || caller.kind === "turn") return [];
  const where = { draftId, userId: caller.userId };
  return (await db.upload.findMany({ where, orderBy: { createdAt: "asc" } })).map(({ id }) => id);
}

export const discardDraftInput = taskInput.extend({ draft_id: z.uuid() });

export async function discardDraft(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof discardDraftInput>,
): Promise<void> {
  const { task } = await findTask(engine, caller, input, "steer");
  const where = { id: input.draft_id, taskId: task.id, authorId: caller.userId };
  await transact(engine, async (change) => {
    if (await change.tx.upload.count({ where: { draft: where } }))
      await enqueueUploadSweep(change, task.projectId);
    await change.tx.draft.deleteMany({ where });
    change.signal(topics.task(task.id));
  });
}
