import fc from "fast-check";
import { expect, test } from "vitest";
import { addedMarkers, leftByMerge } from "./conflict-markers";

const seeded = { seed: 17, numRuns: 200 };
const some = (word) => fc.nat(4).map((count) => Array.from({ length: count }, (_, at) => `${word} ${at}`));
const ending = fc.constantFrom("\n", "\r\n");
const block = (ours, theirs) => [
  `${"<".repeat(7)} HEAD`,
  ...ours,
  "=".repeat(7),
  ...theirs,
  `${">".repeat(7)} main`,
];

test("a conflict that stands in the place of one of its sides was left by git", () => {
  fc.assert(
    fc.property(
      some("above"),
      some("ours"),
      some("theirs"),
      some("below"),
      ending,
      (above, ours, theirs, below, end) => {
        const file = (middle) => ["top", ...above, ...middle, ...below].map((line) => line + end).join("");
        expect(leftByMerge(file(block(ours, theirs)), [file(ours)])).toEqual(block([], []));
      },
    ),
    seeded,
  );
});

test("a conflict that is added as a fixture was not, to a new file or an old one", () => {
  fc.assert(
    fc.property(some("above"), some("below"), ending, (above, below, end) => {
      const file = (middle) => [...above, ...middle, ...below].map((line) => line + end).join("");
      const text = file(["const fixture = `", ...block(["above 0"], ["b"]), "`;"]);
      expect([leftByMerge(text, [file([])]), leftByMerge(text, [])]).toEqual([[], []]);
      expect(addedMarkers(text + text, text).size).toBe(3);
      expect(addedMarkers(`${text}more`, text).size).toBe(0);
    }),
    seeded,
  );
});

test("in a merge, one marker that neither side had is enough", () => {
  const [opening, , closing] = block([], []);
  expect(leftByMerge(`a\nb\n${closing}\n`, ["a\n", "b\n"])).toEqual([closing]);
  expect(leftByMerge(`${opening}\na\nb\n`, [`${opening}\na\n`, "b\n"])).toEqual([]);
});

test("after a rebase, half a conflict counts, and so does a whole one whose neighbours were edited", () => {
  const [opening, middle] = block([], []);
  const closing = `${">".repeat(7)} 3f2a91c (Change it)`;
  const parent = "first\nours\nlast\n";
  expect(leftByMerge(`first\n${opening}\nours\ntheirs\nlast\n`, [parent])).toEqual([opening]);
  expect(leftByMerge(`1st\n${opening}\nours\n${middle}\ntheirs\n${closing}\nend\n`, [parent])).toContain(
    closing,
  );
  expect(leftByMerge(`${opening}\nnever closed\n`, []), "a new fixture").toEqual([]);
});
