import type { HostedRepository } from "./repository";

// The stand-in's API for one repository. A route gives a body, or a status and a body.

export type Call = {
  repo: HostedRepository;
  /** Whose token it is. */
  login: string;
  at: Record<string, string>;
  body: Record<string, never>;
};

export const reply = (status: number, body: unknown) => ({ status, body });
const on = (rows, number: string) => rows.filter((row) => row.number === Number(number));
const since = (rows, { at }: Call) => rows.filter(({ updated_at }) => updated_at >= at.since);
const issuesOf = ({ issues, pulls }: HostedRepository) => [
  ...issues,
  ...pulls.map((pull) => ({ ...pull, pull_request: {} })),
];
const runOf = ({ repo, at }: Call) =>
  repo.checkRuns.find(({ id }) => id === Number(at.check_run_id ?? at.job_id));

async function whole(repo: HostedRepository, pull) {
  if (pull.state !== "open") return { ...pull, mergeable: null, mergeable_state: "unknown" };
  pull.base.sha = await repo.tip(pull.base.ref);
  // GitHub works this out only once it has been asked.
  const asked = `${pull.base.sha} ${pull.head.sha}`;
  if (pull.weighed?.asked !== asked) {
    pull.weighed = { asked, mergeable: (await repo.mergeTree(pull)) !== null };
    return { ...pull, mergeable: null, mergeable_state: "unknown" };
  }
  const { mergeable } = pull.weighed;
  const { sha } = pull.head;
  const hasPassed = (name: string) =>
    repo.checkRuns.some((run) => run.head_sha === sha && run.name === name && run.conclusion === "success") ||
    repo.statuses.find((status) => status.sha === sha && status.context === name)?.state === "success";
  const isBlocked = !(repo.protection.get(pull.base.ref) ?? []).every(hasPassed);
  return { ...pull, mergeable, mergeable_state: !mergeable ? "dirty" : isBlocked ? "blocked" : "clean" };
}

function react({ repo, at }: Call) {
  repo.reactions.add(Number(at.comment_id));
  return reply(201, { content: "eyes" });
}

/** Pull requests are among them, as on GitHub. */
function listIssues({ repo, at }: Call) {
  const { state = "open", labels, since = "", direction = "desc" } = at;
  return issuesOf(repo)
    .filter((one) => [one.state, "all"].includes(state) && one.updated_at >= since)
    .filter((one) => (labels?.split(",") ?? []).every((label) => one.labels?.includes(label)))
    .map((one) => ({ ...one, comments: on(repo.comments, one.number).length }))
    .sort((one, other) => (one.number - other.number) * (direction === "asc" ? 1 : -1));
}

export const REPOSITORY_ROUTES: Record<string, (call: Call) => unknown> = {
  "GET ": ({ repo }) => repo.json,
  "GET /branches/{branch}": ({ repo, at }) => ({
    name: at.branch,
    protected: repo.protection.has(at.branch),
  }),
  "GET /collaborators/{username}/permission": ({ repo, at }) => ({
    permission: repo.writers.has(at.username) ? "write" : "read",
  }),

  "GET /pulls": ({ repo, at }) =>
    repo.pulls
      .filter(({ state, head }) => state === at.state && (!at.head || head.label === at.head))
      .reverse(),
  "POST /pulls": async ({ repo, login, body }) =>
    repo.pulls.some(({ state, head }) => state === "open" && head.ref === body.head)
      ? reply(422, { message: "A pull request already exists." })
      : reply(201, await repo.openPull(login, body)),
  "GET /pulls/{pull_number}": ({ repo, at }) => whole(repo, on(repo.pulls, at.pull_number)[0]),
  "PATCH /pulls/{pull_number}": ({ repo, at, body }) => {
    const [pull] = on(repo.pulls, at.pull_number);
    pull.body = body.body ?? pull.body;
    pull.base.ref = body.base ?? pull.base.ref;
    if (body.state === "closed") repo.close(pull.number);
    return pull;
  },
  // As for an admin's token, protection does not stop it.
  "PUT /pulls/{pull_number}/merge": async ({ repo, login, at, body }) => {
    const [pull] = on(repo.pulls, at.pull_number);
    if (body.sha !== pull.head.sha) return reply(409, { message: "Head branch was modified." });
    if (pull.state !== "open" || !(await repo.mergeTree(pull)))
      return reply(405, { message: "Not mergeable" });
    return {
      merged: true,
      sha: await repo.merge(
        login,
        pull.number,
        `${body.commit_title}\n\n${body.commit_message}`,
        body.merge_method,
      ),
    };
  },

  "GET /pulls/{pull_number}/reviews": ({ repo, at }) => on(repo.reviews, at.pull_number),
  "GET /pulls/{pull_number}/comments": ({ repo, at }) => on(repo.lineComments, at.pull_number),
  "POST /pulls/{pull_number}/comments/{comment_id}/replies": ({ repo, login, at, body }) => {
    const first = repo.lineComments.find(
      ({ id, in_reply_to_id }) => id === Number(at.comment_id) && !in_reply_to_id,
    );
    if (!first) return reply(404, { message: "Not Found" });
    return reply(
      201,
      repo.lineComment(login, first.number, { ...body, path: first.path, in_reply_to_id: first.id }),
    );
  },
  "POST /pulls/comments/{comment_id}/reactions": react,

  "GET /labels": ({ repo }) =>
    [...new Set([...repo.issues, ...repo.pulls].flatMap(({ labels = [] }) => labels))].map((name) => ({
      name,
    })),
  "GET /issues": listIssues,
  "GET /issues/comments": (call) => since(call.repo.comments, call),
  "GET /issues/{issue_number}": ({ repo, at }) =>
    on(issuesOf(repo), at.issue_number)[0] ?? reply(404, { message: "Not Found" }),
  "GET /issues/{issue_number}/comments": ({ repo, at }) => on(repo.comments, at.issue_number),
  "POST /issues/{issue_number}/comments": ({ repo, login, at, body }) =>
    reply(201, repo.comment(login, Number(at.issue_number), body.body)),
  "PATCH /issues/comments/{comment_id}": ({ repo, at, body }) =>
    repo.editComment(Number(at.comment_id), body.body),
  "POST /issues/comments/{comment_id}/reactions": react,

  "GET /commits/{ref}/check-runs": ({ repo, at }) => {
    const check_runs = repo.checkRuns
      .filter(({ head_sha }) => head_sha === at.ref)
      .map(({ log: _, ...run }) => run);
    return { total_count: check_runs.length, check_runs };
  },
  "GET /check-runs/{check_run_id}": (call) => ({ ...runOf(call), log: null }),
  "GET /check-runs/{check_run_id}/annotations": (call) => runOf(call).annotations,
  "GET /actions/jobs/{job_id}/logs": (call) => reply(302, runOf(call).log),
  "GET /commits/{ref}/statuses": ({ repo, at }) => repo.statuses.filter(({ sha }) => sha === at.ref),
  "POST /statuses/{sha}": ({ repo, at, body }) => reply(201, repo.status(at.sha, body)),
};
