import { expect, test } from "vitest";
import type { CheckView } from "./checks";
import { needsSyncFirst } from "./sync-first";

const TOGETHER = { result: "failed", head: "work", onto: "tip", blame: { kind: "together", with: ["tax"] } };

test.each([
  ["a task that fails with what its branch lacks is synced first", {}, {}, true],
  ["one that was checked with its branch up to date is not", { base: "tip" }, {}, false],
  ["nor is one that has since been synced to a later tip", { base: "later", head: "merge" }, {}, false],
  ["nor one that fails by itself", {}, { blame: null }, false],
  ["nor one whose target fails", {}, { blame: { kind: "target" } }, false],
  ["nor one whose project has dropped its check", {}, { outdated_by: "removed" }, false],
])("%s", (_, branch, fields, expected) => {
  const check = { ...TOGETHER, ...fields } as CheckView;
  expect(needsSyncFirst({ base: "old", head: "work", ...branch, evidence: { check } })).toBe(expected);
});
