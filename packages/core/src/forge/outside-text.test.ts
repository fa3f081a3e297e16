import fc from "fast-check";
import { expect, test } from "vitest";
import { closedIssues } from "../accept/closing-keywords";
import { inertText, withoutQuickActions } from "./outside-text";
import { answerText, bodySection } from "./pull-text";

const JOINER = "\u2060";

test.each([
  "Closing #1",
  "implements #1",
  "Fixing: group/sub/project#1",
  "Resolves issues #1, #2 and #3",
  "fixes GL-1",
  "closes [issue:1]",
  "Closes PROJ-12",
  "Fixes !4",
  "Reopens #1",
  "**Fixes** #1",
  "_closes_ **#1**",
  "Fixes [it](https://forge.test/a/b/issues/1)",
  "fixed https://forge.test/a/b/-/work_items/1",
])("an agent's %j acts on no issue", (words) => {
  expect(inertText(words)).toMatch(/^[*_]*\w\u2060/);
  expect(inertText(words).replaceAll(JOINER, "")).toBe(words);
});

test.each([
  "/merge",
  "Done.\n/approve\n",
  "a\r/close now",
  "  /MERGE",
  "/unloc\u212a",
  "/assign_reviewer ana",
])("an agent's %j runs no quick action", (words) => expect(inertText(words)).toContain(`/${JOINER}`));

test.each(["/usr/bin/env node", "// a comment", "/* one */", "and/or", "It fixes the parser.", "prefix #1"])(
  "%j is left as it is",
  (words) => expect(inertText(words)).toBe(words),
);

test("no text that holds an agent's words closes an issue or has a quick action, so sending it changes nothing", () => {
  const pieces = [
    "/",
    "merge",
    "\n",
    "\r",
    " ",
    "```",
    "Implements",
    "fix",
    "ing",
    ":",
    "#1",
    "issue ",
    "@",
    "<",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((some) => some.join(""));
  const url = "https://lazy.test";
  fc.assert(
    fc.property(texts, (words) => {
      for (const text of [
        bodySection({ code: "work", url, reports: [words], issues: [] }),
        answerText({ sequence: 1, url, head: null, words }),
      ]) {
        expect(closedIssues(text)).toEqual([]);
        expect(text.replaceAll("\r", "")).not.toMatch(/^\/merge(\s|$)/m);
        expect(withoutQuickActions(text)).toBe(text);
      }
    }),
    { seed: 23, numRuns: 3000 },
  );
});

test("a carriage return, which GitLab drops, hides no quick action", () =>
  expect(withoutQuickActions("/\rmerge")).toBe(`/${JOINER}\rmerge`));
