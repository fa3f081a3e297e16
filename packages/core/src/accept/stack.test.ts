import fc from "fast-check";
import { expect, test } from "vitest";
import { bisectTips, describeBlame } from "../evidence/blame";
import { nextInStack } from "./stack";

test.each([
  [[null, null, null], { kind: "check", size: 2 }],
  [[null, "passed", null, null], { kind: "land", size: 1 }],
  [[null, "passed", "passed", "failed"], { kind: "land", size: 2 }],
  [[null, null, null, null, "failed"], { kind: "check", size: 2 }],
  [[null, "failed"], { kind: "check_target" }],
  [["passed", "failed"], { kind: "blame_first" }],
  [["failed", "failed"], { kind: "blame_target" }],
])("with the results %j, a stack's next step is %j", (results, step) => {
  expect(nextInStack(results)).toEqual(step);
});

test("halving finds the first bad accept of any stack in as many checks as it has bits, and lands all below it", () => {
  const stacks = fc
    .integer({ min: 1, max: 64 })
    .chain((size) => fc.tuple(fc.constant(size), fc.integer({ min: 1, max: size })));
  fc.assert(
    fc.property(stacks, ([size, bad]) => {
      let results = ["passed", ...Array(size).fill(null)];
      let [landed, checks] = [0, 0];
      for (let step = nextInStack(results); step.kind !== "blame_first"; step = nextInStack(results)) {
        if (step.kind === "land") {
          landed += step.size;
          results = results.slice(step.size);
        } else {
          checks++;
          results[step.size] = landed + step.size < bad ? "passed" : "failed";
        }
      }
      expect(landed).toBe(bad - 1);
      expect(checks).toBeLessThanOrEqual(1 + Math.ceil(Math.log2(size)));
    }),
    { seed: 1 },
  );
});

test("bisecting a target's tips names only the task that the work fails with, and never an earlier or later one", () => {
  const histories = fc.array(fc.boolean(), { minLength: 1, maxLength: 32 });
  fc.assert(
    fc.property(histories, fc.nat(), (byAccept, pick) => {
      const tips = [false, ...byAccept].map((isTask, at) => ({
        commit: `${at}`,
        code: isTask ? `t${at}` : null,
        result: null,
      }));
      const cause = pick % tips.length;
      tips.at(-1).result = "failed";
      let checks = 0;
      for (let { next } = bisectTips(tips); next; { next } = bisectTips(tips), checks++)
        next.result = Number(next.commit) < cause ? "passed" : "failed";
      const { blame } = bisectTips(tips);
      expect(checks).toBeLessThanOrEqual(6);
      expect(blame?.with ?? []).toEqual(cause > 0 && tips[cause].code ? [tips[cause].code] : []);
      if (cause === 0) expect(blame).toBeNull();
    }),
    { seed: 1 },
  );
});

test.each([
  [["a"], "fails together with a, which has landed on main"],
  [["a", "b"], "fails together with one of a, b, which have since landed on main"],
  [[], "fails together with what has since landed on main"],
])("a failure together with %j says so", (codes, words) => {
  expect(describeBlame({ kind: "together", with: codes }, "main")).toContain(words);
});
