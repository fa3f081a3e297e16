import type { HostedRepository } from "./repository";
import { commitsOf, isBlocked, isProtected, listRules, violationOf } from "./rules";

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
  repo.checkRuns.find(({ id }) => id === Number(at.check_run_id ?? at.job_id ?? at.run_id));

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
  // Nothing here says that it is in the merge queue.
  const state = !mergeable ? "dirty" : (await isBlocked(repo, pull)) ? "blocked" : "clean";
  return { ...pull, mergeable, mergeable_state: state };
}

/** Each job is the only one of its run, and has the run's id. */
const jobOf = ({ id, head_sha, name, status, conclusion, html_url }) => ({
  ...{ id, head_sha, name, status, conclusion, html_url },
  steps: [{ name: "Run it", status, conclusion }],
});

const hasCommit = (repo: HostedRepository, sha: string) =>
  repo.git("cat-file", "-e", sha).then(
    () => true,
    () => false,
  );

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
  "GET ": ({ repo, login }) => ({
    ...repo.json,
    private: true,
    default_branch: "main",
    permissions: { push: repo.writers.has(login) },
  }),
  "GET /branches/{branch}": ({ repo, at }) => ({
    name: at.branch,
    protected: isProtected(repo, at.branch),
    protection: { required_status_checks: { contexts: repo.protection.get(at.branch) ?? [] } },
  }),
  "GET /rules/branches/{branch}": ({ repo, at }) => listRules(repo, at.branch),
  "GET /git/matching-refs/{ref}": async ({ repo, at }) =>
    (await repo.git("for-each-ref", "--format=%(refname) %(objectname)"))
      .split("\n")
      .map((line) => line.split(" "))
      .flatMap(([ref, sha]) => (ref.startsWith(`refs/${at.ref}`) ? { ref, object: { sha } } : [])),
  "POST /git/refs": async ({ repo, body }) => {
    if (!(await hasCommit(repo, body.sha))) return reply(422, { message: "Object does not exist" });
    await repo.git("update-ref", body.ref, body.sha);
    return reply(201, { ref: body.ref });
  },
  "GET /collaborators/{username}/permission": ({ repo, at }) => ({
    permission: repo.writers.has(at.username) ? "write" : "read",
  }),

  "GET /pulls": ({ repo, at }) =>
    repo.pulls
      .filter(({ state, head }) => state === at.state && (!at.head || head.label === at.head))
      .reverse(),
  "POST /pulls": async ({ repo, login, body }) => {
    if (body.head === body.base) return reply(422, { message: "No commits between the branches." });
    return repo.pulls.some(({ state, head }) => state === "open" && head.ref === body.head)
      ? reply(422, { message: "A pull request already exists." })
      : reply(201, await repo.openPull(login, body));
  },
  "GET /pulls/{pull_number}/commits": ({ repo, at }) => commitsOf(repo, on(repo.pulls, at.pull_number)[0]),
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
    const violation = violationOf(repo, pull.base.ref, body.merge_method);
    if (violation) return reply(405, { message: `Repository rule violations found\n\n${violation}` });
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
  "POST /issues": ({ repo, login, body }) =>
    body.title
      ? reply(201, { number: repo.openIssue(login, body.title, body.body) })
      : reply(422, { message: "Validation Failed" }),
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
  "GET /actions/runs": ({ repo, at }) => {
    const workflow_runs = repo.checkRuns
      .filter(({ head_sha }) => head_sha === at.head_sha)
      .map((run) => ({ ...jobOf(run), workflow_id: run.id }));
    return { total_count: workflow_runs.length, workflow_runs };
  },
  "GET /actions/runs/{run_id}/jobs": (call) => {
    const jobs = [runOf(call)].filter(({ conclusion }) => conclusion !== "startup_failure").map(jobOf);
    return { total_count: jobs.length, jobs };
  },
  "GET /actions/jobs/{job_id}": (call) => jobOf(runOf(call)),
  "GET /actions/jobs/{job_id}/logs": (call) => reply(302, runOf(call).log),
  "GET /commits/{ref}/statuses": ({ repo, at }) => repo.statuses.filter(({ sha }) => sha === at.ref),
  "POST /statuses/{sha}": async ({ repo, at, body }) =>
    (await hasCommit(repo, at.sha))
      ? reply(201, repo.status(at.sha, body))
      : reply(422, { message: "No commit found for SHA" }),
};
