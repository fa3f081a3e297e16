import { CsvError, parse } from "csv-parse/sync";
import { LazyError } from "../errors";
import { goalColumns } from "./columns";

export type TableChoice = {
  /** The column of the goals, by its name or its place from 1. */
  column?: string | undefined;
  /** False if the first row is a task too. */
  header?: boolean | undefined;
};

/** A table's rows that are not empty, with their cells trimmed. */
export type Records = string[][];

const DELIMITERS = ["\t", ",", ";"];
const RECORDS_SAMPLED = 50;
const CHARS_SAMPLED = 100_000;
const LIST_ITEM = /^([-*+•◦▪]|\d{1,9}[.)]|\[[ xX]\])(\s|$)/;

const filled = (record: string[]): number => record.filter(Boolean).length;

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

/** The header's place. Rows above it, such as a title, have fewer cells. */
export function headerIndex(records: Records, { column, header }: TableChoice): number {
  const sample = records.slice(0, RECORDS_SAMPLED);
  const counts = sample.map(filled);
  const widest = Math.max(...counts);
  const least = Math.min(widest, 2);
  const named = sample.findIndex(
    (record, index) =>
      header !== false &&
      filled(record) >= least &&
      counts.slice(0, index).every((count) => count < filled(record) || widest === 1) &&
      [undefined, column].some((chosen) => goalColumns(record, chosen).length),
  );
  if (named >= 0) return named;
  return counts.findIndex((count) => (header === false ? count >= least : 2 * count > widest));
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
export function findTable(name: string, text: string, choice: TableChoice): Records | null {
  const [best] = DELIMITERS.map((delimiter) => {
    const sample = sampleOf(text.slice(0, CHARS_SAMPLED), delimiter);
    return { delimiter, score: sample.length && likeness(sample, delimiter, choice) };
  }).sort((one, other) => other.score - one.score);
  if (!best?.score) return null;
  const records = readable(() => parseRecords(text, best.delimiter));
  if (records instanceof CsvError)
    throw new LazyError(
      "invalid",
      `${name} has a quote that is never closed, after ${records.records} rows. Close it, or export the file again.`,
    );
  return records;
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
