import { expect, test } from "vitest";
import { LIMITS } from "../limits";
import { cancelledCommits } from "./cancelled-commits";
import { closedIssues, referOnly } from "./closing-keywords";
import { tellingReports, tidyMessage } from "./commit-message";

test.each([
  ["Fixes #12", "Refs #12"],
  ["This closes acme/shop#3.", "This refs acme/shop#3."],
  ["RESOLVED: GH-4", "Refs: GH-4"],
  ["Fix https://github.com/acme/shop/issues/5", "Refs https://github.com/acme/shop/issues/5"],
  ["Implements https://git.test/a/b/c/-/issues/5", "Refs https://git.test/a/b/c/-/issues/5"],
  ["Closing issues #7, #8 and #9", "Refs issues #7, #8 and #9"],
  ["(reopens acme/shop!2)", "(refs acme/shop!2)"],
  ["fixes\n#12", "refs\n#12"],
  ["fix: #12 crashed on start", "fix: see #12 crashed on start"],
  ["Fixes #7, fixes #70", "Fixes #7, refs #70"],
  ["Fixes other/repo#7", "Refs other/repo#7"],
  [`Fixes ${"#7 ".repeat(40)}#8`, `Refs ${"#7 ".repeat(40)}#8`],
])("%j closes no issue but the task's own, #7", (text, reworded) => {
  expect(referOnly(text, ["#7"])).toBe(reworded);
});

test.each([
  "Fixes #7",
  "Closes GH-7",
  "Fix UTF-8 handling",
  "Implement SHA-256",
  "Add prefixes #12",
  "Fix the crash in #12",
  "Fix https://example.test/docs link",
])("%j stays as it is", (text) => {
  expect(referOnly(text, ["#7"])).toBe(text);
});

test("whatever the words, a reworded text closes nothing foreign, and rewording it again changes nothing", () => {
  const words = "Fixes|fix|closes|:| | | |\n|#7|#8|a/b#7|GH-9|, |and |issues |AB-1|-|x".split("|");
  let seed = 19;
  const next = () => {
    seed = (seed * 48271) % 2147483647;
    return words[seed % words.length];
  };
  let changed = 0;
  for (let round = 0; round < 5000; round++) {
    const text = Array.from({ length: 12 }, next).join("");
    const once = referOnly(text, ["#7"]);
    if (once !== text) changed++;
    expect(["", "#7"], text).toContain(closedIssues(once).join());
    expect(referOnly(once, ["#7"])).toBe(once);
  }
  expect(changed).toBeGreaterThan(200);
});

test.each(["fix#1 ", "fix:https://", " ", "\n", "BREAKING CHANGE: x\n"])(
  "the longest message of %j is read to its end",
  (piece) => {
    const text = `a\n\n${piece.repeat(LIMITS.commitMessageChars / piece.length)} z fixes #8`;
    expect(referOnly(tidyMessage(text), []).trimEnd().slice(-7)).toBe("refs #8");
  },
);

test("a turn that only waits has no say in the message, unless it is all there is", () => {
  const turn = (report, hasCommitted = false, declaredFinal = false) => ({
    report,
    hasCommitted,
    declaredFinal,
  });
  const turns = [turn("Began.", true), turn("Waiting."), turn(null, true), turn("Done.", false, true)];
  expect(tellingReports(turns)).toEqual(["Began.", "Done."]);
  expect(tellingReports(turns.slice(1, 3))).toEqual(["Waiting."]);
});

test("a revert cancels its commit, unless it was itself reverted", () => {
  const commits = [
    { sha: "a", message: "Add" },
    { sha: "b", message: "Revert\n\nThis reverts commit a.\n" },
    { sha: "c", message: "Revert\n\nThis reverts commit b.\n" },
  ];
  expect([...cancelledCommits(commits.slice(0, 2))].sort()).toEqual(["a", "b"]);
  expect([...cancelledCommits(commits)].sort()).toEqual(["b", "c"]);
  expect([...cancelledCommits(commits.slice(1, 2))]).toEqual([]);
});
