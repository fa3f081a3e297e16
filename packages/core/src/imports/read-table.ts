import { LazyError } from "../errors";
import { visibleText, withoutInvisible } from "../forge/outside-text";
import { LIMITS } from "../limits";
import { joinSections } from "../prompts/briefing";
import { trackerPrompt } from "../prompts/import-prompts";
import { oneLine } from "../text/harmless";
import { plural } from "../text/plural";
import {
  chooseGoalColumn,
  columnKey,
  columnNames,
  DESCRIPTION_COLUMNS,
  goalColumns,
  unnamedColumn,
} from "./columns";
import { headerIndex } from "./find-header";
import { readCellMarks } from "./marks";
import type { Records, TableChoice } from "./records";
import { assertFewEnough, leftOutNote, makeRow, makeRows, type Row, type Source } from "./rows";
import { trackerRef, whyDone } from "./tracker-fields";

type Columns = { names: string[]; keys: string[]; goal: number };

/** Exports put a quote before text that a spreadsheet would take for a formula. */
const unguarded = (cell: string): string => cell.replace(/^'(?=[=+\-@>])/, "");

/** `context` is text around the table, which every task gets. */
export function readTable(name: string, records: Records, choice: TableChoice, context = ""): Source {
  if (records.some(({ length }) => length > LIMITS.importColumns))
    throw new LazyError(
      "invalid",
      `${name} has more than ${plural(LIMITS.importColumns, "column")}. Export fewer.`,
    );
  const at = headerIndex(records, choice);
  const first = records[at] ?? [];
  // A single column needs no header.
  const hasHeader = choice.header ?? (first.length > 1 || goalColumns(first, choice.column).length > 0);
  const names = hasHeader ? columnNames(first) : first.map((_, index) => unnamedColumn(index));
  const goal = chooseGoalColumn(name, names, choice.column);
  const columns = { names, keys: names.map(columnKey), goal };
  // A file that was joined from several repeats its header.
  const header = hasHeader && first.join("\n");
  const body = records.slice(hasHeader ? at + 1 : at).filter((record) => record.join("\n") !== header);
  assertFewEnough(name, body.length, "rows");
  const above = records.slice(0, at).flat().join(" ");
  const isGuess = hasHeader && goalColumns(first).length === 0;
  return {
    format: "table",
    columns: names,
    column: names[goal] ?? null,
    notes: [
      above && leftOutNote("The text above the table", above),
      isGuess && leftOutNote("The first row is taken for a header, and", first.join(", ")),
    ].flatMap((note) => note || []),
    rows: makeRows(name, body, (cells, number) => readRow(columns, cells.map(unguarded), number, context)),
  };
}

function readRow({ names, keys, goal }: Columns, given: string[], number: number, context: string): Row {
  const field = (key: string) => given[keys.indexOf(key)] ?? "";
  const ref = trackerRef(field, keys);
  // Cell by cell, so that a comment which is never closed takes no other cell with it.
  const cells = ref ? given.map(visibleText) : given;
  const described = keys.findIndex((key, index) => index !== goal && DESCRIPTION_COLUMNS.includes(key));
  const others = cells.flatMap((cell, index) =>
    cell && index !== goal && index !== described
      ? `- ${names[index] ?? unnamedColumn(index)}: ${cell.replaceAll("\n", "\n  ")}`
      : [],
  );
  const [line = "", ...lines] = withoutInvisible(given[goal] ?? "").split("\n");
  const more = ref ? visibleText(lines.join("\n")) : lines.join("\n").trim();
  // A tracker shows a title as it is, and has a status for what is done.
  const { text: title, done: marked } = ref ? { text: line, done: null } : readCellMarks(line);
  const done = whyDone(field) ?? marked;
  const hasComment = ref && given.some((cell, index) => index !== goal && cell.includes("<!--"));
  const details = [more, cells[described] ?? "", others.join("\n")];
  return makeRow({
    number,
    title,
    ref,
    body: joinSections([more, cells[described] ?? "", ...cells.filter((_, at) => keys[at] === "comment")]),
    notes: [
      ...(title ? [] : [leftOutNote("Its text", oneLine(cells.join(" ")))]),
      ...(hasComment ? ["Its HTML comments are left out."] : []),
    ],
    skip: done ? { reason: "done", message: done } : null,
    prompt(wholeTitle) {
      const text = joinSections([wholeTitle, ...details]);
      return joinSections([ref ? trackerPrompt(text) : text.trim(), context]);
    },
  });
}
