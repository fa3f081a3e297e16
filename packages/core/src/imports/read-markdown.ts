import { LIMITS } from "../limits";
import { joinSections } from "../prompts/briefing";
import { listContext } from "../prompts/import-prompts";
import { plural } from "../text/plural";
import { goalColumns } from "./columns";
import { singleColumn, type TableChoice } from "./find-table";
import { type Block, plainLine, readBlocks } from "./markdown-blocks";
import { readTable } from "./read-table";
import { assertFewEnough, leftOutNote, makeRow, makeRows, type Row, type Source } from "./rows";

/** A heading, with the text under it that is no item. The document itself is level 0. */
type Section = { level: number; texts: string[]; hasItems: boolean };

/** `around` is the sections that it is in, and `label` a line such as "Backend:" above its list. */
type Item = { text: string; around: Section[]; label: string };

/** What may stand above the header of a single column. */
const TITLE_LINES = 2;

const MARKER = /^\s*(?:[-*+]|\d{1,9}[.)])\s*/;
const BOX = /^\[( ?|[xX✓✔])\](?:\s+|$)/;
const LABEL = /^[^\n]{1,200}(:|\*\*)$/;

export function readMarkdown(name: string, text: string, choice: TableChoice): Source {
  const all = readBlocks(name, text);
  const blocks = all.filter(({ kind }) => kind !== "comment");
  const comments = all.flatMap((block) => (block.kind === "comment" ? block.text : []));
  const notes = comments.length ? [leftOutNote("What is commented out", comments.join(" "))] : [];
  const source = blocks.some(({ kind }) => kind === "list")
    ? readList(name, blocks)
    : readWithoutList(name, blocks, text, choice);
  return { ...source, notes: [...source.notes, ...notes] };
}

function readWithoutList(name: string, blocks: Block[], text: string, choice: TableChoice): Source {
  const tables = blocks.filter((block) => block.kind === "table");
  const [first] = tables;
  if (first) {
    const header = String(first.records[0]);
    const isAlike = (block: Block) => block.kind === "table" && String(block.records[0]) === header;
    const records = tables.filter(isAlike).flatMap((table) => table.records);
    const context = listContext(blocks.flatMap((block) => (isAlike(block) ? [] : block.text)));
    const filled = records.filter((record) => record.some(Boolean));
    return readTable(name, filled, choice, context);
  }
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
  return { format: "list", columns: [], column: null, notes: [], rows: makeRows(name, items, readItem) };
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
  const isLabel = (at: number) =>
    blocks[at]?.kind === "prose" && blocks[at + 1]?.kind === "list" && LABEL.test(blocks[at].text);
  blocks.forEach((block, at) => {
    if (block.kind === "heading") {
      closeDownTo(block.level);
      open.push({ level: block.level, texts: [block.text], hasItems: false });
    } else if (block.kind === "list") {
      const [around, label] = [[...open], isLabel(at - 1) ? (blocks[at - 1]?.text ?? "") : ""];
      for (const section of open) section.hasItems = true;
      for (const text of block.items) items.push({ text, around, label });
    } else if (!isLabel(at)) open.at(-1)?.texts.push(block.text);
  });
  closeDownTo(1);
  return items.filter(({ text }) => text.replace(MARKER, "").replace(BOX, ""));
}

function readItem({ text, around, label }: Item, number: number): Row {
  const [opening = "", ...rest] = text.replace(MARKER, "").split("\n");
  // A sentence that was wrapped goes on in lower case.
  const wrapped = rest.findIndex((line) => !/^\s+(?!https?:)\p{Ll}/u.test(line));
  const continued = rest.splice(0, wrapped < 0 ? rest.length : wrapped).map((line) => line.trim());
  const written = [opening.replace(BOX, ""), ...continued].join(" ").trim();
  const title = written.length > 10 * LIMITS.goalChars ? written : plainLine(written);
  const under = dedent(rest);
  const isTicked = Boolean(BOX.exec(opening)?.[1]?.trim());
  const isStruck = /^~~[^~]+~~$/.test(written);
  const unticked = under.match(/^[ \t]*[-*+] \[ \]/gm)?.length;
  return makeRow({
    number,
    title,
    skip:
      isTicked || isStruck
        ? { reason: "done", message: isTicked ? "The list has it ticked off." : "It is struck out." }
        : null,
    notes:
      (isTicked || isStruck) && unticked
        ? [`That also skips ${plural(unticked, "unticked item")} under it.`]
        : [],
    prompt: (wholeTitle) =>
      joinSections([
        // The goal has lost the addresses of its links.
        wholeTitle || written.includes("](") ? written : "",
        under,
        listContext([...around.flatMap(({ texts }) => texts), label]),
      ]),
  });
}

function dedent(lines: string[]): string {
  const indentOf = (line: string) => line.length - line.trimStart().length;
  const least = lines.reduce((most, line) => (line.trim() ? Math.min(most, indentOf(line)) : most), Infinity);
  return lines
    .map((line) => line.slice(least).trimEnd())
    .join("\n")
    .replace(/^\n+/, "");
}
