import { freeAttachmentName } from "@lazy/core/attachments/names";
import { whyTooMany } from "@lazy/core/attachments/refusals";
import { LazyError } from "@lazy/core/errors";
import type { AttachmentView } from "@lazy/core/tasks/views";
import { nameSome } from "@lazy/core/text/name-some";
import type { Prisma, Transaction } from "@lazy/db/client";
import { type By, signed } from "../kernel/access/by";
import type { Steerer } from "../kernel/access/caller";
import type { Change } from "../kernel/change";
import type { Env } from "../kernel/env";
import { enqueueUploadSweep, findUploads, UNHELD, uploadView } from "../kernel/files/uploads";
import { addInput } from "./inputs";

// A task's attachments. Each belongs to an input, and is heard with it. Writing needs the project's lock and the task's.

type OfTask = { id: string; code: string; projectId: string };

/** An upload's id, with the name that it should have. A row of `Upload` will do. */
export type Attachable = { id: string; name: string };

export const ATTACHMENTS = {
  include: { upload: true, input: { omit: { text: true } } },
  orderBy: { serial: "asc" },
} satisfies Prisma.AttachmentFindManyArgs;

export type Attachment = Prisma.AttachmentGetPayload<typeof ATTACHMENTS>;

async function findByName(db: Transaction, task: OfTask, names: string[]) {
  const all = await db.attachment.findMany({ where: { taskId: task.id }, orderBy: { serial: "asc" } });
  return [...new Set(names)].map((name) => {
    const found = all.find((one) => one.name === name);
    if (found) return found;
    const has = all.length ? nameSome(all.map((one) => one.name)) : "none";
    throw new LazyError("not_found", `${task.code} has no attachment named ${name}. It has ${has}.`);
  });
}

/** What a request's `attachments` stands for: a person's own uploads, or those of an agent's own task. */
export async function findAttachable(
  db: Transaction,
  caller: Steerer,
  projectId: string,
  given: string[] = [],
): Promise<Attachable[]> {
  if (caller.kind === "person") return findUploads(db, { projectId, userId: caller.userId }, given);
  const own = given.length ? await findByName(db, caller.task, given) : [];
  return own.map(({ uploadId, name }) => ({ id: uploadId, name }));
}

/** Gives the files to the task: with the words of `inputId`, or else to the task itself. */
export async function addAttachments(
  change: Change,
  { id: taskId }: { id: string },
  by: By,
  given: Attachable[],
  inputId?: string,
): Promise<void> {
  if (given.length === 0) return;
  const had = await change.tx.attachment.findMany({ where: { taskId } });
  // New words may show a file again, but the task itself needs it only once.
  const files = inputId ? given : given.filter(({ id }) => !had.some(({ uploadId }) => uploadId === id));
  if (files.length === 0) return;
  const refusal = whyTooMany(had.length, files);
  if (refusal) throw new LazyError("over_limit", refusal);
  const taken = had.map(({ name }) => name);
  const input = inputId ?? (await addInput(change, by, { taskId, kind: "attachment" }));
  const data = files.map((file) => {
    const name = freeAttachmentName(file.name, taken);
    taken.push(name);
    return { taskId, uploadId: file.id, inputId: input, name };
  });
  await change.tx.attachment.createMany({ data });
}

/** A file that nothing else holds is erased at once, since it may have been attached by mistake. */
export async function removeAttachments(change: Change, task: OfTask, names: string[] = []): Promise<void> {
  if (names.length === 0) return;
  const { tx } = change;
  const removed = await findByName(tx, task, names);
  await tx.attachment.deleteMany({ where: { id: { in: removed.map(({ id }) => id) } } });
  await tx.turnInput.deleteMany({
    where: { taskId: task.id, kind: "attachment", attachments: { none: {} } },
  });
  await tx.upload.deleteMany({ where: { id: { in: removed.map(({ uploadId }) => uploadId) }, ...UNHELD } });
  await enqueueUploadSweep(change, task.projectId);
}

export function attachedOn({ input: { kind } }: Attachment): AttachmentView["on"] {
  if (kind === "attachment") return "task";
  return kind === "feedback" || kind === "question" ? kind : "note";
}

export function attachmentView(env: Env, attachment: Attachment): AttachmentView {
  const { upload, input } = attachment;
  const on = attachedOn(attachment);
  return {
    ...uploadView(env, upload, attachment),
    on,
    turn: input.fromTurn,
    note: on === "note" ? input.id : null,
    delivered_in_turn: input.heardInTurn,
    ...signed(input),
  };
}
