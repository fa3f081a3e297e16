import { createReadStream } from "node:fs";
import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { decodeText } from "@lazy/core/text/decode";
import { Failure, invalid } from "../failure";

/** UTF-16 with CRLF can be four times the size of the text that it holds. */
const FILE_BYTES = 4 * LIMITS.promptBytes + 2;

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "you may not read it",
};

const nameOf = (file: string) => (file === "-" ? "Standard input" : file);

/** A file as any editor saves it; `-` is standard input. An empty one is most likely the wrong one. */
export async function readText(file: string): Promise<string> {
  const text = await readTextOrNothing(file);
  if (!text.trim())
    throw invalid(`${nameOf(file)} is empty, so nothing was sent. Give a file that holds the text.`);
  return text;
}

export async function readTextOrNothing(file: string): Promise<string> {
  const name = nameOf(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= FILE_BYTES) continue;
      const limit = `${LIMITS.promptBytes / 1024 ** 2} MB`;
      throw invalid(
        `${name} is over the limit of ${limit}. Put longer material in the repository, and name the file.`,
      );
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw invalid(`${name} cannot be read: ${cause}. Give the path of a text file, or - for standard input.`);
  }
  const text = decodeText(Buffer.concat(chunks));
  if (isBinary(text))
    throw invalid(
      `${name} is a binary file, not text, so nothing was sent. Give a text file, or put it in the repository and name it.`,
    );
  return text;
}

const STRAY_CONTROLS = 2;

/** By its NULs, or if it is too short to have any, by its other controls. A log's escapes are text. */
function isBinary(text: string): boolean {
  const controls = text.replaceAll("\u001b", "").match(/[^\P{Cc}\s]/gu) ?? [];
  const nuls = controls.filter((control) => control === "\0");
  return nuls.length > STRAY_CONTROLS || controls.length > Math.max(STRAY_CONTROLS, text.length / 20);
}
