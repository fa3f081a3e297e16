export type Side = "old" | "new";

/** Both ends count, from 1. */
export type Lines = { from: number; to: number };

/** A run of `count` lines from `start`. With none, `start` is the line before the gap. */
type Span = { start: number; count: number };

export type Hunk = Record<Side, Span>;

export function hunksOf(patch: string): Hunk[] {
  // With the `m` flag, a carriage return inside a line would begin another.
  return [...patch.matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map(
    ([, oldStart, oldCount = 1, newStart, newCount = 1]) => ({
      old: { start: Number(oldStart), count: Number(oldCount) },
      new: { start: Number(newStart), count: Number(newCount) },
    }),
  );
}

export function isInHunks(hunks: Hunk[], side: Side, line: number): boolean {
  return hunks.some(({ [side]: { start, count } }) => start <= line && line < start + count);
}

/** Where these lines are after a patch that has no context. Null if it changes them, or puts others between them. */
export function followLines({ from, to }: Lines, hunks: Hunk[]): Lines | null {
  let shift = 0;
  for (const hunk of hunks) {
    const { start, count } = hunk.old;
    const [first, last] = count ? [start, start + count - 1] : [start + 0.5, start + 0.5];
    if (first > to) break;
    if (last >= from) return null;
    shift += hunk.new.count - count;
  }
  return { from: from + shift, to: to + shift };
}

export function describeLines({ from, to }: Lines): string {
  return from === to ? `line ${from}` : `lines ${from} to ${to}`;
}
