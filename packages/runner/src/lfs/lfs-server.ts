import type { ReadableStream as WebStream } from "node:stream/web";
import type { LfsObject } from "@lazy/core/changes/lfs-pointer";
import { ERROR_CODES, type ErrorCode, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import {
  batchAnswerSchema,
  inBatches,
  LFS_MEDIA_TYPE,
  type ObjectAnswer,
  type Operation,
  objectPath,
} from "@lazy/core/runner/lfs-batch";
import type { Chunks } from "@lazy/git/hashed-files";
import { fetchServer } from "@lazy/network/fetch-server";
import { z } from "zod";
import type { Repeat } from "../repeat";
import { STREAMED } from "../server-calls";

/** The project's LFS objects on the server. Its links name its public address, so they are not used. */
export type LfsServer = {
  batch(operation: Operation, objects: LfsObject[]): Promise<ObjectAnswer[]>;
  download(object: LfsObject): Promise<Chunks>;
  /** `read` is called again for each try. Fails with `invalid` if the bytes are not the object's. */
  upload(object: LfsObject, read: () => Chunks): Promise<void>;
};

const refusalSchema = z.object({
  code: z.enum(Object.keys(ERROR_CODES) as ErrorCode[]),
  message: z.string(),
});

/** Every call rides out an outage. `signal` cuts only downloads short. */
export function connectLfsServer(
  repeat: Repeat,
  gitUrl: string,
  signed: Record<string, string>,
  signal?: AbortSignal,
): LfsServer {
  async function call(
    path: string,
    init: RequestInit,
    headers: Record<string, string> = {},
  ): Promise<Response> {
    const response = await fetchServer(`${gitUrl}/info/lfs/${path}`, {
      ...init,
      ...STREAMED,
      headers: { ...signed, ...headers },
    });
    if (response.ok) return response;
    const { data } = refusalSchema.safeParse(await response.json().catch(() => null));
    if (data) throw new LazyError(data.code, data.message);
    const words = `The server, or a proxy before it, answered an LFS request with ${response.status}.`;
    throw new LazyError(response.status >= 500 ? "internal" : "forbidden", words);
  }
  return {
    async batch(operation, objects) {
      const cut = operation === "download" ? signal : undefined;
      const answers: ObjectAnswer[] = [];
      for (const some of inBatches(objects, LIMITS.lfsObjectsPerBatch)) {
        const body = JSON.stringify({ operation, objects: some.map(({ oid, size }) => ({ oid, size })) });
        const ask = () =>
          call("objects/batch", { method: "POST", body, signal: cut }, { "Content-Type": LFS_MEDIA_TYPE });
        answers.push(...batchAnswerSchema.parse(await repeat(async () => (await ask()).json(), cut)).objects);
      }
      return answers;
    },
    async download(object) {
      const { body } = await repeat(() => call(objectPath(object), { signal }), signal);
      return body as WebStream<Uint8Array>;
    },
    upload: (object, read) =>
      repeat(async () => {
        const init = { method: "PUT", body: read(), duplex: "half" } as RequestInit;
        await (await call(objectPath(object), init)).arrayBuffer();
      }),
  };
}
