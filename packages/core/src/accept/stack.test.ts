import fc from "fast-check";
import { expect, test } from "vitest";
import { bisectTips, describeBlame } from "../evidence/blame";
import { nextInStack } from "./stack";

const [pass, failure] = [{ result: "passed" }, { result: "failed" }];

test.each([
  ["checks its top first", [null, null], { kind: "check", size: 2 }],
  ["lands what has passed", [pass, null, null], { kind: "land", size: 1, pass }],
  ["lands the most that has passed", [pass, pass, failure], { kind: "land", size: 2, pass }],
  ["is halved below a failure", [null, null, null, failure, null], { kind: "check", size: 2 }],
  ["looks for the cause once its bottom fails", [failure], { kind: "blame", failure }],
])("a stack %s", (_, checks, step) => {
  expect(nextInStack(checks)).toEqual(step);
});

test("halving finds the first bad accept of any stack in as many checks as it has bits, and lands all below it", () => {
  const stacks = fc
    .integer({ min: 1, max: 64 })
    .chain((size) => fc.tuple(fc.constant(size), fc.integer({ min: 1, max: size })));
  fc.assert(
    fc.property(stacks, ([size, bad]) => {
      let results = Array(size).fill(null);
      let [landed, checks] = [0, 0];
      for (let step = nextInStack(results); step.kind !== "blame"; step = nextInStack(results)) {
        if (step.kind === "land") {
          landed += step.size;
          results = results.slice(step.size);
        } else {
          checks++;
          results[step.size - 1] = landed + step.size < bad ? pass : failure;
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

test("a task is not named as the cause while a commit that no accept made could be", () => {
  const { blame } = bisectTips([
    { commit: "0", code: null, result: "passed" },
    { commit: "1", code: null, result: null },
    { commit: "2", code: "b", result: "failed" },
  ]);
  expect(describeBlame(blame, "main")).toContain(
    "with b, which has landed on main, or with another commit there",
  );
});

test.each([
  [["a"], "fails together with a, which has landed on main"],
  [["a", "b"], "fails together with one of a, b, which have since landed on main"],
  [[], "fails together with what has since landed on main"],
])("a failure together with %j says so", (codes, words) => {
  expect(describeBlame({ kind: "together", with: codes }, "main")).toContain(words);
});
