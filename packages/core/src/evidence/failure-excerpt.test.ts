import fc from "fast-check";
import { expect, test } from "vitest";
import { failureExcerpt } from "./failure-excerpt";

const PASSES = "ok 3 - reports an error to the caller\n".repeat(100);

test.each([
  "not ok 2 - counts a minute",
  "FAIL src/time.test.ts > counts a minute",
  "--- FAIL: TestMinute (0.00s)",
  "FAILED tests/test_time.py::test_minute",
  "test time::minute ... FAILED",
  "✖ counts a minute (1.2ms)",
  "AssertionError: expected 6 to be 60",
  "src/time.ts(3,1): error TS2322: Type 'string' is not assignable",
  "error[E0308]: mismatched types",
])("a failure far from the output's end is named, and the passes around it are not: %s", (line) => {
  const excerpt = failureExcerpt(`${PASSES}    ${line}\n${PASSES}# fail 1\n`);
  expect(excerpt.split("\n…")).toEqual([line, expect.stringMatching(/# fail 1$/)]);
});

test("a short output is whole, and no excerpt is long", () => {
  expect(failureExcerpt("It broke.\n")).toBe("It broke.");
  const lines = fc.array(fc.string({ maxLength: 300, size: "max" }).map((line) => `FAIL ${line}`));
  fc.assert(
    fc.property(lines, (all) => failureExcerpt(all.join("\n")).length <= 900),
    { seed: 1 },
  );
});
