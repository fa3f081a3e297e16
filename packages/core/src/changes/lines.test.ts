import fc from "fast-check";
import { expect, test } from "vitest";
import { followLines, hunksOf } from "./lines";

const edit = fc.record({ keeps: fc.boolean(), adds: fc.constantFrom(0, 0, 0, 1, 3) });

test("a comment follows its lines through any patch, and is outdated exactly when they are no longer together", () => {
  const follows = fc.property(fc.array(edit, { minLength: 1 }), fc.nat(), fc.nat(3), (edits, at, more) => {
    const after: (number | "added")[] = [];
    let patch = "";
    for (const [index, { keeps, adds }] of edits.entries()) {
      if (keeps) after.push(index + 1);
      else patch += `@@ -${index + 1} +${after.length},0 @@\n-gone\r@@ -1 +1 @@\n`;
      if (adds) patch += `@@ -${index + 1},0 +${after.length + 1},${adds} @@\n`;
      after.push(...Array(adds).fill("added"));
    }
    const from = 1 + (at % edits.length);
    const to = Math.min(from + more, edits.length);
    const start = after.indexOf(from);
    const isTogether =
      start >= 0 &&
      Array.from({ length: to - from + 1 }).every((_, step) => after[start + step] === from + step);
    expect(followLines({ from, to }, hunksOf(patch))).toEqual(
      isTogether ? { from: start + 1, to: start + 1 + to - from } : null,
    );
  });
  fc.assert(follows, { seed: 7, numRuns: 1000 });
});
