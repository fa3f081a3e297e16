import { ATTACHMENTS_PATH } from "@lazy/core/attachments/views";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { looksLikeId } from "@lazy/core/tasks/codes";
import { describeIssues } from "@lazy/core/text/inputs";
import type { Upload } from "@lazy/db/client";
import { z } from "zod";
import { requireCaller, type Steerer } from "../../kernel/access/caller";
import { admitCaller, sessionOf, tokenOf } from "../../kernel/access/resolve-caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { errorResponse } from "../../kernel/error-response";
import { uploadsFolder } from "../../kernel/files/file-store";
import { readUpload } from "../../kernel/files/read-upload";
import { DOWNLOAD_CALLS, sendFile } from "../../kernel/files/send-file";
import { SHARED } from "../../kernel/files/uploads";
import { projectName } from "../../kernel/places";
import { uploadFile, uploadFileInput } from "./upload-file";

const uploadInput = uploadFileInput.extend({
  bytes: z
    .string("give the file's size, here or as Content-Length")
    .regex(/^\d{1,15}$/, "give a whole number")
    .transform(Number),
});

const gone = () =>
  new LazyError("not_found", "Attachment not found. It may have been removed: look at its task.");

/**
 * `PUT /api/attachments?project=…&name=…`, and `GET /api/attachments/ID/NAME`. No other site can upload with a
 * person's cookie, since a browser sends a PUT there only after a CORS preflight.
 */
export async function serveAttachments(engine: Engine, request: Request): Promise<Response> {
  try {
    const isUpload = request.method === "PUT";
    const credential = tokenOf(request) ?? sessionOf(engine, request);
    const caller = await admitCaller(engine, credential, isUpload ? 1 : DOWNLOAD_CALLS);
    if (!isUpload) return await download(engine, requireCaller(caller, "person", "turn"), request);
    const person = requireCaller(caller, "person");
    const query = Object.fromEntries(new URL(request.url).searchParams);
    return await readUpload(request, LIMITS.attachmentBytes, async (chunks) => {
      const { data, error } = uploadInput.safeParse({
        bytes: request.headers.get("content-length"),
        ...query,
      });
      if (!data) throw new LazyError("invalid", describeIssues(error));
      return Response.json(await uploadFile(engine, person, { ...data, chunks }));
    });
  } catch (thrown) {
    return errorResponse(engine, thrown, "An attachment could not be transferred");
  }
}

async function download(engine: Engine, caller: Steerer, request: Request): Promise<Response> {
  const { pathname, searchParams } = new URL(request.url);
  const [, id = ""] = pathname.slice(ATTACHMENTS_PATH.length).split("/");
  const file = looksLikeId(id) && (await findReadable(engine, caller, id));
  if (!file) throw gone();
  const folder = uploadsFolder(engine.env, file.projectId, file.id);
  if (!searchParams.has("picture")) return sendFile(request, folder, file);
  const { name, pictureOid: oid, pictureBytes: bytes, pictureType: contentType } = file;
  if (!oid || !bytes || !contentType) throw gone();
  return sendFile(request, folder, { name, oid, bytes, contentType });
}

/** `id` is an attachment's or an upload's. A turn reads only its own task's attachments. */
async function findReadable(engine: Engine, caller: Steerer, id: string): Promise<Upload | null> {
  const where = { id, ...(caller.kind === "turn" && { taskId: caller.task.id }) };
  const attachment = await engine.db.attachment.findUnique({ where, include: { upload: true } });
  if (caller.kind === "turn") return attachment?.upload ?? null;
  const upload = await engine.db.upload.findUnique({
    where: { id: attachment?.uploadId ?? id, OR: [{ userId: caller.userId }, ...SHARED] },
    include: { project: { select: { slug: true, team: true } } },
  });
  if (!upload) return null;
  const { project } = upload;
  await findProject(engine, caller, projectName({ team: project.team, project }), "read").catch((error) => {
    // That error would tell an outsider the project's name.
    throw isLazyError(error, "not_found") ? gone() : error;
  });
  return { ...upload, name: (attachment ?? upload).name };
}
