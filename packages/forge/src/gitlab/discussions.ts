import type { ForgeComment } from "@lazy/core/forge/facts";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Subject } from "../forge";
import { id, text, time } from "../http/shapes";
import { withBotKnown } from "./access";
import { type Client, FULL_PAGES, listOf } from "./client";
import { hunkReader, positionShape } from "./hunks";
import { account } from "./shapes";

export type Note = ForgeComment & { updatedAt: string };

const noteShape = z.object({
  id,
  body: text,
  author: account,
  created_at: time,
  updated_at: time,
  system: z.boolean(),
  internal: z.boolean().nullish(),
  confidential: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: positionShape.nullish(),
});

const discussionShape = z.object({
  id: z.string().regex(/^\w{1,100}$/),
  individual_note: z.boolean(),
  notes: z.array(noteShape),
});

/** A note can be edited or reacted to only through its issue or merge request, so its key names that too. */
export function noteKey(on: Subject, noteId: string): string {
  return "pull" in on ? `pull-${on.pull}-${noteId}` : `issue-${on.issue}-${noteId}`;
}

export function readKey(key: string): { on: Subject; noteId: number | null } {
  const [kind, iid, noteId] = key.split("-");
  const on = kind === "pull" ? { pull: Number(iid) } : { issue: Number(iid) };
  return { on, noteId: noteId ? Number(noteId) : null };
}

export function partsOf({ api }: Client, on: Subject) {
  return "pull" in on
    ? { ...api.onPull, iid: on.pull, page: "merge_requests" }
    : { ...api.onIssue, iid: on.issue, page: "issues" };
}

/** What people wrote, oldest first. An internal note is left out, since an agent's answer to it would be public. */
export async function readNotes(client: Client, on: Subject): Promise<Note[]> {
  const { discussions, iid, page } = partsOf(client, on);
  const hunkOf = hunkReader(client);
  const found: Note[] = [];
  for (const discussion of listOf(discussionShape, await discussions.all(client.at, iid, FULL_PAGES)))
    for (const { position, ...note } of discussion.notes) {
      if (note.system || note.internal || note.confidential) continue;
      const path = position?.new_path ?? position?.old_path;
      found.push({
        key: noteKey(on, note.id),
        kind: path ? "line" : "conversation",
        author: await withBotKnown(client, note.author),
        body: note.body,
        url: `${await client.webUrl()}/-/${page}/${iid}#note_${note.id}`,
        createdAt: note.created_at,
        updatedAt: note.updated_at,
        thread: discussion.individual_note ? null : discussion.id,
        place:
          position && path
            ? { path, line: position.new_line ?? position.old_line ?? null, hunk: await hunkOf(position) }
            : null,
        ...(note.resolved && { standing: "resolved" }),
      });
    }
  return found.sort((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt));
}

/** A note moves its parent's `updated_at` only if that is older than this. */
const THROTTLE_MS = 60_000;
const CLOCK_SKEW_MS = 5 * 60_000;

/** The filter that finds every issue or merge request with a note since then. */
export const touchedSince = (since: Date) => ({
  updatedAfter: new Date(since.getTime() - THROTTLE_MS).toISOString(),
});

const settled = new LRUCache<string, Note[]>({
  maxSize: 32 * 1024 ** 2,
  sizeCalculation: (notes) => JSON.stringify(notes).length,
});

/**
 * GitLab lists notes only by parent, and each poll lists the last few parents again. Once the throttle has passed,
 * any new note changes `updatedAt`, so until then nothing need be read.
 */
export async function readNotesAsOf(client: Client, on: Subject, updatedAt: string): Promise<Note[]> {
  if (Date.now() - Date.parse(updatedAt) < THROTTLE_MS + CLOCK_SKEW_MS) return readNotes(client, on);
  const key = `${client.scope} ${noteKey(on, updatedAt)}`;
  const notes = settled.get(key) ?? (await readNotes(client, on));
  settled.set(key, notes);
  return structuredClone(notes);
}
