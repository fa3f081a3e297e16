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

/** A file as any editor saves it; `-` is standard input. */
export async function readText(file: string): Promise<string> {
  const name = file === "-" ? "Standard input" : file;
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
  return decodeText(Buffer.concat(chunks));
}
