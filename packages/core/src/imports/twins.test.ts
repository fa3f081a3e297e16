import fc from "fast-check";
import { expect, test } from "vitest";
import { planRows } from "./twins";

const row = (goal: string, more = {}) => ({
  id: goal,
  number: 1,
  goal,
  prompt: "",
  issue: null,
  ref: null,
  notes: [],
  skip: null,
  ...more,
});
const task = (code: string, goal: string, more = {}) => ({
  ...{ id: code, code, goal, status: "backlog", issue: null },
  ...{ importedRef: null, importedGoal: goal, importedDigest: goal, ...more },
});
const outcomes = (rows, tasks, again = []) =>
  planRows(rows, tasks, again).map(({ skip }) => skip?.message ?? "new");

test.each([
  [
    "another spelling of its goal",
    row("fix  the `login` – again."),
    task("a", "Fix the login - again"),
    "It is already a.",
  ],
  [
    "a goal that was reworded in Lazy",
    row("Old", { id: "edited" }),
    task("a", "Old", { goal: "New" }),
    "It is already a.",
  ],
  ["the reworded goal", row("New"), task("a", "Old", { goal: "New" }), "It is already a."],
  [
    "its key, under a new title",
    row("New", { ref: "A-1" }),
    task("a", "Old", { importedRef: "A-1" }),
    "It is already a.",
  ],
  ["its issue", row("New", { issue: { number: 3 } }), task("a", "Old", { issue: 3 }), "It is already a."],
  [
    "its title, from a list with no keys",
    row("Crash"),
    task("a", "Crash", { importedRef: "A-1" }),
    "It is already a.",
  ],
  [
    "its title and another key",
    row("Crash", { ref: "A-2" }),
    task("a", "Crash", { importedRef: "A-1" }),
    "new",
  ],
  ["a goal that differs in a symbol", row("Support C#"), task("a", "Support C++"), "new"],
  ["its goal, accepted", row("One"), task("a", "One", { status: "complete" }), "a was accepted."],
  ["its goal, closed", row("One"), task("a", "One", { status: "abandoned" }), "a was closed."],
])("a row meets a task with %s", (_, one, earlier, outcome) => {
  expect(outcomes([one], [earlier])).toEqual([outcome]);
});

test("a row can be imported again once, but not while its issue has an open task", () => {
  const closed = task("a", "One", { status: "abandoned" });
  expect(outcomes([row("One")], [closed], ["a"])).toEqual(["new"]);
  expect(outcomes([row("One")], [task("b", "One"), closed], ["a"])).toEqual(["It is already b."]);
  expect(outcomes([row("One", { issue: { number: 3 } })], [task("a", "One", { issue: 3 })], ["a"])).toEqual([
    "It is already a.",
  ]);
});

test("a number with no address meets the issue of that number, and can be imported all the same", () => {
  const [rows, tasks] = [[row("New", { ref: "#3" })], [task("a", "Old", { issue: 3 })]];
  expect(outcomes(rows, tasks)).toEqual(["It is already a."]);
  expect(outcomes(rows, tasks, ["a"])).toEqual(["new"]);
});

test("rows with one goal are two tasks if their text differs, and one if not", () => {
  const rows = [row("Test", { id: "web" }), row("Test", { id: "api" }), row("Test", { id: "web" })];
  expect(outcomes(rows, [task("a", "Test", { importedDigest: "api" })])).toEqual([
    "new",
    "It is already a.",
    "It repeats row 1.",
  ]);
});

test("a row that is a word away from a task whose own row is gone says so", () => {
  const notes = (goals) =>
    planRows(
      goals.map((goal) => row(goal)),
      [task("a", "Fix the logn page")],
      [],
    )[0].notes;
  expect(notes(["Fix the login page"])).toEqual(['It may be a rewording of a, "Fix the logn page".']);
  expect(notes(["Fix the login page", "Fix the logn page"])).toEqual([]);
});

test("after an import, nothing in the same rows is new, in any order", () => {
  const any = fc
    .tuple(
      fc.constantFrom("One", "one.", "Two"),
      fc.constantFrom("", "x", "y"),
      fc.constantFrom(null, null, "A-1", "A-2"),
    )
    .map(([goal, prompt, ref]) => row(goal, { id: [goal, prompt, ref].join(), ref }));
  const list = fc.uniqueArray(any, { selector: ({ id, ref }) => ref ?? id });
  fc.assert(
    fc.property(list, list, (earlier, rows) => {
      const tasks = [];
      for (const some of [earlier, rows])
        for (const { id, goal, ref, skip } of planRows(some, tasks, []))
          if (!skip) tasks.unshift(task(`t${tasks.length}`, goal, { importedDigest: id, importedRef: ref }));
      for (const order of [rows, rows.toReversed()]) expect(outcomes(order, tasks)).not.toContain("new");
    }),
    { seed: 22, numRuns: 500 },
  );
});
