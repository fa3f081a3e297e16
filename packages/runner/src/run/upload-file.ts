import { LazyError } from "@lazy/core/errors";
import { FILES_PATH } from "@lazy/core/evidence/files";
import { describeSize } from "@lazy/core/text/size";
import { fetchServer } from "@lazy/network/fetch-server";
import type { FileUpload } from "../gateway/mcp-route";
import { failureIn, STREAMED } from "../server-calls";
import { measureAttachable, readAttachable } from "../worktree/read-attachable";
import type { OpenTurn } from "./open-turn";
import type { TurnRun } from "./run";

/** Streams the file of a `lazy_attach` from the sandbox to the server. Each try reads it again. */
export async function uploadFile(
  { context, assignment }: TurnRun,
  { worktree: { box }, saves }: OpenTurn,
  { path, wanted, key, signal }: FileUpload,
): Promise<void> {
  const size = await measureAttachable(box, path);
  if (size > wanted.max_bytes)
    throw new LazyError("over_limit", `The file is ${describeSize(size)}, and ${wanted.limit}`);
  // The server ties the file to the last save, so that must include the uncommitted changes.
  await saves.save();
  const query = new URLSearchParams({ path: wanted.name, caption: wanted.caption, bytes: String(size) });
  const headers = { authorization: `Bearer ${assignment.turn_token}`, "idempotency-key": key };
  await context.repeat(async () => {
    const { bytes } = readAttachable(box, path, size);
    try {
      const init = { ...STREAMED, method: "PUT", headers, body: bytes, duplex: "half", signal };
      const response = await fetchServer(`${context.serverUrl}${FILES_PATH}?${query}`, init as RequestInit);
      if (response.ok) return await response.body?.cancel();
      const words = `The server, or a proxy before it, answered the upload with ${response.status}. Try a smaller file.`;
      throw await failureIn(response, words);
    } finally {
      bytes.destroy();
    }
  }, signal);
}
