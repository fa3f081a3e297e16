// The marks that people put on an item, in a list or in a table's cell.

const ROUND_BULLETS = "•◦▪●○■‣";
const DASHES = "–—−";

/** What word processors use for a bullet. */
export const WORD_BULLETS = ROUND_BULLETS + DASHES;

// A dash is a bullet only before a space: "−5 is shown as 5" has none.
const BULLET = new RegExp(
  `^([ \\t]*)(?:[${ROUND_BULLETS}][ \\t\\u00A0]*|[${DASHES}][ \\t\\u00A0]+|[-*+]\\u00A0|(?=\\[[ xX]\\] ))`,
  "gm",
);

export const BOX = /^\[( ?|[xX✓✔])\](?:\s+|$)/;

/** The bullets of word processors, and boxes with no bullet, as Markdown's. */
export function withMarkdownBullets(text: string): string {
  return text
    .replace(/^[ \t\u00A0]+/gm, (indent) => indent.replaceAll("\u00A0", " "))
    .replace(BULLET, "$1- ")
    .replace(
      /^([ \t]*)(?:[-*+] )?([☐☑☒✅])\uFE0F? ?/gm,
      (_, indent, box) => `${indent}- [${box === "☐" ? " " : "x"}] `,
    );
}

/** A line without its box, and why it counts as done, if it does. */
export function readMarks(line: string): { text: string; done: string | null } {
  const text = line.replace(BOX, "").trim();
  if (BOX.exec(line)?.[1]?.trim()) return { text, done: "The list has it ticked off." };
  return { text, done: /^~~[^~]+~~$/.test(text) ? "It is struck out." : null };
}

/** The same of a cell. A bullet with no box after it is part of the text. */
export function readCellMarks(cell: string): ReturnType<typeof readMarks> {
  const item = withMarkdownBullets(cell).replace(/^[-*+] /, "");
  return readMarks(BOX.test(item) ? item : cell);
}
