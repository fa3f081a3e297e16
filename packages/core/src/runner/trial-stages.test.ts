import fc from "fast-check";
import { expect, test } from "vitest";
import { STAGES } from "./trial";
import { afterEnd, afterReport, UNSTARTED } from "./trial-stages";

const report = fc.record({
  name: fc.constantFrom(...STAGES),
  state: fc.constantFrom("running", "passed", "failed", "skipped"),
  problem: fc.constant(null),
  warnings: fc.constant([]),
});

test("reports that come again change no stage, and the end leaves none open", () => {
  const take = (stages, reports, from) =>
    reports.reduce((before, one, at) => afterReport(before, one, new Date(1000 * (from + at))), stages);
  fc.assert(
    fc.property(fc.array(report), (reports) => {
      const once = take(UNSTARTED, reports, 0);
      expect(take(once, reports.toReversed(), 100)).toEqual(once);
      const states = afterEnd(once, "stopped", new Date()).map(({ state }) => state);
      expect(states.filter((state) => state === "waiting" || state === "running")).toEqual([]);
    }),
    { seed: 1 },
  );
});
