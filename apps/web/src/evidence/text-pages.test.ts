import fc from "fast-check";
import { expect, test } from "vitest";
import { pageCount, pageRange, pageText } from "./text-pages";

function pagesOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const pages = pageCount(bytes.length);
  return Array.from({ length: pages }, (_, page) => {
    const [first, last] = pageRange(page);
    return pageText(bytes.subarray(first, last + 1), page, pages);
  });
}

test("a text's pages hold all of it once, and none is empty, however long its lines and characters", () => {
  const run = fc.tuple(
    fc.constantFrom("a", "é", "€", "😀", "a line\n", "\n"),
    fc.integer({ min: 1, max: 30_000 }),
  );
  fc.assert(
    fc.property(fc.array(run, { minLength: 1, maxLength: 6 }), (runs) => {
      const text = runs.map(([part, times]) => part.repeat(times)).join("");
      const pages = pagesOf(text);
      expect([pages.join("") === text, pages.includes("")]).toEqual([true, false]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("pages end with a line, and a terminal's codes do nothing", () => {
  for (const page of pagesOf("one line\r\n".repeat(20_000))) expect(page).toMatch(/^(one line\n)+$/);
  expect(pagesOf("\uFEFF\x1b[31mred\x1b[0m\x1b[2K \x1b]0;title\x07bell\x07")).toEqual(["red bell␇"]);
});
