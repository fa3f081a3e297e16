import fc from "fast-check";
import { expect, test } from "vitest";
import { join, keepFirst, keepLast, WINDOW } from "./window";

const run = (from, length, chars = 1) =>
  Array.from({ length }, (_, index) => ({
    seq: from + index,
    turn: 1,
    at: "",
    event: { type: "text", text: "x".repeat(chars) },
  }));
const seqs = (entries) => entries.map(({ seq }) => seq);

test("a window has no gap and no repeat, and ends with the latest event, however batches overlap or skip", () => {
  const batch = fc.record({
    jump: fc.integer({ min: -30, max: 3 }),
    length: fc.integer({ min: 1, max: 200 }),
  });
  fc.assert(
    fc.property(fc.array(batch, { minLength: 1 }), (batches) => {
      let window = [];
      let latest = 0;
      for (const { jump, length } of batches) {
        const from = Math.max(1, latest + 1 + jump);
        latest = Math.max(latest, from + length - 1);
        window = keepLast(join(window, run(from, length)));
      }
      expect(window.length).toBeGreaterThan(0);
      expect(window.length).toBeLessThanOrEqual(WINDOW.events);
      expect(seqs(window)).toEqual(seqs(run(latest - window.length + 1, window.length)));
    }),
    { seed: 1 },
  );
});

test("a few huge events fill a window as many small ones do", () => {
  const huge = run(1, 10, WINDOW.chars / 4);
  expect(seqs(keepFirst(huge))).toEqual([1, 2, 3, 4]);
  expect(seqs(keepLast(huge))).toEqual([7, 8, 9, 10]);
});
