import { anySearch, printSearch } from "@lazy/testkit/searches";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../limits";
import { SearchFault } from "./fault";
import { parseSearch } from "./parse-search";

const word = (text, ...places) => ({ kind: "text", text, places });
const and = (...of) => ({ kind: "and", of });
const or = (...of) => ({ kind: "or", of });
const not = (of) => ({ kind: "not", of });
const [a, b, c] = [word("a"), word("b"), word("c")];
const blocked = { kind: "status", status: "blocked" };

function faultOf(query) {
  try {
    parseSearch(query);
    return null;
  } catch (error) {
    if (error instanceof SearchFault) return error;
    throw error;
  }
}

test.each([
  ["a b OR c", or(and(a, b), c)],
  ["a OR b AND NOT c", or(a, and(b, not(c)))],
  ["NOT(a OR b)c", and(not(or(a, b)), c)],
  ['a or "OR"', and(a, word("or"), word("OR"))],
  ["\uFEFFa\r\n\tb ", and(a, b)],
  ['"say ""hi"" (twice)"', word('say "hi" (twice)')],
  ['"C:\\temp\\" 5" it\'s', and(word("C:\\temp\\"), word('5"'), word("it's"))],
  [
    "TypeError: std::vec a.ts:12 ftp://x",
    and(...["TypeError:", "std::vec", "a.ts:12", "ftp://x"].map((w) => word(w))),
  ],
  ["a\0b", word("a␀b")],
  ['#Big_Fix tag:"Big fix"', and({ kind: "tag", tag: "big-fix" }, { kind: "tag", tag: "big-fix" })],
  ["Status:BLOCKED", blocked],
  ["goal:/api/login", { kind: "goal", text: "/api/login" }],
  ["created:2024-02-29", { kind: "created", comparison: "=", day: "2024-02-29" }],
  ['in:turns "a b" c', and(word("a b", "turns"), word("c", "turns"))],
  ["a b in:turns status:blocked", and(word("a", "turns"), word("b", "turns"), blocked)],
  ["a in:turns b in:raised c", and(a, word("b", "turns"), word("c", "raised"))],
  ["a in:turns b in:raised", and(word("a", "turns"), word("b", "raised"))],
  ["in:raised in:turns,commits a", word("a", "turns", "commits", "raised")],
  ["in:turns a OR b", or(word("a", "turns"), b)],
  ["in:turns (NOT a OR in:raised b)", or(not(word("a", "turns")), word("b", "raised"))],
  ["NOT in:turns a b", and(not(word("a", "turns")), b)],
])("%j is read as the manual says", (query, search) => {
  expect(parseSearch(query)).toEqual(search);
});

test.each([
  ["  ", 1, "", "Give a word"],
  ['a "b c', 3, '"b c', 'End it with "'],
  ['a ""', 3, '""', "Put words between"],
  ["a (b OR c", 3, "(", "Add a )"],
  ["a (", 3, "(", "after it"],
  ["a) b", 2, ")", "closes nothing"],
  [") b", 1, ")", "closes nothing"],
  ["run()", 4, "()", '"run()"'],
  ["OR a", 1, "OR", "before it"],
  ["(AND a)", 2, "AND", "before it"],
  ["a AND OR b", 3, "AND", "after it"],
  ["😀 NOT", 3, "NOT", "after it"],
  ["a stauts:blocked", 3, "stauts:blocked", 'Did you mean "status:"?'],
  ["author:ana", 1, "author:ana", "put it in quotes"],
  ["status:done", 1, "status:done", "complete, abandoned"],
  ["status: blocked", 1, "status:", "as in status:blocked"],
  ["type:fixx", 1, "type:fixx", 'Did you mean "fix"?'],
  ["#--", 1, "#--", "a letter or a digit"],
  ["created:>2026-02-30", 1, "created:>2026-02-30", "YYYY-MM-DD"],
  ["created:0000-01-01", 1, "created:0000-01-01", "YYYY-MM-DD"],
  ["in:journal a", 1, "in:journal", "turns, comments, commits, raised"],
  ["#x in:turns", 4, "in:turns", "no words"],
  ["a NOT in:turns", 7, "in:turns", "no words"],
])("%j is refused at character %i, with what to write instead", (query, character, part, advice) => {
  const { code, message, span } = faultOf(query);
  expect([code, query.slice(span.start, span.end)]).toEqual(["invalid", part]);
  expect(message).toMatch(new RegExp(`at character ${character}\\b`));
  expect(message).toContain(advice);
});

test.each([
  ["characters", LIMITS.searchChars, (count) => "x".repeat(count)],
  ["words", LIMITS.searchTerms, (count) => "x ".repeat(count)],
  ["deep", LIMITS.searchDepth, (count) => `${"(".repeat(count)}x${")".repeat(count)}`],
  ["deep", LIMITS.searchDepth, (count) => `${"NOT ".repeat(count)}x`],
])("a search may reach its limit (%s, %i), and no further", (what, limit, make) => {
  expect(faultOf(make(limit))).toBeNull();
  expect(faultOf(make(limit + 1)).message).toContain(`${limit} ${what}`);
});

const PIECES = [
  ..."()\"#:|\\%_' aé😀",
  "AND",
  "OR",
  "NOT",
  "in:turns",
  "tag:",
  "goal:",
  "created:>",
  "2026-01-31",
];
const pieces = (maxLength, ...more) => fc.string({ unit: fc.constantFrom(...PIECES, ...more), maxLength });

test("a search that is printed is parsed back as it was", () => {
  const text = pieces(3).filter((written) => written.trim() !== "");
  const tag = fc.constantFrom("x", "deferred-by-my-cluster", "größe-2");
  const day = fc.constantFrom("2024-02-29", "9999-12-31");
  fc.assert(
    fc.property(anySearch({ text, tag, reference: text, day }), (search) => {
      expect(parseSearch(printSearch(search))).toEqual(search);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("any text is a search, or has a fault that lies within it", () => {
  const anything = fc.oneof(pieces(12, " ", " ", "\0", "\x1b[2J", "\uD800"), fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(anything, (query) => {
      const fault = faultOf(query);
      if (!fault) return;
      expect(fault.span.end).toBeLessThanOrEqual(query.length);
      expect(fault.span.end > fault.span.start).toBe(query.trim() !== "");
      expect(fault.message).not.toMatch(/[\p{Cc}\p{Cs}]/u);
    }),
    { seed: 2, numRuns: 5000 },
  );
});
