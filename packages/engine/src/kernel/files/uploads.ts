import { ATTACHMENTS_PATH, type UploadView } from "@lazy/core/attachments/views";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { looksLikeId } from "@lazy/core/tasks/codes";
import type { Prisma, Transaction, Upload } from "@lazy/db/client";
import type { Change } from "../change";
import type { Env } from "../env";
import { kindOf } from "./content-type";

// An upload is kept while something holds it. The project's lock guards that against the sweep.

/** The holders that show an upload to the whole project. */
export const SHARED: Prisma.UploadWhereInput[] = [{ attachments: { some: {} } }, { schedules: { some: {} } }];

export const UNHELD: Prisma.UploadWhereInput = { NOT: SHARED, draftId: null };

/** A person's own uploads, each once, in the order given. */
export async function findUploads(
  db: Transaction,
  owner: { projectId: string; userId: string },
  ids: string[] = [],
): Promise<Upload[]> {
  if (ids.length === 0) return [];
  const found = await db.upload.findMany({ where: { ...owner, id: { in: ids.filter(looksLikeId) } } });
  return [...new Set(ids)].map((id) => {
    const upload = found.find((one) => one.id === id);
    if (upload) return upload;
    throw new LazyError(
      "not_found",
      `attachments: ${id} is not the id of an upload of yours in this project. One that is not sent is kept for ${LIMITS.unsentUploadDays} days. Upload the file again.`,
    );
  });
}

/** Call this when an upload is new, and when a holder lets go of one. */
export async function enqueueUploadSweep(
  change: Change,
  projectId: string,
  dueAt = change.now,
): Promise<void> {
  const job = "uploads.sweep";
  // One that is due may be running, and have looked already.
  const where = { job, subjectId: projectId, dueAt: { gt: change.now, lte: dueAt } };
  if (!(await change.tx.outbox.count({ where }))) await change.enqueue(job, projectId, dueAt);
}

/** `known` is the attachment that the upload is shown as, if it is one. */
export function uploadView(
  env: Env,
  upload: Upload,
  known: { id: string; name: string } = upload,
): UploadView {
  const { id, name } = known;
  const url = `${env.publicUrl}${ATTACHMENTS_PATH}/${id}/${encodeURIComponent(name)}`;
  const picture_url = upload.pictureOid && `${url}?picture`;
  return { id, name, kind: kindOf(upload.contentType), bytes: upload.bytes, url, picture_url };
}
