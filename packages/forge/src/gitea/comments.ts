import type { ForgeComment } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { id, link, number, text, time } from "../http/shapes";
import type { Client } from "./client";
import { account, commentOf, writtenShape } from "./shapes";

/** A request for a review is listed as a review too, with no address. */
const reviewShape = z.object({
  id,
  user: account,
  state: z.string(),
  body: text,
  official: z.boolean(),
  dismissed: z.boolean(),
  comments_count: z.number(),
  submitted_at: time,
  html_url: link.nullable().catch(null),
  pull_request_url: link.nullable().catch(null),
});

type Review = z.infer<typeof reviewShape>;

/** `position` is a line of the new file, and `original_position` one of the old. The other is 0. */
const lineShape = writtenShape.extend({
  path: text,
  position: number,
  original_position: number,
  diff_hunk: text,
  resolver: z.unknown().optional(),
});

export function listReviews({ list }: Client, index: number): Promise<Review[]> {
  return list(reviewShape, "GET {repo}/pulls/{index}/reviews", { index });
}

/** This list has no pages. */
export async function listConversation({ read }: Client, index: number): Promise<ForgeComment[]> {
  const found = await read(z.array(writtenShape), "GET {repo}/issues/{index}/comments", { index });
  return found.map((one) => commentOf("conversation", one));
}

/** Gitea has no ids for threads: one is the comments on the same line of a file. The old file's lines are negative. */
const threadOf = ({ position, original_position, path }: z.infer<typeof lineShape>): string =>
  `${position || -original_position}:${path}`;

async function listLines({ read }: Client, index: number, review: Review): Promise<ForgeComment[]> {
  const route = "GET {repo}/pulls/{index}/reviews/{id}/comments";
  const lines = await read(z.array(lineShape), route, { index, id: review.id });
  // Only a thread's first comment has the mark.
  const resolved = new Set(lines.filter(({ resolver }) => resolver).map(threadOf));
  return lines
    .toSorted((one, other) => Number(one.id) - Number(other.id))
    .map((found) => ({
      ...commentOf("line", found),
      thread: threadOf(found),
      place: { path: found.path, line: found.position || found.original_position, hunk: found.diff_hunk },
      standing: resolved.has(threadOf(found)) ? "resolved" : undefined,
    }));
}

/** Gitea dismisses a verdict when its author gives another, but a second request for changes does not undo the first. */
function reviewText(review: Review, all: Review[]): ForgeComment[] {
  const { body, state, dismissed, submitted_at: created_at } = review;
  const html_url = review.html_url ?? review.pull_request_url;
  if (!body || !html_url) return [];
  const isAsking = ({ user, state, dismissed }: Review) =>
    user.id === review.user.id && state === "REQUEST_CHANGES" && !dismissed;
  const asks = state === "REQUEST_CHANGES" && all.some(isAsking);
  // An approval that a later one replaced may still have asked for something.
  const standing = asks ? "asks_for_changes" : dismissed && state !== "APPROVED" ? "withdrawn" : undefined;
  return [{ ...commentOf("review", { ...review, html_url, created_at }), standing }];
}

type Calls = Pick<Forge, "listComments" | "postComment" | "editComment" | "acknowledge">;

export function commentCalls(client: Client): Calls {
  const { send, read } = client;

  /** A reply is a review of one line. Sending it would also send a review that the token's owner has begun. */
  async function mayReply(index: number): Promise<boolean> {
    const pending = (await listReviews(client, index)).filter(({ state }) => state === "PENDING");
    const own = pending.length ? await read(account, "GET /user") : null;
    return !pending.some(({ user }) => user.id === own?.id);
  }

  return {
    async listComments(index) {
      const comments = await listConversation(client, index);
      // An administrator's token is shown everyone's pending reviews.
      const reviews = (await listReviews(client, index)).filter(({ state }) => state !== "PENDING");
      for (const review of reviews) {
        comments.push(...reviewText(review, reviews));
        if (review.comments_count) comments.push(...(await listLines(client, index, review)));
      }
      return comments.sort((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt));
    },

    async postComment(on, body, thread) {
      const index = "pull" in on ? on.pull : on.issue;
      const [, digits, path] = /^(-?\d+):(.+)$/s.exec(thread ?? "") ?? [];
      if (!path || !(await mayReply(index))) {
        await send("POST {repo}/issues/{index}/comments", { index, body });
        return;
      }
      const line = Number(digits);
      const comments = [{ path, body, ...(line < 0 ? { old_position: -line } : { new_position: line }) }];
      await send("POST {repo}/pulls/{index}/reviews", { index, event: "COMMENT", comments });
    },

    async editComment(key, body) {
      await send("PATCH {repo}/issues/comments/{id}", { id: key.split("-")[1], body });
    },

    // A review's id is no comment's, so its own text gets no reaction.
    async acknowledge(key) {
      const [kind, id] = key.split("-");
      if (kind === "line" || kind === "conversation")
        await send("POST {repo}/issues/comments/{id}/reactions", { id, content: "eyes" });
    },
  };
}
