import { LazyError } from "../errors";
import { LIMITS } from "../limits";
import { harmless } from "../text/harmless";
import { findTable, type TableChoice } from "./find-table";
import { readMarkdown } from "./read-markdown";
import { readTable } from "./read-table";
import { tooLargeMessage } from "./refusals";
import type { Source } from "./rows";

/** Without what programs put around the text: BOMs, padding, Excel's `sep=` line, and a chat's code fence. */
function unwrapped(given: string): string {
  const text = harmless(given.replaceAll("\0", "")).replaceAll("\uFEFF", "").normalize();
  const [, inside] = /^```\w*\n(.*)\n```$/s.exec(text.trim()) ?? [];
  return (inside === undefined || inside.includes("\n```") ? text : inside).replace(/^sep=.\n/i, "");
}

/** Reads a list or a table, whichever the text is. `name` is what messages call it. */
export function readSource(name: string, given: string, choice: TableChoice = {}): Source {
  if (Buffer.byteLength(given) > LIMITS.importBytes) throw new LazyError("invalid", tooLargeMessage(name));
  const text = unwrapped(given);
  if (text.split("\n", LIMITS.importLines + 1).length > LIMITS.importLines)
    throw new LazyError(
      "invalid",
      `${name} has more than ${LIMITS.importLines.toLocaleString("en-US")} lines, which is the limit. Import it in parts.`,
    );
  const records = findTable(name, text, choice);
  const source = records ? readTable(name, records, choice) : readMarkdown(name, text, choice);
  if (source.rows.length) return source;
  throw new LazyError(
    "invalid",
    `${name} has no tasks. Give a list with "- " before each, or a table with a header and a row for each.`,
  );
}
