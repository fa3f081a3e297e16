import { expect, test } from "vitest";
import { riskOfSubtask, standingOf } from "./risks";

const passed = { state: "passed", result: "passed", outdated_by: null };
const failed = { state: "failed", result: "failed", outdated_by: null };
const outdated = (check, outdated_by) => ({ ...check, state: "outdated", outdated_by });
const landed = { status: "complete", final: true, check: passed };

// biome-ignore format: one row a case
test.each([
  ["a checked subtask that landed is routine", landed, null],
  ["one that fails is named, also after its siblings have landed", { status: "blocked", check: outdated(failed, "target") }, "failing"],
  ["and after it was closed", { status: "abandoned", check: failed }, "failing"],
  ["but not while its agent mends it", { status: "working", check: failed }, null],
  ["one that a person landed over a failure is unchecked", { ...landed, check: failed }, "unchecked"],
  ["so is one whose last commits no check saw", { ...landed, check: outdated(passed, "commits") }, "unchecked"],
  ["a flaky pass is named", { ...landed, check: { ...passed, flaky: true } }, "flaky"],
  ["so is a final from before the last feedback", { ...landed, final_outdated: true }, "not_final"],
  ["a failure that was mended is noted", { ...landed, check: { ...passed, earlier_failures: 1 } }, "mended"],
])("%s", (_name, subtask, risk) => {
  expect(riskOfSubtask(subtask, true)).toBe(risk);
});

// biome-ignore format: one row a case
test.each([
  ["a current pass with nothing against it is proven", {}, {}, "proven"],
  ["a routine flag changes nothing", {}, { flags: [{ code: "dependencies_changed" }] }, "proven"],
  ["a project with no check proves nothing", { accept_warnings: [{ code: "no_check" }] }, { check: null, check_command: null }, "unproven"],
  ["nor does an outdated pass", {}, { check: outdated(passed, "target") }, "unproven"],
  ["a removed test is a risk, whatever the check says", {}, { flags: [{ code: "tests_removed" }] }, "risky"],
  ["so is work that nobody called done", { final: false }, {}, "risky"],
  ["and a subtask that fails", { children: [{ status: "blocked", check: failed }] }, {}, "risky"],
  ["a failure blocks, though the target has moved", {}, { check: outdated(failed, "target") }, "blocked"],
  ["a check that runs again decides nothing yet", {}, { check: { state: "running", result: null } }, "checking"],
  ["a task at work has no standing", { status: "working" }, {}, null],
])("%s", (_name, facts, evidence, standing) => {
  const task = { status: "blocked", final: true, accept_blockers: [], accept_warnings: [], children: [], ...facts };
  expect(standingOf({ ...task, evidence: { check: passed, check_command: "npm test", flags: [], ...evidence } })).toBe(standing);
});
