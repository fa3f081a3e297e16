import { LazyError } from "../errors";
import { LIMITS } from "../limits";
import { clip, oneLine } from "../text/harmless";
import { describeSize } from "../text/size";
import type { ImportPreview, ImportRow, Skip } from "./views";

/** A row as its source has it, before it is compared with the project's tasks. */
export type Row = Omit<ImportRow, "id" | "earlier"> & {
  /** Its key in a tracker, such as `PROJ-12` or `#12`, or its address there. */
  ref: string | null;
  /** With a key or an issue: what people wrote in it, without the fields and fences that the prompt adds. */
  body: string;
};

export type Source = Omit<ImportPreview, "rows"> & { rows: Row[] };

type Parts = Partial<Pick<Row, "issue" | "ref" | "body" | "notes" | "skip">> & {
  number: number;
  title: string;
  /** `wholeTitle` is empty, unless the goal holds only the start of the title. */
  prompt(wholeTitle: string): string;
};

const SHORTENED_GOAL_CHARS = 150;

const bytesOf = (text: string): number => Buffer.byteLength(text);

export function makeRow({ number, title, issue = null, ref = null, body = "", ...parts }: Parts): Row {
  const line = oneLine(title);
  const isLong = line.length > LIMITS.goalChars;
  const prompt = parts.prompt(isLong ? title : "").trim();
  const skip = parts.skip ?? whyUnfit(line, prompt);
  const notes = [
    ...(parts.notes ?? []),
    isLong && "The goal was too long, and is cut. The prompt has all of it.",
    // "~~Use Redis~~ postponed" and "~~Use Redis~~ Use Postgres" look alike, so a person decides.
    !skip && /~~[^~]+~~/.test(line) && "Part of it is struck out. If the work is off, leave this row out.",
  ].flatMap((note) => note || []);
  return {
    number,
    goal: isLong ? clip(line, SHORTENED_GOAL_CHARS) : line,
    prompt: skip?.reason === "too_long" ? "" : prompt,
    issue,
    ref,
    body,
    notes,
    skip,
  };
}

function whyUnfit(goal: string, prompt: string): Skip | null {
  if (!goal) return { reason: "no_goal", message: "It has no goal." };
  if (bytesOf(prompt) <= LIMITS.promptBytes) return null;
  const message = `Its text is over the limit of ${describeSize(LIMITS.promptBytes)} for a prompt.`;
  return { reason: "too_long", message };
}

export function assertFewEnough(name: string, count: number, noun: string): void {
  if (count <= LIMITS.importRows) return;
  throw new LazyError(
    "invalid",
    `${name} has ${count.toLocaleString("en-US")} ${noun}, and the limit is ${LIMITS.importRows.toLocaleString("en-US")}. Import it in parts.`,
  );
}

/** Text that rows share goes into each prompt, so prompts can outgrow their source. This stops at the limit. */
export function makeRows<Item>(
  name: string,
  items: Item[],
  make: (item: Item, number: number) => Row,
): Row[] {
  let room = LIMITS.importPromptBytes;
  return items.map((item, index) => {
    const row = make(item, index + 1);
    room -= row.skip?.reason === "too_long" ? LIMITS.promptBytes : bytesOf(row.prompt);
    if (room >= 0) return row;
    throw new LazyError(
      "invalid",
      `${name} makes more than ${describeSize(LIMITS.importPromptBytes)} of prompts, which is the limit. Import it in parts, or shorten the text that its rows share.`,
    );
  });
}

/** A note that quotes text which goes into no task. */
export function leftOutNote(what: string, text: string): string {
  return `${what} is left out: ${clip(oneLine(text), 160)}`;
}
