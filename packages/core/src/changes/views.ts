import type { ChangedFile } from "../tasks/views";
import type { Lines, Side } from "./lines";

// Outside programs rely on this JSON: add fields, change none.

export type LineCommentView = {
  id: string;
  path: string;
  side: Side;
  /** Where it is in the diff that was asked about. Null once those lines have changed. */
  lines: Lines | null;
  /** Where it was written, and what stood there. */
  written: Lines & { commit: string; snippet: string };
  text: string;
  author: string;
  /** Null while it is pending, and only its author sees it. */
  sent_in_turn: number | null;
  created_at: string;
};

/** `other` is what is missing, too large, or neither. */
export type FileContent =
  { kind: "text"; text: string } | { kind: "image"; data_url: string } | { kind: "other" };

/** The files that are shown as pictures. */
export const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;

/** What a "viewed" tick is for. */
export function versionOf({ mode, blob }: Pick<ChangedFile, "mode" | "blob">): string {
  return blob ? `${mode} ${blob}` : "deleted";
}
