import type { ForgeComment } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Forge } from "../forge";
import { commentKey } from "../http/github-style";
import { id, line, link, number, text, time } from "../http/shapes";
import type { Client, Repo } from "./client";
import { account } from "./shapes";
import { listThreads } from "./threads";

const commentShape = z.object({ id, user: account, body: text, html_url: link });
export const datedShape = commentShape.extend({ created_at: time, updated_at: time });
const reviewShape = commentShape.extend({ state: z.string(), submitted_at: time.nullish() });

const lineShape = datedShape.extend({
  pull_request_review_id: id.nullable(),
  in_reply_to_id: id.nullish(),
  path: line,
  line: number.nullish(),
  original_line: number.nullish(),
  diff_hunk: text,
});

function readKey(key: string): { kind: string | undefined; comment_id: number } {
  const [kind, digits] = key.split("-");
  return { kind, comment_id: Number(digits) };
}

export function comment(
  kind: ForgeComment["kind"],
  found: z.infer<typeof commentShape>,
  createdAt: string,
): ForgeComment {
  const { user: author, body, html_url: url } = found;
  return { key: commentKey(kind, found.id), kind, author, body, url, createdAt, thread: null, place: null };
}

type Calls = Pick<Forge, "listComments" | "postComment" | "editComment" | "acknowledge">;

export function commentCalls(client: Client, at: Repo): Calls {
  const { request, paginate } = client;
  const all = { ...at, per_page: 100 };
  return {
    async listComments(pull_number, depth) {
      const inPull = { ...all, pull_number };
      const conversation = await paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", {
        ...all,
        issue_number: pull_number,
      });
      const lines = await paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", inPull);
      const reviews = z
        .array(reviewShape)
        .parse(await paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", inPull));
      const threads = depth?.thorough && lines.length ? await listThreads(client, at, pull_number) : [];
      const resolved = new Set(threads.flatMap(({ id, isResolved }) => (isResolved ? id : [])));
      const pending = reviews.filter(({ state }) => state === "PENDING").map((review) => review.id);
      const lastApproval = new Map(
        reviews.flatMap(({ state, user }, at) => (state === "APPROVED" ? [[user.id, at]] : [])),
      );
      const standingOf = (
        { state, user }: (typeof reviews)[number],
        at: number,
      ): ForgeComment["standing"] => {
        if (state === "DISMISSED" || at < (lastApproval.get(user.id) ?? 0)) return "withdrawn";
        return state === "CHANGES_REQUESTED" ? "asks_for_changes" : undefined;
      };
      return [
        ...reviews.flatMap((review, at) =>
          review.submitted_at && review.body && !pending.includes(review.id)
            ? { ...comment("review", review, review.submitted_at), standing: standingOf(review, at) }
            : [],
        ),
        ...z
          .array(datedShape)
          .parse(conversation)
          .map((found) => comment("conversation", found, found.created_at)),
        ...z
          .array(lineShape)
          .parse(lines)
          .filter((found) => !pending.includes(found.pull_request_review_id ?? ""))
          .map((found) => ({
            ...comment("line", found, found.created_at),
            thread: found.in_reply_to_id ?? found.id,
            standing: resolved.has(found.in_reply_to_id ?? found.id) ? ("resolved" as const) : undefined,
            place: {
              path: found.path,
              line: found.line ?? found.original_line ?? null,
              hunk: found.diff_hunk,
            },
          })),
      ].sort((one, other) => Date.parse(one.createdAt) - Date.parse(other.createdAt));
    },

    async postComment(on, body, thread) {
      const pull_number = "pull" in on ? on.pull : on.issue;
      if (thread) {
        const reply = { ...at, pull_number, comment_id: Number(thread), body };
        await request("POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies", reply);
      } else {
        const fields = { ...at, issue_number: pull_number, body };
        await request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", fields);
      }
    },

    async editComment(key, body) {
      const { comment_id } = readKey(key);
      await request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", { ...at, comment_id, body });
    },

    // A review's own text can have no reaction through this API.
    async acknowledge(key) {
      const { kind, comment_id } = readKey(key);
      const eyes = { ...at, comment_id, content: "eyes" } as const;
      if (kind === "line")
        await request("POST /repos/{owner}/{repo}/pulls/comments/{comment_id}/reactions", eyes);
      if (kind === "conversation")
        await request("POST /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions", eyes);
    },
  };
}
