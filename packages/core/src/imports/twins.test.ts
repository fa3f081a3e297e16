import fc from "fast-check";
import { expect, test } from "vitest";
import { readSource } from "./read-text";
import { planRows } from "./twins";

const row = (goal: string, more = {}) => ({
  id: goal,
  number: 1,
  goal,
  prompt: "",
  issue: null,
  ref: null,
  body: "",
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
  const rows = ["web", "api", "web"].map((id) => row("Test", { id, prompt: id }));
  expect(outcomes(rows, [task("a", "Test", { importedDigest: "api" })])).toEqual([
    "new",
    "It is already a.",
    "It repeats row 1.",
  ]);
});

const rowsOf = (text) => readSource("week", text).rows.map((one) => ({ ...one, id: one.goal + one.prompt }));

test("a row with a key is a keyless task's twin only if their texts agree", () => {
  const rows = rowsOf("Summary,Issue key,Description\nCrash,A-1,On save");
  const plan = (prompt) => planRows(rows, [task("a", "Crash", { prompt })], [])[0];
  for (const prompt of ["", "On load"])
    expect(plan(prompt)).toMatchObject({
      skip: null,
      notes: [expect.stringMatching(/^a has the same goal/)],
    });
  expect(plan(rowsOf("# Week\n- Crash\n  - on save")[0].prompt).skip.message).toBe("It is already a.");
});

test("a skipped item says so if its task lacks its details", () => {
  const plan = (text, again = []) =>
    planRows(rowsOf(text), [task("a", "Crash", { prompt: "On save" })], again)[0];
  expect(plan("- Crash\n  - On load")).toMatchObject({
    skip: { reason: "open" },
    notes: ["Its details differ from those of a. To import it anyway, tick it or give --again a."],
  });
  expect(plan("- Crash\n  - On load", ["a"])).toMatchObject({ skip: null, notes: [] });
  for (const text of ["- Crash", "- Crash\n  - On save"]) expect(plan(text).notes).toEqual([]);
});

test.each([
  ["# Week\n- Crash\n  - On save\n- crash.", ["new", "It repeats row 1."]],
  ["- Crash\n- Crash\n  - On save", ["It repeats row 2.", "new"]],
  ["- [x] Crash\n  - On save\n- Crash", ["The list has it ticked off.", "new"]],
  ["# Web\n- Add tests\n# API\n- Add tests", ["new", "new"]],
])("a bare goal repeats an item of its own section in %j", (text, expected) => {
  expect(outcomes(rowsOf(text), [])).toEqual(expected);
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
    .map(([goal, prompt, ref]) => row(goal, { id: [goal, prompt, ref].join(), prompt, body: prompt, ref }));
  const list = fc.uniqueArray(any, { selector: ({ id, ref }) => ref ?? id });
  fc.assert(
    fc.property(list, list, (earlier, rows) => {
      const tasks = [];
      for (const some of [earlier, rows])
        for (const { id, goal, prompt, ref, skip } of planRows(some, tasks, []))
          if (!skip)
            tasks.unshift(task(`t${tasks.length}`, goal, { prompt, importedDigest: id, importedRef: ref }));
      for (const order of [rows, rows.toReversed()]) expect(outcomes(order, tasks)).not.toContain("new");
    }),
    { seed: 22, numRuns: 500 },
  );
});
