import { isLazyError, LazyError } from "@lazy/core/errors";
import { FILES_PATH } from "@lazy/core/evidence/files";
import { LIMITS } from "@lazy/core/limits";
import { describeIssues } from "@lazy/core/text/inputs";
import { z } from "zod";
import { once } from "../../kernel/access/act";
import { requireCaller } from "../../kernel/access/caller";
import { admitCaller, sessionOf, tokenOf } from "../../kernel/access/resolve-caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { errorResponse } from "../../kernel/error-response";
import { attachedFolder } from "../../kernel/files/file-store";
import { readUpload } from "../../kernel/files/read-upload";
import { DOWNLOAD_CALLS, fileGone, sendFile } from "../../kernel/files/send-file";
import { projectName } from "../../kernel/places";
import { attachFile, attachInput } from "./attach-file";

const uploadInput = attachInput.extend({ bytes: z.coerce.number().int().min(1) });

/** `PUT /api/files` from a turn's gateway, and `GET /api/files/ID/NAME` for people. */
export async function serveFiles(engine: Engine, request: Request): Promise<Response> {
  try {
    return await (request.method === "PUT" ? upload : download)(engine, request);
  } catch (thrown) {
    return errorResponse(engine, thrown, "An attached file could not be transferred");
  }
}

async function upload(engine: Engine, request: Request): Promise<Response> {
  const caller = {
    ...requireCaller(await admitCaller(engine, tokenOf(request)), "turn"),
    idempotencyKey: request.headers.get("idempotency-key") ?? undefined,
  };
  const { data, error } = uploadInput.safeParse(Object.fromEntries(new URL(request.url).searchParams));
  if (!data) throw new LazyError("invalid", describeIssues(error));
  await readUpload(request, LIMITS.attachedFileBytes, (chunks) =>
    once(engine, caller, () => attachFile(engine, caller, { ...data, chunks })),
  );
  return Response.json({});
}

async function download(engine: Engine, request: Request): Promise<Response> {
  const credential = tokenOf(request) ?? sessionOf(engine, request);
  const caller = requireCaller(await admitCaller(engine, credential, DOWNLOAD_CALLS), "person");
  const [, given] = new URL(request.url).pathname.slice(FILES_PATH.length).split("/");
  const { data: id } = z.uuid().safeParse(given);
  const file =
    id &&
    (await engine.db.attachedFile.findUnique({
      where: { id },
      omit: { edits: true, additions: true },
      include: { task: { select: { project: { select: { id: true, slug: true, team: true } } } } },
    }));
  if (!file) throw fileGone();
  const { project } = file.task;
  await findProject(engine, caller, projectName({ team: project.team, project }), "read").catch((error) => {
    // That error would tell an outsider the project's name.
    throw isLazyError(error, "not_found") ? fileGone() : error;
  });
  return sendFile(request, attachedFolder(engine.env, project.id, file.taskId), file);
}
