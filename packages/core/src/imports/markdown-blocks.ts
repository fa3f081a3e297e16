import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { LazyError } from "../errors";
import { LIMITS } from "../limits";
import type { Records } from "./find-table";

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

/** The bullets of word processors, and boxes with no bullet, as Markdown's. */
function withMarkdownBullets(text: string): string {
  return text
    .replace(/^[ \t\u00A0]+/gm, (indent) => indent.replaceAll("\u00A0", " "))
    .replace(
      /^([ \t]*(?:[-*+] )?)([☐☑☒✅])\uFE0F? ?/gm,
      (_, start, box) => `${start}[${box === "☐" ? " " : "x"}] `,
    )
    .replace(/^([ \t]*)(?:[•◦▪][ \t\u00A0]*|[-*+]\u00A0|(?=\[[ xX]\] ))/gm, "$1- ");
}

/** Markdown sees no list in one that is indented as a whole. */
function withListsAtMargin(text: string): string {
  const indents = text.match(/^[ \t]*(?=([-*+]|\d{1,9}[.)]) )/gm) ?? [];
  const least = indents.reduce((most, { length }) => Math.min(most, length), MOST_INDENT);
  return indents.length ? text.replace(new RegExp(`^[ \\t]{0,${least}}`, "gm"), "") : text;
}

export function readBlocks(name: string, markdown: string): Block[] {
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
  return blocks;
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
