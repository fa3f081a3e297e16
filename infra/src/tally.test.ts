import { expect, test } from "vitest";
import { playwrightTally, tallyOf, vitestTally } from "./tally";

test("a file that fails to load counts as a failure", () => {
  const testResults = [
    { status: "failed", assertionResults: [] },
    { status: "failed", assertionResults: ["passed", "failed", "failed"].map((status) => ({ status })) },
  ];
  expect(vitestTally({ testResults })).toEqual({ passed: 1, failed: 3 });
  const stats = { expected: 2, unexpected: 1, flaky: 0 };
  expect(playwrightTally({ stats, errors: [{}] })).toEqual({ passed: 2, failed: 2 });
});

test("a suite that crashes is never reported as clean", () => {
  expect(tallyOf(false, () => ({ passed: 5, failed: 0 }))).toEqual({ passed: 5, failed: 1 });
  expect(tallyOf(true, () => vitestTally("no report"))).toEqual({ passed: 0, failed: 1 });
});
