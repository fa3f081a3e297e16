import type { Account } from "@lazy/core/forge/facts";
import { z } from "zod";
import { id, line, link, number, sha, text, time } from "../http/shapes";
import { PROJECT_PATH } from "./site";

/** Only a user's own record has `bot`. What a deleted account wrote belongs to the one user "ghost". */
export const account = z.object({ id, username: line, bot: z.boolean().optional() }).transform(
  (user): Account => ({
    id: user.username === "ghost" ? "" : user.id,
    login: user.username,
    isBot: user.bot ?? /^(?:project|group)_\d+_bot/.test(user.username),
  }),
);

const access = z.object({ access_level: z.number() }).nullish();

/** A token whose user is no member gets fewer fields. */
export const projectShape = z.object({
  id,
  path_with_namespace: z.string().regex(PROJECT_PATH),
  http_url_to_repo: link,
  web_url: link,
  default_branch: line.nullish(),
  squash_option: z.string().optional(),
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
  merge_trains_enabled: z.boolean().nullish(),
  issues_access_level: z.string().optional(),
  builds_access_level: z.string().optional(),
  merge_requests_access_level: z.string().optional(),
  permissions: z.object({ project_access: access, group_access: access }).optional(),
});

export type Project = z.infer<typeof projectShape>;

export const branchShape = z.object({
  commit: z.object({ id: sha }),
  protected: z.boolean(),
  can_push: z.boolean(),
  developers_can_merge: z.boolean(),
});

export const pipelineShape = z.object({
  id: z.int(),
  project_id: z.int(),
  sha,
  ref: z.string(),
  status: z.string(),
  source: z.string().nullish(),
  web_url: link,
});

export type Pipeline = z.infer<typeof pipelineShape>;

export const listedRequestShape = z.object({
  iid: number,
  web_url: link,
  title: line,
  // A merge request is locked while GitLab merges it.
  state: z.enum(["opened", "closed", "merged", "locked"]),
  author: account,
  source_branch: z.string(),
  target_branch: line,
  // Null for a fork that has been deleted.
  source_project_id: z.int().nullable(),
  target_project_id: z.int(),
  // Null if its branch was never there.
  sha: sha.nullable(),
  updated_at: time,
});

export type ListedRequest = z.infer<typeof listedRequestShape>;

export const isFork = (request: ListedRequest): boolean =>
  request.source_project_id !== request.target_project_id;

export const requestShape = listedRequestShape.extend({
  description: text,
  draft: z.boolean(),
  squash: z.boolean(),
  detailed_merge_status: line,
  has_conflicts: z.boolean(),
  merge_when_pipeline_succeeds: z.boolean(),
  merge_error: text,
  merge_user: account.nullish(),
  merge_commit_sha: sha.nullish(),
  squash_commit_sha: sha.nullish(),
  // Null until GitLab has prepared a new merge request.
  diff_refs: z.object({ start_sha: sha.nullable() }).nullish(),
  head_pipeline: pipelineShape.nullish(),
});

export type MergeRequest = z.infer<typeof requestShape>;
