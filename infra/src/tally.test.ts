import { expect, test } from "vitest";
import { playwrightTally, tallyOf, vitestTally } from "./tally";

test("each failure is named with its error, that of a file which fails to load too", () => {
  const assertionResults = ["passed", "failed"].map((status) => ({
    status,
    fullName: "it works",
    failureMessages: ["No"],
  }));
  const testResults = [
    { name: "a.ts", status: "failed", message: "No module", assertionResults: [] },
    { name: "b.ts", status: "failed", assertionResults },
  ];
  expect(vitestTally({ testResults })).toEqual({
    passed: 1,
    failures: ["FAILED a.ts\n  No module", "FAILED b.ts: it works\n  No"],
  });
  const results = [{ errors: [{ message: "\x1b[31mLate\x1b[39m" }] }];
  const tests = ["expected", "skipped", "unexpected"].map((status) => ({ status, results }));
  const suites = [{ suites: [{ specs: [{ title: "it opens", file: "c.ts", tests }] }] }];
  expect(playwrightTally({ suites, errors: [{ message: "Gone" }] })).toEqual({
    passed: 1,
    failures: ["FAILED c.ts: it opens\n  Late", "FAILED outside any test\n  Gone"],
  });
});

test("a suite that crashes is never reported as clean", () => {
  expect(tallyOf(false, () => ({ passed: 5, failures: [] }))).toMatchObject({
    passed: 5,
    failures: { length: 1 },
  });
  expect(tallyOf(true, () => vitestTally("no report"))).toMatchObject({ passed: 0, failures: { length: 1 } });
});
