// biome-ignore-all lint/suspicious/noControlCharactersInRegex: text is told from binary by them
import type { FileKind } from "@lazy/core/evidence/files";
import { decodeStrictly, decodeText } from "@lazy/core/text/decode";
import { fileTypeFromBuffer } from "file-type";

/** HTML, SVG and all other text have this type, so no browser runs them. */
export const TEXT = "text/plain; charset=utf-8";
const BINARY = "application/octet-stream";

/** What browsers show and cannot run. No other type is ever sent. */
const SHOWN = /^(image\/(a?png|jpeg|gif|webp|avif)|video\/(webm|mp4|quicktime))$/;

const UNPRINTABLE = /[\x00-\x06\x0e-\x1a\x1c-\x1f\uFFFD]/g;
/** A log may have stray bytes, or be in a legacy encoding. Compressed data has five times this share. */
const MOST_UNPRINTABLE = 0.1;

/** The type to serve a file as, judged by its start. */
export async function contentTypeOf(start: Buffer): Promise<string> {
  const detected = (await fileTypeFromBuffer(start).catch(() => undefined))?.mime;
  if (detected === "application/pdf") return BINARY;
  // Some signatures are ordinary words: a log may begin with "GIF".
  if (decodeStrictly(start, { isCut: true }) !== null) return TEXT;
  if (detected) return SHOWN.test(detected) ? detected : BINARY;
  const text = decodeText(start);
  return (text.match(UNPRINTABLE)?.length ?? 0) <= text.length * MOST_UNPRINTABLE ? TEXT : BINARY;
}

export function kindOf(contentType: string): FileKind {
  return (["image", "video", "text"] as const).find((kind) => contentType.startsWith(`${kind}/`)) ?? "other";
}
