import fc from "fast-check";
import { expect, test } from "vitest";
import { addressesLazy, fenced, inertText, visibleText } from "./outside-text";
import { bodySection, gateOf, withSection } from "./pull-text";

const PIECES = [
  "<!--",
  "-->",
  "<!",
  "--",
  "`",
  "```",
  "@",
  "a",
  "\n",
  " ",
  "<",
  "![",
  "Fixes #1",
  "😀",
  "<!-- lazy:end -->",
  "<!-- lazy:start -->",
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 30 }).map((pieces) => pieces.join(""));
const holds = (check: (one: string, other: string) => void) =>
  fc.assert(fc.property(text, text, check), { seed: 6, numRuns: 500 });
const sectionOf = (report: string) =>
  bodySection({ code: "work", url: "https://lazy.test", reports: [report], issue: null });

test("outside text keeps no HTML comment, and cannot close its fence", () => {
  holds((words) => {
    expect(visibleText(words)).not.toContain("<!--");
    const [fence] = /^`+/.exec(fenced(words));
    expect(fenced(words).split(fence)).toHaveLength(3);
  });
});

test("an agent's words on the forge read the same, and hold no mention, tag, image or closing keyword", () => {
  holds((words) => {
    expect(inertText(words).replaceAll("\u2060", "")).toBe(words);
    expect(inertText(words)).not.toMatch(/@\w|<[a-z!]|!\[|\bFixes #/);
  });
});

test("whatever people and the agent write, the body has one section, and writing it again changes nothing else", () => {
  holds((body, report) => {
    const once = withSection(body, sectionOf(report));
    expect(withSection(once, sectionOf(report))).toBe(once);
    expect(withSection(once, sectionOf("Later"))).toBe(
      once.replace(sectionOf(report), () => sectionOf("Later")),
    );
  });
});

test.each([
  ["@lazy fix it", true],
  ["Could you, @Lazy?", true],
  ["> @lazy fix it\n\nAgreed.", false],
  ["Run `@lazy x`", false],
  ["```\n@lazy x\n```", false],
  ["```\nx\n```\n@lazy see above", true],
  ["<!-- @lazy x -->", false],
  ["mail me@lazy.test, or ask @lazy-dog of @lazy/core", false],
])("%j addresses Lazy: %s", (words, expected) => {
  expect(addressesLazy(words)).toBe(expected);
});

test("the status tells only the first line of a reason, within GitHub's limit", () => {
  const blockers = [{ code: "check_failed", message: `😀 ${"long ".repeat(50)}\n\nSECRET=1` }];
  const { state, description } = gateOf({
    code: "a",
    url: "",
    status: "submitted",
    stopped: false,
    isDue: false,
    spentBudget: null,
    blockers,
  });
  expect([state, description.length]).toEqual(["failed", 140]);
  expect(description).not.toMatch(/SECRET|😀/u);
});

test("HTML comments nested as deep as a comment is long take no time", () => {
  const started = performance.now();
  expect(visibleText(`${"<!".repeat(37_000)}${"---->".repeat(37_000)}`)).not.toContain("<!--");
  expect(performance.now() - started).toBeLessThan(1000);
});

test("a green status says that a merge on the forge would skip the project's check", () => {
  const ready = { status: "submitted", blockers: [] };
  expect(gateOf({ ...ready, hasCheck: true }).description).toContain("skip accept_check");
  expect(gateOf({ ...ready, hasCheck: false }).description).toBe("Ready to accept.");
});
