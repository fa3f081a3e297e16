import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { attachmentName } from "@lazy/core/attachments/names";
import { whyNotAttachable } from "@lazy/core/attachments/refusals";
import type { UploadView } from "@lazy/core/attachments/views";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { createMask } from "@lazy/core/text/mask";
import { describeSize } from "@lazy/core/text/size";
import { type Chunks, moveHashedFile, withUnnamedFile } from "@lazy/git/hashed-files";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { uploadsFolder } from "../../kernel/files/file-store";
import { type Received, receiveFile } from "../../kernel/files/receive-file";
import { requireRoom } from "../../kernel/files/repository-room";
import { enqueueUploadSweep, uploadView } from "../../kernel/files/uploads";
import { lockProject } from "../../kernel/locks";
import { projectSecrets } from "../../kernel/project-variables";
import { transact } from "../../kernel/transact";
import { makePicture } from "./make-picture";
import { UNSENT_MS } from "./sweep-uploads";

export const uploadFileInput = projectInput.extend({ name: z.string().max(LIMITS.addressChars) });

/** Stores a file that a person is about to send. Until they do, nobody else can see it. */
export async function uploadFile(
  engine: Engine,
  caller: Person,
  { chunks, bytes, ...input }: z.infer<typeof uploadFileInput> & { chunks: Chunks; bytes: number },
): Promise<UploadView> {
  const projectId = (await findProject(engine, caller, input.project, "steer")).project.id;
  const secrets = await projectSecrets(engine, projectId);
  const name = attachmentName(createMask(secrets.map(({ value }) => value)).text(input.name));
  const refusal = whyNotAttachable({ name, bytes });
  if (refusal) throw new LazyError(bytes ? "over_limit" : "invalid", refusal);

  const id = randomUUID();
  const folder = uploadsFolder(engine.env, projectId, id);
  const store = (file: Received, picture: Omit<Received, "path"> | null) =>
    transact(engine, async (change) => {
      await lockProject(change, projectId);
      const content = { oid: file.oid, bytes: file.size, contentType: file.contentType };
      const shown = {
        pictureOid: picture?.oid,
        pictureBytes: picture?.size,
        pictureType: picture?.contentType,
      };
      const upload = await change.tx.upload.create({
        data: { id, projectId, userId: caller.userId, name, ...content, ...shown, createdAt: change.now },
      });
      await enqueueUploadSweep(change, projectId, new Date(+change.now + UNSENT_MS));
      for (const part of new Set([file, picture])) await part?.keep();
      return uploadView(engine.env, upload);
    });
  try {
    const room = await requireRoom(engine, projectId);
    if (bytes > room)
      throw new LazyError(
        "over_limit",
        `It is ${describeSize(bytes)}, and the project has room for ${describeSize(room)}. Ask the operator to raise LAZY_REPOSITORY_MB or LAZY_TEAM_DISK_MB.`,
      );
    // The file may be there to show a fault in how its encoding is read.
    return await receiveFile(folder, { chunks, bytes, secrets, keepsEncoding: true }, async (file) => {
      const picture = await makePicture(file);
      if (!picture?.copy) return store(file, picture && file);
      return withUnnamedFile(folder, Readable.from([picture.copy]), (copy, path) =>
        store(file, {
          ...copy,
          contentType: picture.type,
          keep: () => moveHashedFile(folder, copy.oid, path),
        }),
      );
    });
  } catch (error) {
    throw isLazyError(error)
      ? new LazyError(error.code, `${name} was not attached. ${error.message}`)
      : error;
  }
}
