import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../limits";
import { decodeText } from "../text/decode";
import { readSource } from "./read-text";

const read = (text: string, choice = {}) => readSource("week.txt", text, choice);
const goals = (text: string, choice = {}) =>
  read(text, choice).rows.map(({ goal, skip }) => (skip ? `${skip.reason}: ${goal}` : goal));
const prompts = (text: string) => read(text).rows.map(({ prompt }) => prompt);

test.each([
  ["dashes", "- Fix login\n- Add export, in CSV"],
  ["numbers", "1. Fix login\n2) Add export, in CSV"],
  ["boxes", "* [ ] Fix login\n\n\n* [] **Add export**, in CSV\n* [ ]\n*"],
  ["boxes with no bullets", "[ ] Fix login\n[ ] Add export, in CSV"],
  ["drawn boxes", "☐ Fix login\n☐ Add export, in CSV"],
  ["a code fence around it", '```csv\nTitle,Who\nFix login\0,Al\n"Add export, in CSV",Bo\n```\n'],
  ["an indent", "      - Fix login\n      - Add export, in CSV"],
  ["a word processor's bullets", "•\tFix login\n•\tAdd export, in CSV"],
  ["a wrapped line", "- Fix login\n- Add export,\n  in CSV"],
  ["a title that names a column", "Tasks\n- Fix login\n- Add export, in CSV"],
  ["prose that names columns", "Mind the name, title, and summary\n\n- Fix login\n- Add export, in CSV"],
  ["bare lines", "Fix login\n\nAdd export, in CSV\n"],
  ["one column with a header", 'Summary\nFix login\n"Add export, in CSV"'],
  [
    "a Markdown table",
    "# Week\n\n| Task | Who |\n| - | - |\n| Fix login | |\n| | |\n| Add export, in CSV | Bo |",
  ],
  ["semicolons", "sep=;\nTitle;Who\nFix login;Al, Bo\n;\nAdd export, in CSV;Bo"],
  ["tabs", "Who\tTask\tDue\n\tFix login\t\nBo\tAdd export, in CSV\t"],
  ["spaces after commas", 'Who, Title\nAl, Fix login\nBo, "Add export, in CSV"'],
  [
    "a title above the header",
    'Tasks,\nExported 1 May,\n,\nTitle,Who\nFix login,Al\n"Add export, in CSV",Bo',
  ],
  ...[
    "Name:,Sprint 12\n\nSummary,Owner,Notes",
    "Title,Sprint 12,\nOwner,Ann,\n,,\nTask,Owner,Notes",
    "Title,Sprint 12,\nOwner,Ann,\n,,\nTask,Wer,Wann",
    "Title,Sprint 12\nLead,Ann\nTask,Owner",
    "Title,Apollo\nTask,Done",
    "Sprint 12, week 3\nTask,Owner",
    "Project:,Apollo\nOwner:,Ann\n\nTask,Owner",
    "Project:,Apollo,Owner:,Ann\nTask,Wer",
  ].map((top) => [JSON.stringify(top), `${top}\nFix login,Al\n"Add export, in CSV",Bo`]),
  ["a title above one column", 'Tasks\nTitle\nFix login\n"Add export, in CSV"'],
  ["front matter", "---\ntags:\n  - work\n  - q1\n---\n- Fix login\n- Add export, in CSV"],
  ["front matter above bare lines", "---\nTitle: Week, 3\ntags:\n- work\n---\nFix login\nAdd export, in CSV"],
  ["rules around a part", "---\nWeb:\n- Fix login\n---\n- Add export, in CSV"],
  ["long dashes", "– Fix login\n  – It loops, at times\n—\tAdd export, in CSV\n  - With a header"],
  ["quote marks", "Ann wrote:\n> - Fix login\n>   - It loops\n> - Add export, in CSV"],
  ["a repeated header", 'Title,Who\nFix login,Al\n\uFEFFTitle,Who\n"Add export, in CSV",Bo'],
])("a list with %s reads like a clean one, in any encoding", (_, text) => {
  const crlf = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  for (const saved of [text, crlf, decodeText(Buffer.from(crlf, "utf16le"))])
    expect(goals(saved)).toEqual(["Fix login", "Add export, in CSV"]);
});

test("what is under an item, and the text around its list, go into its prompt", () => {
  const text = `# Week 3

Keep the API stable.

## Web
- Fix [login](https://example.test/1) in \`__init__\`
  It loops.
  - [x] Reproduce it

  \`\`\`
  - not an item
  \`\`\`

## Server
Slow:
- Cache it

Broken:
- Mend it

## When done
Run the tests.

<!-- - Old idea -->
`;
  const top =
    "The list that this task is from says:\n\n> # Week 3\n>\n> Keep the API stable.\n>\n> ## When done\n>\n> Run the tests.\n>\n";
  expect(goals(text)).toEqual(["Fix login in `__init__`", "Cache it", "Mend it"]);
  expect(prompts(text)).toEqual([
    `Fix [login](https://example.test/1) in \`__init__\`\n\nIt loops.\n- [x] Reproduce it\n\n\`\`\`\n- not an item\n\`\`\`\n\n${top}> ## Web`,
    `${top}> ## Server\n>\n> Slow:`,
    `${top}> ## Server\n>\n> Broken:`,
  ]);
  expect(read(text).notes).toEqual([
    'Lines outside the list make no tasks, and go into prompts: "Keep the API stable.", "Run the tests.".',
    "What is commented out is left out: <!-- - Old idea -->",
  ]);
});

test("a ticked or struck item is skipped, and says what it takes with it", () => {
  const { rows } = read("- [X] One\n  - [ ] Rest\n- ~~Two~~\n- [x](https://example.test) marks it");
  expect(rows.map(({ skip }) => skip?.message)).toEqual([
    "The list has it ticked off.",
    "It is struck out.",
    undefined,
  ]);
  expect(rows[0].notes).toEqual(["That also skips 1 unticked item under it."]);
});

test.each([
  ["Task,Owner\nTitle,Al\nFix login,Bo", ["Title", "Fix login"]],
  ["Task,Wer\nFix login,Al\nTitle,Bo,late\nName,Cy", ["Fix login", "Title", "Name"]],
  ["Task,Wer\nFix login,\nTitle,Done", ["Fix login", "Title"]],
  ["Summary,Art\nFix login,Bug\nTitle,Task", ["Fix login", "Title"]],
  ["Task\nFix login\nTitle\nAdd export", ["Fix login", "Title", "Add export"]],
])("a row that holds a column's name is a task in %j", (text, expected) => {
  expect(goals(text)).toEqual(expected);
});

test.each([
  [
    "• Speed up search\n-Add empty state",
    ['Lines with no "- " make no tasks, and go into its prompt: "-Add empty state".'],
  ],
  ["- [x] Old\nAdd export", ['Lines with no "- " make no tasks, and are skipped with it: "Add export".']],
  [
    "Mon\n- a task\n\nTodo:\nCall the API twice\nRemove the old flag",
    [
      'Lines outside the list make no tasks, and go into prompts: "Mon", "Todo:", "Call the API twice", "Remove the old flag".',
    ],
  ],
  [
    "- Monday\n  - [ ] Fix a\n  - [x] Fix b\n- Tuesday\n  - [ ] Fix c",
    ["a", "c"].map((name) => `Nested checkboxes make no tasks, and go into its prompt: "Fix ${name}".`),
  ],
  ["* ~~Rewrite in Rust~~ postponed", ["Part of it is struck out. If the work is off, leave this row out."]],
  ["# Week\nWeb:\n- Fix login\n  - It loops\n- ~~Old~~", []],
])("the preview says what may not be meant in %j", (text, expected) => {
  const { notes, rows } = read(text);
  expect([...notes, ...rows.flatMap((row) => row.notes)]).toEqual(expected);
});

test("a label holds across a change of marker, up to the next label or heading", () => {
  const text = "Frontend:\n1. a\n2) b\n• c\nBackend:\n- d\n# Later\n- e";
  expect(prompts(text).map((prompt) => prompt.match(/\w+:$/)?.[0])).toEqual([
    ...Array(3).fill("Frontend:"),
    "Backend:",
    undefined,
  ]);
});

test("a label needs no blank line above it", () => {
  const says = "The list that this task is from says:\n\n> Be brief.\n>\n> ";
  expect(prompts("Be brief.\nBackend:\n- a\n- b\n  - under\nFrontend:\n- c\n**Docs**\n1. d")).toEqual([
    `${says}Backend:`,
    `- under\n\n${says}Backend:`,
    `${says}Frontend:`,
    `${says}**Docs**`,
  ]);
  expect(prompts("- a\n  Steps:\n  - one\n- b\nSee:")).toEqual(["Steps:\n- one", "See:"]);
});

test.each([
  "| Task | Done |\n| - | - |\n| Old | [x] |\n| New | [ ] |",
  "| Task | Status |\n| - | - |\n| Old | - [X] |\n| New | - [ ] |",
  "| | Task |\n| - | - |\n| [x] | Old |\n| [ ] | New |",
  "Task,Owner\n[x] Old,Al\n[ ] New,Bo",
  "Task,Owner\n☑ Old,Al\n- [ ] New,Bo",
  "Task\n[x] Old\nNew",
  "> - [x] Old\n> - [ ] New",
  "> > • ☑ Old\n> > • ☐ New",
])("the tick counts in %j", (text) => {
  expect(goals(text)).toEqual(["done: Old", "New"]);
});

test("of a table and a list, one holds the tasks, and the preview says which", () => {
  const table = (name) => `| ${name} | Owner |\n| - | - |\n| Fix login | Al |`;
  for (const text of [
    `${table("Task")}\n\nNotes:\n- be careful`,
    `${table("Task")}\n\n- be careful`,
    `## Rules\n- be careful\n\n${table("Name")}`,
  ])
    expect(read(text)).toMatchObject({
      rows: [{ goal: "Fix login", prompt: expect.stringContaining("> - be careful") }],
      notes: [expect.stringContaining("The list makes none")],
    });
  for (const text of [`${table("Name")}\n\n- Add export`, `${table("Title")}\n\n- [ ] Add export`]) {
    expect(read(text)).toMatchObject({
      rows: [{ goal: "Add export", prompt: expect.stringContaining("| Fix login |") }],
      notes: [expect.stringContaining("The table makes none")],
    });
    expect(goals(text, { column: "Owner" })).toEqual(["Al"]);
  }
});

test("the preview says that front matter is left out", () => {
  expect(read("---\ntags: [a, b]\n---\n- One").notes).toEqual(["The front matter is left out: tags: [a, b]"]);
});

test.each([
  ["", "", "#7"],
  [",url", ",https://example.test/a/b/issues/7", "https://example.test/a/b/issues/7"],
  [
    ",url,html_url",
    ",https://api.example.test/repos/a/b/issues/7,https://example.test/a/b/issues/7",
    "https://example.test/a/b/issues/7",
  ],
])(
  "GitHub's export with number,title,body,state%s is outside text, without what it hides",
  (names, cells, ref) => {
    const [row] = read(
      `number,title,body,state${names}\n7,[X] Crash,Seen<!-- hidden --> it<!-- hidden,open${cells}`,
    ).rows;
    expect(row).toMatchObject({
      goal: "[X] Crash",
      ref,
      skip: null,
      notes: ["Its HTML comments are left out."],
    });
    expect(row.prompt).toMatch(/outside text.*```text\nSeen it\n\n- number: 7\n- state: open\n/s);
  },
);

test("a goal that is too long is cut, and is whole in the prompt", () => {
  const long = "word ".repeat(101).trim();
  for (const text of [`- ${long}`, `Title,Who\n${long},`])
    expect(read(text).rows).toMatchObject([
      { goal: `${long.slice(0, 149)}…`, prompt: long, notes: [expect.stringContaining("too long")] },
    ]);
});

test("Jira's export keeps each repeated column, as outside text, and its finished issues are skipped", () => {
  const text = `Summary,Issue key,Issue id,Issue Type,Status,Resolution,Labels,Labels,Description,Comment,Comment
- in a name fails,SHOP-1,101,Bug,To Do,Unresolved,web,auth,"Steps:
- Open ""Sign in""
- Wait",1/May/26;al;First,2/May/26;bo;Second
Old,SHOP-2,102,Task,Live,Done,,,,,
Older,SHOP-3,103,Task,Won't Do,,,,,,
,SHOP-4,104,Task,To Do,,,,,,`;
  expect(goals(text)).toEqual(["- in a name fails", "done: Old", "done: Older", "no_goal: "]);
  const [{ ref, prompt }] = read(text).rows;
  expect(ref).toBe("SHOP-1");
  expect(prompt).toMatch(/outside text.*```text\nSteps:\n- Open "Sign in"\n- Wait\n\n- Issue key: SHOP-1\n/s);
  expect(prompt).toContain(
    "- Labels: web\n- Labels: auth\n- Comment: 1/May/26;al;First\n- Comment: 2/May/26;bo;Second",
  );
});

test.each([
  [
    "Linear",
    "ID,Team,Title,Status,Completed,Canceled,Roadmaps\nENG-1,Eng,'+1 button,Todo,,\nENG-2,Eng,Old,Live,2026-05-23T16:06:19Z,",
    "ENG-1",
  ],
  [
    "GitHub",
    "Title\tURL\tStatus\n+1 button\thttps://example.test/a/b/issues/7\tTodo\nOld\t\t✅ Done",
    "https://example.test/a/b/issues/7",
  ],
  ["a spreadsheet", "ID,Task,Done,Resolution\nT-1,+1 button,FALSE,Add one\nT-2,Old,TRUE,", null],
])("the export of %s gives its goals, its keys and what is done", (_, text, ref) => {
  expect(goals(text)).toEqual(["+1 button", "done: Old"]);
  expect(read(text).rows[0].ref).toBe(ref);
});

test("an unclear column is refused with the columns, and can be chosen by name or place", () => {
  const text = "Plan\nWer;Was;Art\nAl;Fix login;Task\nBo;Add export;Bug";
  expect(() => read(text)).toThrow(
    'week.txt does not make clear which column holds the goals. Choose one by its name or number: 1 "Wer", 2 "Was", 3 "Art".',
  );
  expect(() => read("Title,Summary\nOne,Two")).toThrow("does not make clear");
  expect(() => read(text, { column: "Wo" })).toThrow('week.txt has no column "Wo".');
  for (const column of ["was", "2"]) expect(goals(text, { column })).toEqual(["Fix login", "Add export"]);
  expect(read(text, { column: "2" }).notes).toEqual([
    "The text above the table is left out: Plan",
    "The first row is taken for a header, and is left out: Wer, Was, Art",
  ]);
  expect(goals('Al\t"Save" fails\nBo\tAdd export', { column: "2", header: false })).toEqual([
    '"Save" fails',
    "Add export",
  ]);
});

test.each(
  [
    ["- Task\n".repeat(1001), "week.txt has 1,001 items, and the limit is 1,000."],
    [`Title,Who\n${"Task,Al\n".repeat(1001)}`, "week.txt has 1,001 rows, and the limit is 1,000."],
    // The parser never gets to the open quote.
    [`Title,Who\n${"Task,Al,x\n".repeat(3000)}"`, "week.txt has more than 1,000 rows, which is the limit."],
    ["a".repeat(LIMITS.importBytes + 1), "week.txt is over the limit of 4 MB."],
    ["\n".repeat(LIMITS.importLines), "week.txt has more than 100,000 lines"],
    [`Title,Who${",".repeat(LIMITS.importColumns)}\nOne,Two`, "week.txt has more than 2,000 columns"],
    [`${"word ".repeat(20_000)}\n\n${"- Task\n".repeat(100)}`, "week.txt makes more than 8 MB of prompts"],
    ['Title,Who\nOne,Al\n"Two,Bo\nThree,Cy', "week.txt has a quote that is never closed, after 2 rows."],
    ["Title,Who\n", "week.txt has no tasks."],
    ["# Only a title", "week.txt has no tasks."],
  ].map(([text, message]) => ({ text, message })),
)("it is refused that $message", ({ text, message }) => {
  expect(() => read(text)).toThrow(message);
});

const phrase = fc
  .array(fc.constantFrom("fix", "é", "a,b", "c;d", '"q"', "#3", "日本", "x-y", "task"), { maxLength: 5 })
  .map((words) => ["Do", ...words].join(" "));

test("any goals and notes come back from a table, whatever its delimiter and quoting", () => {
  const rows = fc.array(fc.tuple(phrase, fc.array(phrase, { maxLength: 3 })), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(rows, fc.constantFrom(",", ";", "\t"), fc.boolean(), (given, delimiter, quoted) => {
      const cells = given.map(([goal, lines]) => [goal, lines.map((line) => `- ${line}`).join("\n")]);
      const text = stringify([["Title", "Notes"], ...cells], { delimiter, quoted });
      expect(read(text).rows.map(({ goal, prompt }) => [goal, prompt])).toEqual(cells);
    }),
    { seed: 22, numRuns: 150 },
  );
});

test("no word of a document is dropped in silence", () => {
  const starts = [
    "- ",
    "  - ",
    "1. ",
    "# ",
    "## ",
    "",
    "  ",
    "\n",
    "> ",
    "- [ ] ",
    "\t",
    "\n---\n",
    "```\n",
    "[a]: ",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...starts), { maxLength: 12 }), (lines) => {
      const text = ["- first", ...lines.map((start, at) => `${start}word${at}x`)].join("\n");
      const { rows, notes } = read(text);
      const kept = JSON.stringify([rows, notes]);
      for (const at of lines.keys()) expect(kept).toContain(`word${at}x`);
    }),
    { seed: 22, numRuns: 400 },
  );
});
