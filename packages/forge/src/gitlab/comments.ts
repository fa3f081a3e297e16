import { withoutQuickActions } from "@lazy/core/forge/outside-text";
import { z } from "zod";
import type { Forge } from "../forge";
import { errorMessage } from "../http/failures";
import { type Client, FULL_PAGES, listOf } from "./client";
import { partsOf, readKey, readNotes, readNotesAsOf, touchedSince } from "./discussions";
import { account, listedRequestShape } from "./shapes";

const reviewerShape = z.object({ user: account, state: z.string() });

type Calls = Pick<Forge, "listChangedPulls" | "listComments" | "postComment" | "editComment" | "acknowledge">;

export function commentCalls(client: Client): Calls {
  const { api, at } = client;
  /** When each merge request was last changed, from the list that its next `listComments` follows. */
  const justListed = new Map<number, string>();
  return {
    async listChangedPulls(since) {
      const rows = await api.mergeRequests.all({ projectId: at, ...touchedSince(since), ...FULL_PAGES });
      const changed = listOf(listedRequestShape, rows);
      for (const { iid, updated_at } of changed) justListed.set(iid, updated_at);
      return changed.map(({ iid, updated_at }) => ({ number: iid, updatedAt: updated_at }));
    },

    async listComments(pull, depth) {
      const updatedAt = justListed.get(pull);
      justListed.delete(pull);
      const notes = await (updatedAt
        ? readNotesAsOf(client, { pull }, updatedAt)
        : readNotes(client, { pull }));
      // A review has no text of its own: its summary is the last note that it adds.
      const isFollowed = depth?.thorough || !updatedAt;
      const reviewers = isFollowed && notes.length ? await api.mergeRequests.showReviewers(at, pull) : [];
      for (const { user, state } of listOf(reviewerShape, reviewers)) {
        const last = notes.findLast(({ author, standing }) => author.id === user.id && !standing);
        if (last && state === "requested_changes") last.standing = "asks_for_changes";
      }
      return notes.map(({ updatedAt: _, ...comment }) => comment);
    },

    async postComment(on, text, thread) {
      const { discussions, notes, iid } = partsOf(client, on);
      const body = withoutQuickActions(text);
      await (thread ? discussions.addNote(at, iid, thread, body) : notes.create(at, iid, body));
    },

    async editComment(key, text) {
      const { on, noteId } = readKey(key);
      const { notes, iid } = partsOf(client, on);
      await notes.edit(at, iid, Number(noteId), { body: withoutQuickActions(text) });
    },

    async acknowledge(key) {
      const { on, noteId } = readKey(key);
      if (noteId === null) return;
      const { awards, iid } = partsOf(client, on);
      await awards.award(at, iid, noteId, "eyes").catch((error: unknown) => {
        // GitLab says so with a 404.
        if (!/already been taken/.test(errorMessage(error))) throw error;
      });
    },
  };
}
