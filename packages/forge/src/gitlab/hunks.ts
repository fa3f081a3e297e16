import { isLazyError } from "@lazy/core/errors";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { fallbackOn } from "../http/failures";
import { line, number, sha, text } from "../http/shapes";
import type { Client } from "./client";

// A note on a diff names its line, but does not quote it.

export const positionShape = z.object({
  base_sha: sha.nullish(),
  head_sha: sha.nullish(),
  old_path: line.nullish(),
  new_path: line.nullish(),
  old_line: number.nullish(),
  new_line: number.nullish(),
});

type Position = z.infer<typeof positionShape>;

const HUNK_LINES = 20;

const comparisonShape = z.object({ diffs: z.array(z.object({ new_path: line, diff: text })) });

const hunks = new LRUCache<string, string>({
  maxSize: 16 * 1024 ** 2,
  sizeCalculation: (hunk, key) => hunk.length + key.length,
});

/** The header of the hunk that has the line, and its last lines down to that one. Empty if no hunk has it. */
export function hunkAt(
  diff: string,
  { old_line, new_line }: Pick<Position, "old_line" | "new_line">,
): string {
  let [header, rows, inOld, inNew] = ["", [] as string[], 0, 0];
  for (const row of diff.split("\n")) {
    const start = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(row);
    if (start) [header, rows, inOld, inNew] = [row, [], Number(start[1]) - 1, Number(start[2]) - 1];
    if (!header || !/^[ +-]/.test(row)) continue;
    rows.push(row);
    if (row[0] !== "+") inOld++;
    if (row[0] !== "-") inNew++;
    const isIt = new_line ? row[0] !== "-" && inNew === new_line : row[0] !== "+" && inOld === old_line;
    if (isIt) return [header, ...rows.slice(-HUNK_LINES)].join("\n");
  }
  return "";
}

/** A comment must still arrive if its commits are gone, or their diff is too much for GitLab or for Lazy. */
function withoutDiff(error: unknown): null {
  return isLazyError((error as Error).cause, "forge_refused") || isLazyError(error, "forge_refused")
    ? null
    : fallbackOn([400, 404, 413, 500], null)(error);
}

/** Reads each pair of commits once. */
export function hunkReader({ api, at, scope }: Client): (position: Position) => Promise<string> {
  const comparisons = new Map<string, z.infer<typeof comparisonShape> | null>();
  return async (position) => {
    const { base_sha: from, head_sha: to, new_path: path, old_line, new_line } = position;
    if (!from || !to || !(old_line || new_line)) return "";
    const key = `${scope} ${JSON.stringify(position)}`;
    const known = hunks.get(key);
    if (known !== undefined) return known;
    if (!comparisons.has(from + to)) {
      const answer = await api.repositories.compare(at, from, to).catch(withoutDiff);
      comparisons.set(from + to, comparisonShape.nullable().parse(answer));
    }
    const file = comparisons.get(from + to)?.diffs.find(({ new_path }) => new_path === path);
    const hunk = hunkAt(file?.diff ?? "", position);
    hunks.set(key, hunk);
    return hunk;
  };
}
