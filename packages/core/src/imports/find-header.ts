import { columnKey, goalColumns, USUAL_COLUMNS } from "./columns";
import { BOX } from "./marks";
import type { Records, TableChoice } from "./records";

export const RECORDS_SAMPLED = 50;

/** How many rows a title may have that is as wide as its table. */
const TITLE_ROWS = 10;

/** A row that names two known columns is no title and no task. */
const SURE = 2;

export const filled = (record: string[]): number => record.filter(Boolean).length;

const isUsual = (cell: string): boolean => USUAL_COLUMNS.includes(columnKey(cell));

/** A title's `Project:,Apollo` or `Owner,Ann`. */
function isLabelled(record: string[]): boolean {
  const [label = "", value = ""] = record.filter(Boolean);
  const isLabel = label.endsWith(":") || (isUsual(label) && filled(record) === 2);
  return isLabel && !value.endsWith(":") && !isUsual(value) && goalColumns([value]).length === 0;
}

/** How many known columns the row names. 0 if the goal's is not among them. */
function knownNames(record: string[], column?: string): number {
  // A column's place is no name: any cell may hold that number.
  const isChosen = column !== undefined && !/^\d+$/.test(column) && goalColumns(record, column).length > 0;
  if (!isChosen && goalColumns(record).length === 0) return 0;
  return isLabelled(record) ? 1 : (isChosen ? SURE : 1) + record.filter(isUsual).length;
}

/** The place of the header that names the goal's column, or -1. A title or a task can hold such a name too. */
function namedHeader(sample: Records, least: number, column?: string): number {
  let best = { at: -1, known: 0, width: 0 };
  for (const [at, record] of sample.entries()) {
    const [known, width] = [knownNames(record, column), filled(record)];
    // A first column of boxes often has no name.
    const isOverBoxes = !record[0] && BOX.test(sample[at + 1]?.[0] ?? "");
    if (known === 0 || (width < least && !isOverBoxes)) continue;
    const between = sample.slice(best.at + 1, at);
    const isTitle = (row: string[]) =>
      isLabelled(row) ||
      (best.at < 0 ? least === 1 || filled(row) < width : filled(row) === 1 && width > best.width);
    const isSurer = known >= SURE && known > best.known && at <= TITLE_ROWS;
    const followsTitle = best.known < SURE && between.every(isTitle);
    if (isSurer || followsTitle) best = { at, known, width };
  }
  return best.at;
}

/** The place of the header, below any title. With no header, that of the first row. */
export function headerIndex(records: Records, { column, header }: TableChoice): number {
  const sample = records.slice(0, RECORDS_SAMPLED);
  const counts = sample.map(filled);
  const widest = Math.max(...counts);
  const least = Math.min(widest, 2);
  if (header === false) return counts.findIndex((count) => count >= least);
  const named = namedHeader(sample, least, column);
  if (named >= 0) return named;
  const isWide = (record: string[]) => 2 * filled(record) > widest;
  const isTitle = (record: string[]) => record[0]?.endsWith(":") && isLabelled(record);
  const first = sample.findIndex((record) => isWide(record) && !isTitle(record));
  return first >= 0 ? first : sample.findIndex(isWide);
}
