import { LazyError } from "@lazy/core/errors";
import { SAVE_AS_UTF8, tooLargeMessage } from "@lazy/core/imports/refusals";
import { LIMITS } from "@lazy/core/limits";
import { decodeStrictly, NOT_TEXT } from "@lazy/core/text/decode";
import type { Draft } from "@/client/use-draft";

/** What to import, as the API takes it. */
export type Source = {
  text?: string;
  file_name?: string;
  issues?: string;
  column?: string;
  header?: boolean;
};

/** A file stands in for the typed list, which is kept. */
export function sourceOf({ typed }: Draft): Source {
  if (typed("from") === "issues") return { issues: typed("label") ?? "" };
  return {
    text: typed("file_text") ?? typed("list") ?? "",
    file_name: typed("file_name") ?? "The list",
    column: typed("column"),
    header: typed("no_header") ? false : undefined,
  };
}

export function isSameSource(one: Source, other: Source): boolean {
  return (["text", "issues", "column", "header"] as const).every((field) => one[field] === other[field]);
}

/** A text that is too large would be refused only as a request that is. */
export function assertSmallEnough({ text = "", file_name = "" }: Source): void {
  if (new Blob([text]).size > LIMITS.importBytes) throw new LazyError("invalid", tooLargeMessage(file_name));
}

export async function readFile(file: File): Promise<string> {
  // In UTF-16 with CRLF, a file can be four times the size of its text.
  if (file.size > 4 * LIMITS.importBytes) throw new LazyError("invalid", tooLargeMessage(file.name));
  const bytes = await file.arrayBuffer().catch(() => {
    throw new LazyError("invalid", `${file.name} cannot be read. Choose a file, not a folder.`);
  });
  const text = decodeStrictly(Buffer.from(bytes));
  if (text === null) throw new LazyError("invalid", `${file.name} ${NOT_TEXT}. ${SAVE_AS_UTF8}`);
  if (!text.trim())
    throw new LazyError("invalid", `${file.name} is empty. Choose the file that holds the list.`);
  assertSmallEnough({ text, file_name: file.name });
  return text;
}
