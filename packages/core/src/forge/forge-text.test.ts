import fc from "fast-check";
import { expect, test } from "vitest";
import { addressesLazy, fenced, inertText, visibleText } from "./outside-text";
import { bodySection, gateOf, statusComment, withSection } from "./pull-text";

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
  bodySection({ code: "work", url: "https://lazy.test", reports: [report], issues: [] });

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
    evidence: { check: null },
  });
  expect([state, description.length]).toEqual(["failed", 140]);
  expect(description).not.toMatch(/SECRET|😀/u);
});

test("HTML comments nested as deep as a comment is long take no time", () => {
  const started = performance.now();
  expect(visibleText(`${"<!".repeat(37_000)}${"---->".repeat(37_000)}`)).not.toContain("<!--");
  expect(performance.now() - started).toBeLessThan(1000);
});

const evidence = { check: null, check_command: "npm test", flags: [], files: [] };
const ready = { code: "fix", url: "https://lazy.test/fix", status: "submitted", blockers: [], evidence };
const checked = (state, result, outdated_by = null) => ({
  check: { state, result, outdated_by, head: "a".repeat(40), target: "main", stacked_with: [], blame: null },
});

test.each([
  ["a project with no check is ready", { check_command: null }, "passed", /^Ready to accept\.$/],
  ["a pass on this merge is ready", checked("passed", "passed"), "passed", /^Ready to accept\.$/],
  ["with no check yet, the status says that the forge would skip it", {}, "passed", /skip accept_check/],
  ["and so with an outdated pass", checked("outdated", "passed", "target"), "passed", /skip accept_check/],
  ["a running check is pending", checked("running", null), "pending", /running/],
  [
    "a failure is red, though the target has moved",
    checked("outdated", "failed", "target"),
    "failed",
    /Not ready/,
  ],
])("%s", (_name, found, state, description) => {
  expect(gateOf({ ...ready, evidence: { ...evidence, ...found } })).toEqual({
    state,
    description: expect.stringMatching(description),
  });
});

test("the status comment has the check, flags and files, in which an agent's words are inert", () => {
  const hostile = "@ana [x](https://evil.test) <img src=x> fixes #1";
  const comment = statusComment({
    ...ready,
    evidence: {
      ...evidence,
      ...checked("failed", "failed"),
      flags: [{ code: "tests_removed", children: ["drop"], detail: hostile, paths: ["a.test.js"] }],
      files: [{ name: "a].png", caption: hostile, page: "https://lazy.test/fix?file=a", outdated: true }],
    },
  });
  expect(comment).toMatch(
    /Check:\*\* failed \(aaaaaaa\).*Tests removed.*a\.test\.js; by drop.*\[a\\]\.png\]\(https:\/\/lazy.*\(outdated\)/s,
  );
  for (const active of ["@ana", "[x](", "<img", "fixes #1"]) expect(comment).not.toContain(active);
});

test.each([
  [
    "that a pass was a stack's",
    "passed",
    { stacked_with: ["a", "b"] },
    "(aaaaaaa, in a stack with 2 other tasks).",
  ],
  [
    "which task a failure needs",
    "failed",
    { blame: { kind: "together", with: ["tax"] } },
    "together with tax,",
  ],
  ["that the target fails by itself", "failed", { blame: { kind: "target" } }, "no task is to blame"],
])("the status comment says %s", (_, result, fields, words) => {
  const check = { ...checked(result, result).check, ...fields };
  expect(statusComment({ ...ready, evidence: { ...evidence, check } })).toContain(words);
});
