import { open } from "node:fs/promises";
import { Readable } from "node:stream";
import { LazyError } from "@lazy/core/errors";
import { hashedFilePath } from "@lazy/git/hashed-files";
import { create as contentDisposition } from "content-disposition";
import parseRange from "range-parser";
import { kindOf } from "./content-type";

export type SentFile = { name: string; oid: string; bytes: number; contentType: string };

/** A page asks for each thumbnail, and a player for each range, so each counts as this much of a call. */
export const DOWNLOAD_CALLS = 0.05;

/** The bytes are untrusted, and are served from the origin that holds people's sessions. */
const INERT = {
  "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Resource-Policy": "same-origin",
  // Each use is authorised again, and compression would shift a range.
  "Cache-Control": "private, no-cache, no-transform",
};

/** The browser's own player fetches the file again, with the session. It needs no script. */
const PLAYER_POLICY = "sandbox allow-same-origin; default-src 'none'; media-src 'self'";

export const fileGone = (): LazyError =>
  new LazyError("not_found", "File not found. It may have been replaced: look at its task for the newest.");

/** Answers with a stored file, or with the one range of it that the request asks for. */
export async function sendFile(request: Request, folder: string, file: SentFile): Promise<Response> {
  const { name, oid, bytes, contentType } = file;
  const headers = new Headers({ ...INERT, ETag: `"${oid}"`, "Accept-Ranges": "bytes" });
  if (kindOf(contentType) === "video") headers.set("Content-Security-Policy", PLAYER_POLICY);
  if (request.headers.get("if-none-match") === headers.get("etag"))
    return new Response(null, { status: 304, headers });
  const ranges = parseRange(bytes, request.headers.get("range") ?? "", { combine: true });
  if (ranges === -1) {
    headers.set("Content-Range", `bytes */${bytes}`);
    return new Response(null, { status: 416, headers });
  }
  const range = ranges !== -2 && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
  if (range) headers.set("Content-Range", `bytes ${range.start}-${range.end}/${bytes}`);
  headers.set("Content-Length", String(range ? range.end - range.start + 1 : bytes));
  headers.set("Content-Type", contentType);
  const type = kindOf(contentType) === "other" ? "attachment" : "inline";
  headers.set("Content-Disposition", contentDisposition(name, { type }));
  const init = { status: range ? 206 : 200, headers };
  if (request.method === "HEAD") return new Response(null, init);
  const opened = await open(hashedFilePath(folder, oid)).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? fileGone() : error;
  });
  return new Response(Readable.toWeb(opened.createReadStream(range)) as ReadableStream, init);
}
