// biome-ignore-all lint/suspicious/noControlCharactersInRegex: a terminal's escape sequences are removed
import { harmless } from "@lazy/core/text/harmless";

const PAGE_BYTES = 64 * 1024;
/** A page runs on to the end of its last line, if that comes this soon. */
const OVERRUN_BYTES = 4096;

/** Colours, cursor movements, titles and links. */
const ESCAPES = /\x1b\[[0-9;:?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)/g;

/** The last page takes a remainder that the one before it could have run over. */
export const pageCount = (bytes: number): number =>
  Math.max(1, Math.ceil((bytes - OVERRUN_BYTES - 4) / PAGE_BYTES));

/** The bytes to ask for, as a Range header has them. Pages count from 0. */
export const pageRange = (page: number): [first: number, last: number] => [
  page * PAGE_BYTES,
  (page + 1) * PAGE_BYTES + OVERRUN_BYTES + 3,
];

/** Where one page gives way to the next: after a line if possible, and never inside a character. */
function boundary(bytes: Uint8Array, from: number): number {
  const newline = bytes.subarray(from, from + OVERRUN_BYTES).indexOf(0x0a);
  if (newline >= 0) return from + newline + 1;
  let at = from;
  while (at < from + 3 && (bytes[at] ?? 0) >> 6 === 0b10) at++;
  return at;
}

/** A page's text, from the bytes of its `pageRange`. A page of UTF-16 may end within a line. */
export function pageText(bytes: Uint8Array, page: number, pages: number, utf16?: string): string {
  const start = page === 0 || utf16 ? 0 : boundary(bytes, 0);
  const end = page === pages - 1 ? bytes.length : utf16 ? PAGE_BYTES : boundary(bytes, PAGE_BYTES);
  return harmless(new TextDecoder(utf16).decode(bytes.subarray(start, end)).replace(ESCAPES, ""));
}
