import { clip, oneLine } from "../text/harmless";
import { readCellMarks } from "./marks";

/** A row's cell in the first column of that name, or "". */
export type Field = (columnKey: string) => string;

const FINISHED =
  /^(done|closed|resolved|completed?|finished|fixed|merged|shipped|released|cancell?ed|duplicate|rejected|declined|not planned|won['’]?t (do|fix)|erledigt|fertig|geschlossen)$/i;

/** A tick or a date. */
const IS_SET =
  /^(x|y|yes|true|1|done|[✓✔☑☒✅]\uFE0F?|:(white|heavy)_check_mark:)$|\d[-/. ]\w{1,9}[-/. ]\d|^\w{3,9}\.? \d{1,2},? \d{4}/i;

const TICKED_COLUMNS = ["done", "completed", "complete", "completed at", "canceled", "cancelled", "archived"];

/** A first column of boxes often has no name, or a tick for one. */
const BOX_COLUMNS = ["column 1", "✓", "✔"];

/** Why the tracker or the sheet counts the row as finished. Null if it does not. */
export function whyDone(field: Field): string | null {
  const says = (column: string) => `Its ${column} is "${clip(oneLine(field(column)), 60)}".`;
  // Jira's statuses have any names, but each is in one of three categories.
  if (field("status category")) return FINISHED.test(field("status category")) ? says("status") : null;
  const isTicked = (column: string) => readCellMarks(field(column).slice(0, 60)).done !== null;
  const status = ["status", "state"].find(
    (column) =>
      isTicked(column) || FINISHED.test(field(column).replace(/^[^\p{L}]{1,8}|[^\p{L}]{1,8}$/gu, "")),
  );
  if (status) return says(status);
  if (field("issue key") && /^(?!unresolved$)./i.test(field("resolution"))) return says("resolution");
  const ticked = TICKED_COLUMNS.find((column) => isTicked(column) || IS_SET.test(field(column).slice(0, 60)));
  if (ticked) return `It is marked ${ticked.replace(/ at$/, "")}.`;
  return BOX_COLUMNS.some((column) => field(column).length <= "- [x]".length && isTicked(column))
    ? "The list has it ticked off."
    : null;
}

const ISSUE_URL = /^https?:\/\/\S{1,500}\/(issues|pull|work_items)\/\d{1,9}$/;

/** What a tracker knows the row by. A sheet's own numbers would match those of any other sheet. */
export function trackerRef(field: Field, columnKeys: string[]): string | null {
  const keys = [field("issue key"), field("key"), field("team") && field("id")];
  const key = keys.find((one) => /^[A-Z][A-Z\d_]{0,30}-\d{1,12}$/i.test(one));
  // In GitHub's API, `url` is not the page's address.
  const url = [field("html url"), field("web url"), field("url")].find((one) => ISSUE_URL.test(one));
  const isForgeExport = ["number", "title", "body"].every((column) => columnKeys.includes(column));
  const number = isForgeExport ? /^#?(\d{1,9})$/.exec(field("number"))?.[1] : undefined;
  return key?.toUpperCase() ?? url ?? (number ? `#${Number(number)}` : null);
}
