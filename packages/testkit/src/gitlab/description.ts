import { z } from "zod";

// What GitLab's API takes and gives, for the operations that Lazy uses. No package holds GitLab's OpenAPI file, so
// `compare-description.ts` checks this table against a copy of it. That file does not say which fields can be null.

const [text, int, flag, time] = [z.string(), z.int(), z.boolean(), z.iso.datetime()];
const object = z.strictObject;
const some = (fields) => object(fields).partial();
const list = z.array;

const user = object({ id: int, username: text });
const level = object({ access_level: int }).nullable();
const dated = { created_at: time, updated_at: time };

const project = object({
  ...{ id: int, path_with_namespace: text, http_url_to_repo: text, web_url: text, default_branch: text },
  ...{ merge_method: text, squash_option: text, merge_trains_enabled: flag },
  ...{ only_allow_merge_if_pipeline_succeeds: flag, only_allow_merge_if_all_discussions_are_resolved: flag },
  ...{ issues_access_level: text, builds_access_level: text, merge_requests_access_level: text },
  permissions: object({ project_access: level, group_access: level }),
});

const pipeline = object({
  id: int,
  project_id: int,
  sha: text,
  ref: text,
  status: text,
  source: text,
  web_url: text,
});
const result = { id: int, name: text, status: text, allow_failure: flag };
const job = object({ ...result, web_url: text, failure_reason: text.optional() });
const status = object({
  ...result,
  pipeline_id: int,
  description: text.nullable(),
  target_url: text.nullable(),
});

const written = {
  iid: int,
  title: text,
  description: text.nullable(),
  state: text,
  author: user,
  web_url: text,
  ...dated,
};
const issue = object({ ...written, confidential: flag, labels: list(text), user_notes_count: int });
const listedRequest = object({
  ...written,
  ...{ source_branch: text, target_branch: text, source_project_id: int.nullable(), target_project_id: int },
  ...{
    sha: text,
    draft: flag,
    squash: flag,
    merge_when_pipeline_succeeds: flag,
    merge_user: user.nullable(),
  },
  ...{ merge_commit_sha: text.nullable(), squash_commit_sha: text.nullable() },
});
const request = listedRequest.extend({
  ...{ detailed_merge_status: text, has_conflicts: flag, merge_error: text.nullable() },
  diff_refs: object({ base_sha: text, head_sha: text, start_sha: text }).nullable(),
  head_pipeline: pipeline.nullable(),
});

const note = object({
  ...{ id: int, body: text, author: user, system: flag, internal: flag, confidential: flag, ...dated },
  ...{ resolved: flag.optional(), position: z.looseObject({}).optional() },
});
const car = object({ id: int, status: text });

const pages = { page: int, per_page: int };
const ordered = { order_by: z.enum(["created_at", "updated_at"]), sort: z.enum(["asc", "desc"]) };
const body = object({ body: text });

/** `statuses` begins with that of success. 401, and 404 for a project, can answer any request. */
const operation = (statuses: number[], gives: z.ZodType, takes: z.ZodObject = object({})) => ({
  statuses,
  gives,
  takes,
});

const onNotes = (kind: string) => ({
  [`GET ~/${kind}/{iid}/discussions`]: operation(
    [200, 404],
    list(object({ id: text, individual_note: flag, notes: list(note) })),
    some(pages),
  ),
  [`POST ~/${kind}/{iid}/discussions/{discussion}/notes`]: operation([201, 404], note, body),
  [`POST ~/${kind}/{iid}/notes`]: operation([201, 404], note, body),
  [`PUT ~/${kind}/{iid}/notes/{note}`]: operation([200, 404], note, body),
  [`POST ~/${kind}/{iid}/notes/{note}/award_emoji`]: operation(
    [201, 404],
    object({ id: int, name: text }),
    object({ name: text }),
  ),
});

/** `~` stands for `/projects/{id}`. */
export const OPERATIONS = {
  "GET /user": operation([200], user.extend({ bot: flag })),
  "GET /users/{user}": operation([200, 404], user.extend({ bot: flag })),
  "GET /personal_access_tokens/self": operation([200], object({ scopes: list(text) })),
  "GET ~": operation([200], project),
  "GET ~/members/all/{user}": operation([200, 404], user.extend({ state: text, access_level: int })),
  "GET ~/labels": operation([200], list(object({ name: text })), some(pages)),
  "GET ~/repository/branches/{branch}": operation(
    [200, 404],
    object({ commit: object({ id: text }), protected: flag, can_push: flag, developers_can_merge: flag }),
  ),
  "GET ~/repository/compare": operation(
    [200, 404],
    object({ diffs: list(object({ new_path: text, diff: text })) }),
    object({ from: text, to: text }),
  ),
  "GET ~/repository/commits/{sha}": operation([200, 404], object({ parent_ids: list(text) })),
  "GET ~/repository/commits/{sha}/merge_requests": operation([200, 404], list(listedRequest), some(pages)),

  "GET ~/issues": operation(
    [200, 403],
    list(issue),
    some({
      ...pages,
      ...ordered,
      state: z.enum(["opened", "closed"]),
      labels: text,
      confidential: flag,
      updated_after: time,
    }),
  ),
  "GET ~/issues/{iid}": operation([200, 404], issue),
  ...onNotes("issues"),

  "GET ~/merge_requests": operation(
    [200],
    list(listedRequest),
    some({
      ...pages,
      state: z.enum(["opened", "closed", "merged"]),
      source_branch: text,
      updated_after: time,
    }),
  ),
  "POST ~/merge_requests": operation(
    [201, 400, 409],
    request,
    object({ source_branch: text, target_branch: text, title: text, description: text.optional() }),
  ),
  "GET ~/merge_requests/{iid}": operation([200, 404], request),
  "PUT ~/merge_requests/{iid}": operation(
    [200, 404],
    request,
    some({ description: text, target_branch: text, state_event: z.enum(["close", "reopen"]), squash: flag }),
  ),
  "PUT ~/merge_requests/{iid}/merge": operation(
    [200, 401, 404, 405, 409, 422],
    request,
    some({ sha: text, squash: flag, merge_commit_message: text, squash_commit_message: text }),
  ),
  "POST ~/merge_requests/{iid}/cancel_merge_when_pipeline_succeeds": operation(
    [201, 404],
    object({ status: text }),
  ),
  "GET ~/merge_requests/{iid}/reviewers": operation([200, 404], list(object({ user, state: text }))),
  "GET ~/merge_requests/{iid}/pipelines": operation([200, 404], list(pipeline), some(pages)),
  ...onNotes("merge_requests"),
  "GET ~/merge_trains/merge_requests/{iid}": operation([200, 404], car),
  "POST ~/merge_trains/merge_requests/{iid}": operation(
    [201, 400, 401, 404, 409],
    list(car),
    some({ sha: text, squash: flag }),
  ),

  "GET ~/pipelines": operation([200, 403], list(pipeline), some({ ...pages, sha: text })),
  "GET ~/pipelines/{pipeline}": operation([200, 404], pipeline.extend({ yaml_errors: text.nullable() })),
  "GET ~/pipelines/{pipeline}/jobs": operation([200, 403, 404], list(job), some(pages)),
  "GET ~/pipelines/{pipeline}/bridges": operation(
    [200, 403, 404],
    list(job.extend({ downstream_pipeline: pipeline.nullable() })),
    some(pages),
  ),
  "GET ~/jobs/{job}": operation([200, 403, 404], job),
  "GET ~/jobs/{job}/trace": operation([200, 403, 404], text),
  "GET ~/repository/commits/{sha}/statuses": operation(
    [200, 403, 404],
    list(status),
    some({ ...pages, all: flag }),
  ),
  "POST ~/statuses/{sha}": operation(
    [201, 400, 403, 404],
    status,
    some({ name: text, ref: text, target_url: text, description: text, pipeline_id: int }).extend({
      state: z.enum(["pending", "running", "success", "failed", "canceled", "skipped"]),
    }),
  ),
};

/** `value` with only the fields that `shape` has, as one of GitLab's entities shows a row. */
export function shown(shape, value) {
  if (value === null || value === undefined) return value;
  if (shape.def.innerType) return shown(shape.def.innerType, value);
  if (shape.element) return value.map((item) => shown(shape.element, item));
  const fields = Object.entries(shape.shape ?? {});
  return fields.length
    ? Object.fromEntries(fields.map(([key, field]) => [key, shown(field, value[key])]))
    : value;
}

/** A query's values are all text. */
export function typed(takes: z.ZodObject, query: URLSearchParams) {
  const read = (name: string, value: string) =>
    /^(\d+|true|false)$/.test(value) && !takes.shape[name]?.safeParse(value).success
      ? JSON.parse(value)
      : value;
  return Object.fromEntries([...query].map(([name, value]) => [name, read(name, value)]));
}

export function faultsOf(shape: z.ZodType, value: unknown): string[] {
  return (
    shape.safeParse(value).error?.issues.map(({ path, message }) => `${path.join(".")} ${message}`) ?? []
  );
}
