import type { IssueLink, Ref } from "../tasks/views";
import { nameSome } from "../text/name-some";
import { plural } from "../text/plural";

// The JSON of an import, on every surface. Outside programs rely on it: add fields, change none.

/** Why a row makes no task. `open`, `accepted` and `closed` say what became of its earlier task. */
export type SkipReason =
  "done" | "no_goal" | "too_long" | "repeated" | "open" | "accepted" | "closed" | "left_out";

export type Skip = { reason: SkipReason; message: string };

export type ImportRow = {
  /** A digest of the task that the row makes. */
  id: string;
  /** The row's place in its list, from 1, or its issue's number. */
  number: number;
  goal: string;
  prompt: string;
  issue: IssueLink | null;
  /** What Lazy changed or left out of the row, and what it resembles. */
  notes: string[];
  skip: Skip | null;
  /** The task that the row already has. With `may_repeat`, `again` can name it to make another. */
  earlier: (Ref & { may_repeat: boolean }) | null;
};

export type ImportPreview = {
  format: "list" | "table" | "issues";
  /** A table's columns, and the one that the goals are from. */
  columns: string[];
  column: string | null;
  /** What Lazy assumed or left out of the whole source. */
  notes: string[];
  rows: ImportRow[];
};

export type ImportResult = {
  created: { number: number; code: string; goal: string }[];
  skipped: (Skip & { number: number; goal: string; task: string | null })[];
  notes: string[];
  /** The code of the new cluster. Null if none was asked for, or nothing was new. */
  cluster: string | null;
  /** The page of the new cluster, of the parent, or else of the project. */
  url: string;
};

const COUNTED_AS: Record<SkipReason, string> = {
  done: "ticked or done",
  no_goal: "with no goal",
  too_long: "too long",
  repeated: "repeated",
  open: "already in Lazy",
  accepted: "already accepted",
  closed: "closed in Lazy",
  left_out: "left out",
};

/** Such as "3 rows skipped: 2 ticked or done, 1 already in Lazy." Empty if there are none. */
export function describeSkips(skips: Pick<Skip, "reason">[]): string {
  if (skips.length === 0) return "";
  const counts = Object.entries(COUNTED_AS).flatMap(([reason, words]) => {
    const { length } = skips.filter((skip) => skip.reason === reason);
    return length ? `${length.toLocaleString("en-US")} ${words}` : [];
  });
  return `${plural(skips.length, "row")} skipped: ${counts.join(", ")}.`;
}

/** Names the rows that were picked in a preview, and had a task by the time of the import. Empty if none had. */
export function describeRaced(picked: ImportRow[], skipped: ImportResult["skipped"]): string {
  const numbers = new Set(picked.map(({ number }) => number));
  const names = skipped.flatMap(({ number, task }) => (task && numbers.has(number) ? task : []));
  return names.length
    ? `${plural(names.length, "row")} had been imported in the meantime: ${nameSome(names)}.`
    : "";
}
