import { expect, test } from "vitest";
import { gavePlan, isPlanningAfter, isPlanReady } from "./planning";

const ready = { code: "t", isPlanning: true, readyTurn: 2 };
const unfinished = { ...ready, readyTurn: null };
const working = { code: "t", isPlanning: false, readyTurn: null };

test.for([
  ["a start that asks for a plan plans", working, "human", "start", { plan: true }, true],
  ["a start keeps the plan that creation asked for", unfinished, "human", "start", {}, true],
  ["a start can do without it", unfinished, "human", "start", { plan: false }, false],
  ["a driver's start cannot", unfinished, "agent", "start", { plan: false }, true],
  ["an unblock approves a plan that is ready", ready, "human", "unblock", {}, false],
  ["so does a builder's", ready, "builder", "unblock", { plan_turn: 2 }, false],
  ["an unblock approves no unfinished plan", unfinished, "human", "unblock", {}, true],
  ["unless it says so", unfinished, "human", "unblock", { plan: false }, false],
  ["a correction approves nothing", ready, "human", "unblock", { plan: true }, true],
  ["nor does a resume", ready, "human", "resume", {}, true],
  ["nor a question", ready, "human", "ask", {}, true],
  ["nor a wake", ready, "system", "child_added", { plan: false }, true],
  ["feedback on work stays work", working, "human", "unblock", { plan: false }, false],
])("%s", ([, task, actor, cause, wanted, expected]) => {
  expect(isPlanningAfter(task, { actor, cause }, wanted)).toBe(expected);
});

test.for([
  ["an agent's approval", ready, "agent", {}, "waits for a person"],
  ["an approval of an older plan", ready, "human", { plan_turn: 1 }, "has changed since turn 1"],
  ["a second approval", working, "human", { plan_turn: 2 }, "none to approve"],
  ["a correction after the approval", working, "human", { plan: true }, "none to correct"],
])("%s is refused", ([, task, actor, wanted, message]) => {
  expect(() => isPlanningAfter(task, { actor, cause: "unblock" }, wanted)).toThrow(message);
});

test("only a plan turn that its agent ended gives a plan", () => {
  const endings = ["undeclared", "needs_input", "stopped", "crashed", "failed", null];
  expect(endings.filter((ending) => gavePlan({ kind: "plan", ending }))).toEqual(endings.slice(0, 2));
  expect(endings.filter((ending) => isPlanReady({ kind: "plan", ending }))).toEqual(["undeclared"]);
  expect(gavePlan({ kind: "work", ending: "undeclared" })).toBe(false);
});
