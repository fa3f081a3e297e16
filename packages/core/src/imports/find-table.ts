import { CsvError, parse } from "csv-parse/sync";
import { LazyError } from "../errors";
import { LIMITS } from "../limits";
import { goalColumns } from "./columns";
import { filled, headerIndex, RECORDS_SAMPLED } from "./find-header";
import { WORD_BULLETS } from "./marks";
import type { Records, TableChoice } from "./records";

const DELIMITERS = ["\t", ",", ";"];
const CHARS_SAMPLED = 100_000;
const LIST_ITEM = new RegExp(`^([-*+${WORD_BULLETS}]|\\d{1,9}[.)]|\\[[ xX]\\])(\\s|$)`);

/** Parsing stops here, since ragged rows are slow. It leaves room for a title, and a header above every row. */
const RECORDS_PARSED = RECORDS_SAMPLED + 2 * LIMITS.importRows + 1;

const isMost = (records: Records, test: (record: string[]) => boolean): boolean =>
  2 * records.filter(test).length > records.length;

function parseRecords(text: string, delimiter: string, to?: number): Records {
  // A quote may follow the space that people type after a comma. With tabs, that would trim empty cells away.
  const ltrim = [",", ";"].includes(delimiter) && text.includes(`${delimiter} "`);
  const relaxed = { relax_quotes: true, relax_column_count: true, skip_records_with_empty_values: true };
  const records: Records = parse(text, {
    delimiter,
    record_delimiter: "\n",
    ltrim,
    skip_empty_lines: true,
    ...relaxed,
    ...(to && { to }),
  });
  return records.map((record) => record.map((cell) => cell.trim()));
}

/** How much the text looks like a table with this delimiter. 0 if it does not. */
function likeness(sample: Records, delimiter: string, choice: TableChoice): number {
  const [header, ...rows] = sample.slice(headerIndex(sample, choice));
  if (!header || header.length < 2) return 0;
  const fits = ({ length }: string[]) => length === header.length;
  const items = sample.filter(([first = ""]) => LIST_ITEM.test(first));
  // A word processor puts a tab after a bullet.
  if (LIST_ITEM.test(header[0] ?? "") || (items.length && !isMost(items, fits))) return 0;
  const isNamed = goalColumns(header, choice.column).length > 0;
  if (isNamed && (rows.length === 0 || rows.some(({ length }) => length > 1))) return 1e6 + filled(header);
  if (filled(header) < 2) return 0;
  // Lines of prose have commas too, but not as many in each.
  const isRegular = delimiter === "\t" ? isMost(sample, (row) => filled(row) > 1) : isMost(rows, fits);
  return isRegular && !items.length ? filled(header) : 0;
}

/** The records of a CSV or of a paste from a spreadsheet. Null if the text is neither. */
export function findTable(name: string, given: string, choice: TableChoice): Records | null {
  // A sheet can end in thousands of empty rows, which do not count towards the limit on parsing.
  const lines = given.split("\n");
  const text = lines.slice(0, lines.findLastIndex((line) => /[^\s,;]/.test(line)) + 1).join("\n");
  const [best] = DELIMITERS.map((delimiter) => {
    const sample = sampleOf(text.slice(0, CHARS_SAMPLED), delimiter);
    return { delimiter, score: sample.length && likeness(sample, delimiter, choice) };
  }).sort((one, other) => other.score - one.score);
  if (!best?.score) return null;
  const records = readable(() => parseRecords(text, best.delimiter, RECORDS_PARSED));
  if (records instanceof CsvError)
    throw new LazyError(
      "invalid",
      `${name} has a quote that is never closed, after ${records.records} rows. Close it, or export the file again.`,
    );
  if (records.length < RECORDS_PARSED) return records;
  throw new LazyError(
    "invalid",
    `${name} has more than ${LIMITS.importRows.toLocaleString("en-US")} rows, which is the limit. Import it in parts.`,
  );
}

/** The first records, or those before a quote that is never closed. */
function sampleOf(text: string, delimiter: string, count = RECORDS_SAMPLED): Records {
  const sample = readable(() => parseRecords(text, delimiter, count));
  if (!(sample instanceof CsvError)) return sample;
  const before = Number(sample.records);
  return before > 0 && before < count ? sampleOf(text, delimiter, before) : [];
}

/** Text with a task on each line, as one column of a spreadsheet is pasted or saved. */
export function singleColumn(text: string): Records {
  const records = readable(() => parseRecords(text, "\0"));
  return records instanceof CsvError
    ? text.split("\n").flatMap((line) => (line.trim() ? [[line.trim()]] : []))
    : records;
}

function readable(read: () => Records): Records | CsvError {
  try {
    return read();
  } catch (error) {
    if (error instanceof CsvError) return error;
    throw error;
  }
}
