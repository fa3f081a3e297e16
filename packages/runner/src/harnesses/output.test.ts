import { createMask } from "@lazy/core/text/mask";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTail, splitLines } from "./output";

test("lines are split on LF alone wherever the bytes are split, and a long one is only reported", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\u2028", "🙂"), maxLength: 40 });
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 9 }), (text, size) => {
      const seen: (string | null)[] = [];
      const lines = splitLines(8, (line) => seen.push(line));
      const bytes = Buffer.from(text);
      for (let at = 0; at < bytes.length; at += size) lines.write(bytes.subarray(at, at + size));
      lines.end();
      const expected = text.split("\n").filter(Boolean);
      expect(seen).toEqual(expected.map((line) => (Buffer.byteLength(line) > 8 ? null : line)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a tail never begins inside a secret", () => {
  const tail = createTail(12, createMask(["hunter2hunter2"]));
  for (const piece of ["The key is hunter2", "hunter2, I think"]) tail.add(piece);
  expect(tail.text()).toBe("[11 characters cut] …***, I think");
});

test("a tail keeps the end, and says how much went before", () => {
  const tail = createTail(5, createMask([]));
  for (const piece of ["0123456789", "abc", "def"]) tail.add(piece);
  expect(tail.text()).toBe("[11 characters cut] …bcdef");
});
