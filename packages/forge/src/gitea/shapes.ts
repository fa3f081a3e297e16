import type { Account, ForgeComment } from "@lazy/core/forge/facts";
import { z } from "zod";
import { commentKey } from "../http/github-style";
import { id, line, link, text, time } from "../http/shapes";

const GHOST = -1;

/** Gitea's own users, such as that of Actions, have ids below zero. It marks no other account as a bot. */
export const account = z
  .object({ id: z.number(), login: line })
  .nullable()
  .transform(
    (user): Account =>
      user && user.id !== GHOST
        ? { id: String(user.id), login: user.login, isBot: user.id < 0 }
        : { id: "", login: "Ghost", isBot: false },
  );

export const repositoryShape = z.object({
  id,
  full_name: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  clone_url: link,
  html_url: link,
  default_branch: z.string(),
  permissions: z.object({ push: z.boolean() }),
  has_issues: z.boolean(),
  has_pull_requests: z.boolean(),
  external_tracker: z.unknown().optional(),
  allow_squash_merge: z.boolean(),
  allow_merge_commits: z.boolean(),
  allow_rebase: z.boolean(),
  allow_rebase_explicit: z.boolean(),
  allow_fast_forward_only_merge: z.boolean().default(false),
});

/** What an issue and each kind of comment have. */
export const writtenShape = z.object({
  id,
  user: account,
  body: text,
  html_url: link,
  created_at: time,
  updated_at: time,
});

export function commentOf(
  kind: ForgeComment["kind"],
  {
    id,
    user: author,
    body,
    html_url: url,
    created_at: createdAt,
  }: Omit<z.infer<typeof writtenShape>, "updated_at">,
): ForgeComment {
  return { key: commentKey(kind, id), kind, author, body, url, createdAt, thread: null, place: null };
}
