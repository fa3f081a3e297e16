import { headline } from "@lazy/core/review/verdict";
import type { CommentView, JournalEntry, RaisedItemView, ReviewView, Signed } from "@lazy/core/tasks/views";
import { oneLine } from "@lazy/core/text/harmless";
import { paint } from "./print";
import { indented } from "./task-lines";

/** A blank line, a heading and its text; nothing if there is no text. */
export function section(title: string, text: string | null): string[] {
  return text ? ["", paint("bold", oneLine(title)), ...indented(text)] : [];
}

const moment = (at: string) => `${at.slice(0, 16).replace("T", " ")} UTC`;
const signature = ({ author, created_at }: Signed) => `${author}, ${moment(created_at)}`;

export function journalLines(journal: JournalEntry[]): string[] {
  return journal.flatMap((entry) => section(`Journal (${signature(entry)})`, entry.content));
}

export function noteLines(notes: CommentView[]): string[] {
  return notes.flatMap((note) => {
    const when = note.read_at ? `, ${moment(note.read_at)}` : "";
    const state = note.delivered_in_turn ? `read in turn ${note.delivered_in_turn}${when}` : "pending";
    return section(`Note ${note.id} (${signature(note)}, ${state})`, note.content);
  });
}

export function reviewLines({
  kind,
  turn,
  verdict,
  findings,
  security,
  data_integrity,
  outdated,
}: ReviewView): string[] {
  const parts = [
    ...findings.map((finding) =>
      [`- ${headline(finding)}${finding.addressed ? ", addressed" : ""}`, finding.description ?? []]
        .flat()
        .join("\n  "),
    ),
    security && `Security: ${security}`,
    data_integrity && `Data integrity: ${data_integrity}`,
  ];
  const title = `${kind === "self" ? "Self-review" : "Review"} of turn ${turn} (${verdict?.replace("_", " ") ?? "under way"}${outdated ? ", before the last feedback" : ""})`;
  return section(title, parts.filter(Boolean).join("\n") || "No verdict.");
}

export function raisedItemLines(items: RaisedItemView[]): string[] {
  return items.flatMap((item) => {
    const parts = [
      item.title,
      item.explanation,
      item.options.map((option) => `- ${option}`).join("\n"),
      item.resolution && `${item.resolved_by}: ${item.resolution}`,
      item.promoted_to && `Now the task ${item.promoted_to}.`,
    ];
    const about = [item.task, item.blocking ? "blocking" : "not blocking", item.status].join(", ");
    return section(`Raised ${item.id} (${about})`, parts.filter(Boolean).join("\n\n"));
  });
}
