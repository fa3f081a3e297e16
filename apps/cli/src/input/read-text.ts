import { createReadStream } from "node:fs";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { readUpTo } from "@lazy/core/read-up-to";
import { decodeStrictly, NOT_TEXT } from "@lazy/core/text/decode";
import { invalid } from "../failure";
import { printNote } from "../output/print";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "you may not read it",
};

export const whyUnreadable = (error: unknown): string =>
  CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);

type Advice = { tooLong: string; notText: string; limitBytes?: number };

const FOR_PROSE: Advice = {
  tooLong: "Shorten it, or give a task's agent the file with --attach.",
  notText: "Save it as UTF-8, or give a task's agent the file with --attach.",
};

export const FOR_SECRETS = {
  tooLong: "Check that it is the right file.",
  notText: "Check that it is the right file, and save it as UTF-8.",
};

export const nameOf = (file: string) => (file === "-" ? "Standard input" : file);

/**
 * Reads a file as any editor saves it; `-` is standard input.
 * An empty file is refused, as probably the wrong one.
 */
export async function readText(file: string, advice = FOR_PROSE): Promise<string> {
  const text = await readTextOrNothing(file, advice);
  if (!text.trim())
    throw invalid(`${nameOf(file)} is empty, so nothing was sent. Give a file that holds the text.`);
  return text;
}

export function readSecret(file: string): Promise<string> {
  return readText(file, FOR_SECRETS);
}

/** From standard input, which may be a terminal. */
export function readPastedSecret(what: string): Promise<string> {
  if (process.stdin.isTTY) printNote(`Paste the ${what}, then press Enter and Ctrl-D.`);
  return readSecret("-");
}

export async function readTextOrNothing(file: string, advice = FOR_PROSE): Promise<string> {
  const name = nameOf(file);
  const { limitBytes = LIMITS.promptBytes } = advice;
  // A file in UTF-16 with CRLF can be four times the size of its text.
  const fileBytes = 4 * limitBytes + 2;
  const stream = file === "-" ? process.stdin : createReadStream(file);
  const { bytes, truncated } = await readUpTo(stream, fileBytes).catch((error: unknown) => {
    const cause = whyUnreadable(error);
    throw invalid(`${name} cannot be read: ${cause}. Give the path of a text file, or - for standard input.`);
  });
  if (truncated)
    throw invalid(`${name} is over the limit of ${limitBytes / 1024 ** 2} MB. ${advice.tooLong}`);
  const text = decodeStrictly(bytes);
  if (text === null || isBinary(text))
    throw invalid(`${name} ${NOT_TEXT}, so nothing was sent. ${advice.notText}`);
  return text;
}

const STRAY_CONTROLS = 2;

/**
 * A short binary file can be valid UTF-8, but is full of control characters.
 * Escapes, as in a log, do not count.
 */
function isBinary(text: string): boolean {
  const controls = text.replaceAll("\u001b", "").match(/[^\P{Cc}\s]/gu) ?? [];
  return controls.length > Math.max(STRAY_CONTROLS, text.length / 20);
}
