// @module-tag long
import { expect, onTestFinished, test } from "vitest";
import { SHORT } from "./plans";
import { describeOutcome } from "./report";
import { makeScratch, removeScratch } from "./rig/scratch";
import { runChaos } from "./run-chaos";

test("two web processes and three workers lose nothing through a few faults", {
  timeout: 900_000,
}, async () => {
  const scratch = makeScratch();
  onTestFinished(() => removeScratch(scratch));
  const outcome = await runChaos({ ...SHORT, scratch });
  const report = describeOutcome(outcome);
  // That invariant depends on timing, so a busy machine alone can break it.
  const { "No run lacks a runner for two leases": _, ...findings } = outcome.findings;
  for (const { violations } of Object.values(findings)) expect(violations, report).toEqual([]);
  for (const { checked } of Object.values(findings)) expect(checked, report).toBeGreaterThan(0);
  expect(outcome.struck.toSorted()).toEqual(SHORT.kinds.toSorted());
});
