import { clip, harmless } from "../text/harmless";
import { closedIssues } from "./closing-keywords";
import { distinctTrailers, isBreakingNote, takeBreakingNotes, withoutLazyTrailers } from "./trailers";

const REPORT_CHARS = 16_000;

export type ReportedTurn = { report: string | null; hasCommitted: boolean; declaredFinal: boolean };

/** A turn that neither committed nor declared a final only says what it waits for. */
export function tellingReports(turns: ReportedTurn[]): string[] {
  const reported = turns.filter(({ report }) => report?.trim());
  const telling = reported.filter(({ hasCommitted, declaredFinal }) => hasCommitted || declaredFinal);
  return [...new Set((telling.length ? telling : reported).map(({ report }) => report?.trim() ?? ""))];
}

/** The message of a task that was given none. Each report tells only what its turn changed. */
export function messageFromReports(goal: string, reports: string[]): string {
  return `${goal}\n\n${clip(reports.join("\n\n"), REPORT_CHARS)}`;
}

/**
 * A person's or an agent's text, tidied as `git commit -m` would, and with none of Lazy's trailers.
 * If those were a paragraph of their own, it ends with a blank line.
 */
export function tidyMessage(text: string): string {
  const lines = harmless(text).trim().split("\n");
  const tidy = withoutLazyTrailers(`${lines.map((line) => line.trimEnd()).join("\n")}\n`)
    .replace(/\n{3,}/g, "\n\n")
    .trimStart()
    // Git reads no trailer past a "---" line, or past its scissors.
    .replace(/^(?=---(\s|$)|# -+ >8 -+$)/gm, " ");
  // Git takes no paragraph for trailers that has a "BREAKING CHANGE:" in it.
  const [before, last] = splitLastParagraph(tidy);
  const { notes, rest } = takeBreakingNotes(last);
  return before && notes.length ? `${paragraphs([before, ...notes, rest])}\n` : tidy;
}

export type MessageParts = {
  /** From `tidyMessage`. */
  text: string;
  /** The trailers that `text` ends with. */
  written: string[];
  /** The trailers and breaking changes of the task's commits. */
  carried: string[];
  /** The task's own issues, as `#12`. */
  issues: string[];
  subtasks: string[];
  code: string;
};

/** The text, with what it lacks of the carried trailers, and then Lazy's own. */
export function withTrailers({ text, written, carried, issues, subtasks, code }: MessageParts): string {
  const [body, block] = written.length ? splitLastParagraph(text) : [text, ""];
  const notes = [...new Set(carried.filter((line) => isBreakingNote(line) && !text.includes(line)))];
  const added = distinctTrailers(
    carried.filter((line) => !isBreakingNote(line)),
    written,
  );
  const closed = new Set(closedIssues([text, ...added].join("\n")));
  const trailers = [
    block.trimEnd(),
    ...added,
    ...issues.filter((issue) => !closed.has(issue)).map((issue) => `Closes: ${issue}`),
    ...subtasks.map((subtask) => `Lazy-Subtask: ${subtask}`),
    `Lazy-Task: ${code}`,
  ];
  return `${paragraphs([body.trim() ? body : code, ...notes, trailers.filter(Boolean).join("\n")])}\n`;
}

/** A forge takes the two apart. */
export function subjectAndBody(message: string): { subject: string; body: string } {
  const [subject = "", ...rest] = message.split("\n");
  return { subject, body: rest.join("\n").replace(/^\n+/, "").trimEnd() };
}

function splitLastParagraph(text: string): [before: string, last: string] {
  const at = text.lastIndexOf("\n\n");
  return at < 0 ? ["", text] : [text.slice(0, at), text.slice(at + 2)];
}

function paragraphs(texts: string[]): string {
  return texts.flatMap((text) => text.trimEnd() || []).join("\n\n");
}
