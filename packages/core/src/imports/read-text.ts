import { LazyError } from "../errors";
import { LIMITS } from "../limits";
import { harmless } from "../text/harmless";
import { findTable } from "./find-table";
import { readMarkdown } from "./read-markdown";
import { readTable } from "./read-table";
import type { TableChoice } from "./records";
import { tooLargeMessage } from "./refusals";
import { leftOutNote, type Source } from "./rows";

/** Without what programs put around the text: BOMs, padding, Excel's `sep=` line, and a chat's code fence. */
function unwrapped(given: string): string {
  const text = harmless(given.replaceAll("\0", "")).replaceAll("\uFEFF", "").normalize();
  const [, inside] = /^```\w*\n(.*)\n```$/s.exec(text.trim()) ?? [];
  return (inside === undefined || inside.includes("\n```") ? text : inside).replace(/^sep=.\n/i, "");
}

const FRONT_MATTER = /^\s*---\n(.*?)\n(?:---|\.\.\.) *\n/s;

/** A list between two rules is YAML too, but opens with a label such as "Backend:". */
const FIRST_KEY = /^(?:[a-z_][\w-]*:(?:\s|$)|(?:Tags|Aliases):|[A-Z][\w -]{0,40}: +\S)/;

/** The YAML that note-taking apps and site generators put first, and the text after it. */
function splitFrontMatter(text: string): [matter: string, rest: string] {
  const [whole = "", matter = ""] = FRONT_MATTER.exec(text) ?? [];
  const rest = text.slice(whole.length);
  return FIRST_KEY.test(matter) && rest.trim() ? [matter, rest] : ["", text];
}

/** Reads a list or a table, whichever the text is. `name` is what messages call it. */
export function readSource(name: string, given: string, choice: TableChoice = {}): Source {
  if (Buffer.byteLength(given) > LIMITS.importBytes) throw new LazyError("invalid", tooLargeMessage(name));
  const [matter, text] = splitFrontMatter(unwrapped(given));
  if (text.split("\n", LIMITS.importLines + 1).length > LIMITS.importLines)
    throw new LazyError(
      "invalid",
      `${name} has more than ${LIMITS.importLines.toLocaleString("en-US")} lines, which is the limit. Import it in parts.`,
    );
  const records = findTable(name, text, choice);
  const source = records ? readTable(name, records, choice) : readMarkdown(name, text, choice);
  const notes = matter ? [leftOutNote("The front matter", matter), ...source.notes] : source.notes;
  if (source.rows.length) return { ...source, notes };
  throw new LazyError(
    "invalid",
    `${name} has no tasks. Give a list with "- " before each, or a table with a header and a row for each.`,
  );
}
