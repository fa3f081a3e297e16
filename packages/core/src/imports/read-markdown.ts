import { LIMITS } from "../limits";
import { joinSections } from "../prompts/briefing";
import { listContext } from "../prompts/import-prompts";
import { clip } from "../text/harmless";
import { nameSome } from "../text/name-some";
import { plural } from "../text/plural";
import { goalColumns } from "./columns";
import { singleColumn } from "./find-table";
import { type Block, LABEL, plainLine, readBlocks } from "./markdown-blocks";
import { BOX, readMarks } from "./marks";
import { readTable } from "./read-table";
import type { TableChoice } from "./records";
import { assertFewEnough, leftOutNote, makeRow, makeRows, type Row, type Source } from "./rows";
import { namedTable, outranksLists, type Table } from "./task-table";

/** A heading, with the text under it that is no item. The document itself is level 0. */
type Section = { level: number; texts: string[]; hasItems: boolean };

/** `around` is the sections that it is in, and `label` a line such as "Backend:" above its list. */
type Item = { text: string; around: Section[]; label: string };

/** What may stand above the header of a single column. */
const TITLE_LINES = 2;

const QUOTED_CHARS = 60;

const MARKER = /^\s*(?:[-*+]|\d{1,9}[.)])\s*/;

export function readMarkdown(name: string, text: string, choice: TableChoice): Source {
  const all = readBlocks(name, text);
  const blocks = all.filter(({ kind }) => kind !== "comment");
  const comments = all.flatMap((block) => (block.kind === "comment" ? block.text : []));
  const notes = comments.length ? [leftOutNote("What is commented out", comments.join(" "))] : [];
  const source = readTasks(name, blocks, text, choice);
  return { ...source, notes: [...source.notes, ...notes] };
}

function readTasks(name: string, blocks: Block[], text: string, choice: TableChoice): Source {
  const named = namedTable(blocks, choice.column);
  if (!blocks.some(({ kind }) => kind === "list")) {
    const table = named ?? blocks.find((block) => block.kind === "table");
    return table ? readTables(name, table, blocks, choice) : readLines(name, blocks, text, choice);
  }
  if (!named)
    return isColumnWithBoxes(text) ? readTable(name, singleColumn(text), choice) : readList(name, blocks);
  const isTable = choice.column !== undefined || outranksLists(named, blocks);
  const source = isTable ? readTables(name, named, blocks, choice) : readList(name, blocks);
  const note = isTable
    ? "The tasks are the table's rows. The list makes none, and goes into their prompts."
    : "The tasks are the list's items. The table makes none, and goes into their prompts.";
  return { ...source, notes: [...source.notes, note] };
}

/** One column of a sheet, where only some cells have a box. In a list, the others would be text under those. */
function isColumnWithBoxes(text: string): boolean {
  const [header = "", ...cells] = text.trim().split(/\n+/);
  const isCell = (line: string) => /^([\p{L}"]|\[[ xX]\] |[☐☑☒✅])/u.test(line) && !LABEL.test(line);
  return (
    goalColumns([header]).length > 0 && cells.every(isCell) && cells.some((line) => /^[\p{L}"]/u.test(line))
  );
}

/** The rows of all the tables that have the header of `first`. */
function readTables(name: string, first: Table, blocks: Block[], choice: TableChoice): Source {
  const header = String(first.records[0]);
  const isAlike = (block: Block): block is Table =>
    block.kind === "table" && String(block.records[0]) === header;
  const records = blocks.filter(isAlike).flatMap((table) => table.records);
  const context = listContext(blocks.flatMap((block) => (isAlike(block) ? [] : block.text)));
  const filled = records.filter((record) => record.some(Boolean));
  return readTable(name, filled, choice, context);
}

function readLines(name: string, blocks: Block[], text: string, choice: TableChoice): Source {
  const records = singleColumn(text);
  if (records.slice(0, TITLE_LINES + 1).some((record) => goalColumns(record, choice.column).length))
    return readTable(name, records, choice);
  // With no list, each line is an item.
  const asLists = blocks.map(
    (block): Block =>
      block.kind === "prose"
        ? { ...block, kind: "list", items: singleColumn(block.text).map(([line]) => `- ${line}`) }
        : block,
  );
  return readList(name, asLists);
}

function readList(name: string, blocks: Block[]): Source {
  const items = findItems(blocks);
  assertFewEnough(name, items.length, "items");
  const prose = blocks.flatMap(({ kind, text }, at) =>
    kind === "prose" && !isLabel(blocks, at) ? text.split("\n") : [],
  );
  const notes = noTaskNotes("Lines outside the list make no tasks, and go into prompts", prose);
  return { format: "list", columns: [], column: null, notes, rows: makeRows(name, items, readItem) };
}

/** Quotes lines that their writer may have meant as tasks. */
function noTaskNotes(what: string, lines: string[]): string[] {
  const quoted = lines.flatMap((line) => (line.trim() ? `"${clip(line.trim(), QUOTED_CHARS)}"` : []));
  return quoted.length ? [`${what}: ${nameSome(quoted)}.`] : [];
}

function isLabel(blocks: Block[], at: number): boolean {
  return blocks[at]?.kind === "prose" && blocks[at + 1]?.kind === "list" && LABEL.test(blocks[at].text);
}

function findItems(blocks: Block[]): Item[] {
  const items: Item[] = [];
  const open: Section[] = [{ level: 0, texts: [], hasItems: false }];
  // A section with no items, such as "Constraints", is about all the items of the section above it.
  const closeDownTo = (level: number) => {
    for (let inner = open.at(-1); inner && inner.level >= level; inner = open.at(-1)) {
      open.pop();
      if (!inner.hasItems) open.at(-1)?.texts.push(inner.texts.join("\n\n"));
    }
  };
  let label = "";
  blocks.forEach((block, at) => {
    // Markdown starts a new list at each change of marker, and a label holds for them all.
    if (block.kind !== "list") label = isLabel(blocks, at) ? block.text : "";
    if (block.kind === "heading") {
      closeDownTo(block.level);
      open.push({ level: block.level, texts: [block.text], hasItems: false });
    } else if (block.kind === "list") {
      const around = [...open];
      for (const section of open) section.hasItems = true;
      for (const text of block.items) items.push({ text, around, label });
    } else if (!label) open.at(-1)?.texts.push(block.text);
  });
  closeDownTo(1);
  return items.filter(({ text }) => text.replace(MARKER, "").replace(BOX, ""));
}

function readItem({ text, around, label }: Item, number: number): Row {
  const [opening = "", ...rest] = text.replace(MARKER, "").split("\n");
  // A sentence that was wrapped goes on in lower case.
  const wrapped = rest.findIndex((line) => !/^\s+(?!https?:)\p{Ll}/u.test(line));
  const continued = rest.splice(0, wrapped < 0 ? rest.length : wrapped).map((line) => line.trim());
  const { text: written, done } = readMarks([opening, ...continued].join(" "));
  const title = written.length > 10 * LIMITS.goalChars ? written : plainLine(written);
  const under = dedent(rest);
  return makeRow({
    number,
    title,
    skip: done ? { reason: "done", message: done } : null,
    notes: notesOnLines(rest, done !== null),
    prompt: (wholeTitle) =>
      joinSections([
        // The goal has lost the addresses of its links.
        wholeTitle || written.includes("](") ? written : "",
        under,
        listContext([...around.flatMap(({ texts }) => texts), label]),
      ]),
  });
}

/** What the preview says of the lines under an item. */
function notesOnLines(lines: string[], isDone: boolean): string[] {
  const unticked = lines.filter((line) => /^\s*(?:[-*+]|\d{1,9}[.)]) \[ \]/.test(line));
  const unmarked = lines.filter((line) => /^\S/.test(line));
  const fate = isDone ? "are skipped with it" : "go into its prompt";
  const strays = noTaskNotes(`Lines with no "- " make no tasks, and ${fate}`, unmarked);
  if (unticked.length === 0) return strays;
  if (isDone) return [`That also skips ${plural(unticked.length, "unticked item")} under it.`, ...strays];
  const boxes = unticked.map((line) => line.replace(MARKER, "").replace(BOX, ""));
  return [...noTaskNotes(`Nested checkboxes make no tasks, and ${fate}`, boxes), ...strays];
}

function dedent(lines: string[]): string {
  const indentOf = (line: string) => line.length - line.trimStart().length;
  const least = lines.reduce((most, line) => (line.trim() ? Math.min(most, indentOf(line)) : most), Infinity);
  return lines
    .map((line) => line.slice(least).trimEnd())
    .join("\n")
    .replace(/^\n+/, "");
}
