import type { ImportRow } from "@lazy/core/imports/views";
import { newKey } from "@/client/draft-store";

/** The rows whose tick a person has flipped. `key` changes with them, since it is part of the send's. */
export type Picks = { key: string; flipped: ReadonlySet<string> };

export const NO_PICKS: Picks = { key: "", flipped: new Set() };

/** A flip holds in a later preview only if the row stands as it did. */
const nameOf = ({ id, earlier }: ImportRow) => `${id} ${earlier?.id}`;

export const mayPick = ({ skip, earlier }: ImportRow): boolean => !skip || Boolean(earlier?.may_repeat);

export function isPicked({ flipped }: Picks, row: ImportRow): boolean {
  return mayPick(row) && !row.skip !== flipped.has(nameOf(row));
}

export function pick(picks: Picks, rows: ImportRow[], wanted: boolean): Picks {
  const flipped = new Set(picks.flipped);
  for (const row of rows)
    if (wanted === !row.skip) flipped.delete(nameOf(row));
    else flipped.add(nameOf(row));
  return { key: newKey(), flipped };
}
