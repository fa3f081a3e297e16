import type { CommentView, JournalEntry, RaisedItemView, Signed } from "@lazy/core/tasks/views";
import { oneLine } from "@lazy/core/text/harmless";
import { paint } from "./print";
import { indented } from "./task-lines";

/** A blank line, a heading and its text; nothing if there is no text. */
export function section(title: string, text: string | null): string[] {
  return text ? ["", paint("bold", oneLine(title)), ...indented(text)] : [];
}

const signature = ({ author, created_at }: Signed) =>
  `${author}, ${created_at.slice(0, 16).replace("T", " ")} UTC`;

export function journalLines(journal: JournalEntry[]): string[] {
  return journal.flatMap((entry) => section(`Journal (${signature(entry)})`, entry.content));
}

export function noteLines(notes: CommentView[]): string[] {
  return notes.flatMap((note) => {
    const state = note.delivered_in_turn ? `read in turn ${note.delivered_in_turn}` : "pending";
    return section(`Note ${note.id} (${signature(note)}, ${state})`, note.content);
  });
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
