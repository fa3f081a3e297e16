import { columnKey, goalColumns, VAGUE_GOAL_COLUMNS } from "./columns";
import type { Block } from "./markdown-blocks";

export type Table = Extract<Block, { kind: "table" }>;

const ABOUT_WORK =
  /\b(notes?|remarks?|rules|constraints|context|background|links|references?|legend|tips)\W*$/i;
const OF_WORK = /\b(tasks|to[- ]?dos?|action items|backlog)\W*$/i;
const HAS_BOX = /^\s*\S+ \[[ xX]\]/m;
const LABEL_CHARS = 200;

/** The first table that has a column for the goals. */
export function namedTable(blocks: Block[], column?: string): Table | undefined {
  const tables = blocks.filter((block) => block.kind === "table");
  return tables.find(({ records: [header = []] }) => goalColumns(header, column).length);
}

/** Whether a document's tasks are in this table of it, and its lists are only about them. */
export function outranksLists(table: Table, blocks: Block[]): boolean {
  const lists = blocks.flatMap(({ kind, text }, at) => {
    const above = blocks[at - 1];
    const label = above?.kind === "prose" || above?.kind === "heading" ? above.text.slice(-LABEL_CHARS) : "";
    return kind === "list" ? { at, text, label } : [];
  });
  const others = lists.filter(({ label }) => !ABOUT_WORK.test(label));
  if (others.length === 0) return true;
  const [header = []] = table.records;
  const isVague = goalColumns(header).every((at) => VAGUE_GOAL_COLUMNS.includes(columnKey(header[at] ?? "")));
  const place = blocks.indexOf(table);
  return (
    !isVague &&
    others.every(({ at, text, label }) => at > place && !OF_WORK.test(label) && !HAS_BOX.test(text))
  );
}
