import type { Secret } from "@lazy/core/accept/leaks";
import { LazyError } from "@lazy/core/errors";
import { type Chunks, type HashedFile, moveHashedFile, withUnnamedFile } from "@lazy/git/hashed-files";
import { contentTypeOf, TEXT } from "./content-type";
import { asUtf8, maskSecrets, refuseSecrets, utf16Of } from "./without-secrets";

/** `keep` moves the file from `path` to its folder. Call it under the lock that guards the folder's sweep. */
export type Received = HashedFile & { contentType: string; path: string; keep(): Promise<void> };

const PIECE_BYTES = 256 * 1024;

/** Regroups the chunks, so that the first piece is enough to tell the type by. */
async function* piecesOf(chunks: Chunks, bytes: number): AsyncGenerator<Buffer> {
  const held: Uint8Array[] = [];
  let [read, passed] = [0, 0];
  for await (const chunk of chunks) {
    read += chunk.length;
    if (read > bytes) break;
    held.push(chunk);
    if (read - passed < PIECE_BYTES) continue;
    passed = read;
    yield Buffer.concat(held.splice(0));
  }
  if (read !== bytes)
    throw new LazyError(
      "invalid",
      "The file changed while it was read. Attach it again once it is complete.",
    );
  yield Buffer.concat(held);
}

/** Takes in an upload of `bytes` bytes, without the project's secrets. It is discarded unless `use` keeps it. */
export async function receiveFile<Made>(
  folder: string,
  upload: { chunks: Chunks; bytes: number; secrets: Secret[]; keepsEncoding?: boolean },
  use: (file: Received) => Promise<Made>,
): Promise<Made> {
  const rest = piecesOf(upload.chunks, upload.bytes);
  const start: Buffer = (await rest.next()).value;
  const type = await contentTypeOf(start);
  const utf16 = type === TEXT && upload.keepsEncoding && utf16Of(start);
  const contentType = utf16 ? `text/plain; charset=${utf16}` : type;
  async function* whole(): AsyncGenerator<Buffer> {
    yield start;
    yield* rest;
  }
  // Masked text is searched too, because a log can have UTF-16 in its middle.
  const pieces = contentType === TEXT ? maskSecrets(asUtf8(whole()), upload.secrets) : whole();
  return withUnnamedFile(folder, refuseSecrets(pieces, upload.secrets), (file, path) =>
    use({ ...file, contentType, path, keep: () => moveHashedFile(folder, file.oid, path) }),
  );
}
