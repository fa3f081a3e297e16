import { clip, oneLine } from "../text/harmless";

/** A row's cell in the first column of that name, or "". */
export type Field = (columnKey: string) => string;

const FINISHED =
  /^(done|closed|resolved|completed?|finished|fixed|merged|shipped|released|cancell?ed|duplicate|rejected|declined|not planned|won['’]?t (do|fix)|erledigt|fertig|geschlossen)$/i;

/** A tick or a date. */
const IS_SET = /^(x|y|yes|true|1|done|[✓✔☑✅]\uFE0F?)$|\d[-/. ]\w{1,9}[-/. ]\d|^\w{3,9}\.? \d{1,2},? \d{4}/i;

const TICKED_COLUMNS = ["done", "completed", "complete", "completed at", "canceled", "cancelled", "archived"];

/** Why the tracker or the sheet counts the row as finished. Null if it does not. */
export function whyDone(field: Field): string | null {
  const says = (column: string) => `Its ${column} is "${clip(oneLine(field(column)), 60)}".`;
  // Jira's statuses have any names, but each is in one of three categories.
  if (field("status category")) return FINISHED.test(field("status category")) ? says("status") : null;
  const status = ["status", "state"].find((column) =>
    FINISHED.test(field(column).replace(/^[^\p{L}]{1,8}|[^\p{L}]{1,8}$/gu, "")),
  );
  if (status) return says(status);
  if (field("issue key") && /^(?!unresolved$)./i.test(field("resolution"))) return says("resolution");
  const ticked = TICKED_COLUMNS.find((column) => IS_SET.test(field(column).slice(0, 60)));
  return ticked ? `It is marked ${ticked.replace(/ at$/, "")}.` : null;
}

/** What a tracker knows the row by. A sheet's own numbers would match those of any other sheet. */
export function trackerRef(field: Field): string | null {
  const keys = [field("issue key"), field("key"), field("team") && field("id")];
  const key = keys.find((one) => /^[A-Z][A-Z\d_]{0,30}-\d{1,12}$/i.test(one));
  const url = /^https?:\/\/\S{1,500}\/(issues|pull|work_items)\/\d{1,9}$/.test(field("url")) && field("url");
  return key?.toUpperCase() ?? (url || null);
}
