import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { LazyError } from "../errors";
import { LIMITS } from "../limits";
import { withMarkdownBullets } from "./marks";
import type { Records } from "./records";

/** A block at the top of a document, with its text as written. */
export type Block = { text: string } & (
  | { kind: "heading"; level: number }
  | { kind: "list"; items: string[] }
  | { kind: "table"; records: Records }
  | { kind: "prose" | "comment" }
);

/** What a line with an item takes. */
const TOKENS_PER_LINE = 5;

// Indented text is no code here, and a link's definition is prose. Only goals are parsed inline.
const blockParser = new MarkdownIt({ html: true }).disable(["code", "inline", "reference"]);
const inlineParser = new MarkdownIt({ html: true });

// One line can open thousands of cells or lists, and each token takes far more memory than its text.
blockParser.block.State = class extends blockParser.block.State {
  override push(...token: Parameters<StateBlock["push"]>): Token {
    if (this.tokens.length < TOKENS_PER_LINE * LIMITS.importLines) return super.push(...token);
    throw new LazyError("invalid", `${this.env.name} has too many items and cells. Import it in parts.`);
  }
};

const MOST_INDENT = 100;

/** A line such as "Backend:" above a list. */
export const LABEL = /^[^\n]{1,200}(:|\*\*)$/;

const QUOTE_MARKS = /^ {0,3}(?:> ?){1,20}/gm;

/** Markdown sees no list in one that is indented as a whole. */
function withListsAtMargin(text: string): string {
  const indents = text.match(/^[ \t]*(?=([-*+]|\d{1,9}[.)]) )/gm) ?? [];
  const least = indents.reduce((most, { length }) => Math.min(most, length), MOST_INDENT);
  return indents.length ? text.replace(new RegExp(`^[ \\t]{0,${least}}`, "gm"), "") : text;
}

export function readBlocks(name: string, markdown: string): Block[] {
  const hasRows = (blocks: Block[]) => blocks.some(({ kind }) => kind === "list" || kind === "table");
  const blocks = parseBlocks(name, markdown);
  const unquoted = markdown.replace(QUOTE_MARKS, "");
  if (hasRows(blocks) || unquoted === markdown) return blocks;
  // The only list is a quoted one, as in a reply to a mail.
  const quoted = parseBlocks(name, unquoted);
  return hasRows(quoted) ? quoted : blocks;
}

function parseBlocks(name: string, markdown: string): Block[] {
  const text = withListsAtMargin(withMarkdownBullets(markdown));
  const lines = text.split("\n");
  const textOf = ({ map }: Token) =>
    lines
      .slice(...(map ?? [0, 0]))
      .join("\n")
      .trimEnd();
  const blocks: Block[] = [];
  for (const token of blockParser.parse(text, { name })) {
    const last = blocks.at(-1);
    if (token.level === 0) {
      if (token.nesting >= 0 && token.type !== "hr") blocks.push(openBlock(token, textOf(token)));
    } else if (last?.kind === "list") {
      if (token.level === 1 && token.nesting > 0) last.items.push(textOf(token));
    } else if (last?.kind === "table") {
      if (token.type === "tr_open") last.records.push([]);
      if (token.type === "inline") last.records.at(-1)?.push(token.content);
    }
  }
  return blocks.flatMap((block, at) => withLabelsApart(block, blocks[at + 1]?.kind === "list"));
}

/** With no blank line above it, Markdown takes a label for the last line of the item or paragraph before. */
function withLabelsApart(block: Block, isBeforeList: boolean): Block[] {
  if (block.kind === "prose" && isBeforeList) {
    const [text, label] = splitLabel(block.text);
    // A sentence that was wrapped goes on in lower case.
    return label && !/^\p{Ll}/u.test(label)
      ? [text, label].map((part) => ({ kind: "prose", text: part }))
      : [block];
  }
  if (block.kind !== "list") return [block];
  const parts: Block[] = [];
  let items: string[] = [];
  block.items.forEach((item, at) => {
    const isLast = at === block.items.length - 1;
    const [text, label] = isLast && !isBeforeList ? [item, ""] : splitLabel(item);
    items.push(text);
    if (!label && !isLast) return;
    parts.push({ kind: "list", text: items.join("\n"), items });
    if (label) parts.push({ kind: "prose", text: label });
    items = [];
  });
  return parts;
}

function splitLabel(text: string): [before: string, label: string] {
  const at = text.lastIndexOf("\n");
  const last = text.slice(at + 1);
  return at > 0 && /^[^\s>]/.test(last) && LABEL.test(last)
    ? [text.slice(0, at).trimEnd(), last]
    : [text, ""];
}

function openBlock({ type, tag }: Token, text: string): Block {
  if (type === "heading_open") return { kind: "heading", text, level: Number(tag.slice(1)) };
  if (type.endsWith("list_open")) return { kind: "list", text, items: [] };
  if (type === "table_open") return { kind: "table", text, records: [] };
  return { kind: /^\s*<!--/.test(text) && text.endsWith("-->") ? "comment" : "prose", text };
}

/** A line with no links or bold. Other marks stay, since `__init__.py` and `*.ts` look like them. */
export function plainLine(markdown: string): string {
  const tokens = inlineParser.parseInline(markdown, {})[0]?.children ?? [];
  return tokens
    .map(({ type, content, markup }) => {
      if (type === "code_inline") return markup + content + markup;
      if (/^(em|strong|s)_/.test(type)) return markup === "**" ? "" : markup;
      return content;
    })
    .join("");
}
