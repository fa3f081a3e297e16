import { found, Refusal, ROLES } from "./host";

// The stand-in's API. `at` has the path's parameters, and `given` those of the query and the body.

const newestFirst = (rows) => rows.toReversed();
const byIid = (rows, { at }) => found(rows.find(({ iid }) => iid === Number(at.iid)));
const byId = (rows, id: string) => found(rows.find((row) => row.id === Number(id)));
const requestOf = (call) => byIid(call.project.requests, call);
const buildOf = ({ project, at }) =>
  byId(
    withJobs(project)
      .flatMap(({ jobs }) => jobs)
      .filter(({ type }) => type === "build"),
    at.job,
  );
const jobsOf = ({ project, at }, type: string) =>
  byId(withJobs(project), at.pipeline).jobs.filter((job) => job.type === type);

function filtered(rows, { updated_after = "", labels, ...given }) {
  const equal = ["state", "source_branch", "confidential"].filter((name) => name in given);
  const kept = rows
    .filter((row) => row.updated_at >= updated_after && equal.every((name) => row[name] === given[name]))
    .filter((row) => !labels || row.labels.includes(labels));
  return given.sort === "asc" ? kept : newestFirst(kept);
}

const counted = (issue) => ({
  ...issue,
  user_notes_count: issue.notes.filter(({ system }) => !system).length,
});

function needs({ project }, feature: string) {
  if (project.json[`${feature}_access_level`] === "disabled") throw new Refusal(403, "403 Forbidden");
  return project;
}

/** With CI/CD turned off only the routes of jobs are closed. Pipelines and statuses stay, for other systems. */
const withJobs = (project) => needs({ project }, "builds").pipelines;

async function parentsOf({ project, at }): Promise<string[]> {
  const line = await project.git("rev-list", "--parents", "-1", at.sha).catch(() => null);
  return found<string>(line, "Commit Not Found").split(" ").slice(1);
}

function noteRoutes(kind: string, rows: string) {
  const parentOf = (call) => byIid(call.project[rows], call);
  const noteOf = (call) => byId(parentOf(call).notes, call.at.note);
  return {
    [`GET ~/${kind}/{iid}/discussions`](call) {
      const { notes: all } = parentOf(call);
      return [...new Set(all.map(({ discussion }) => discussion))].map((id) => {
        const notes = all.filter(({ discussion }) => discussion === id);
        return { id, notes, individual_note: notes[0].resolved === undefined };
      });
    },
    [`POST ~/${kind}/{iid}/discussions/{discussion}/notes`](call) {
      const { discussion } = found<{ discussion }>(
        parentOf(call).notes.find((note) => note.discussion === call.at.discussion),
      );
      return call.project.addNote(call.username, parentOf(call), call.given.body, { discussion });
    },
    [`POST ~/${kind}/{iid}/notes`]: (call) =>
      call.project.addNote(call.username, parentOf(call), call.given.body),
    [`PUT ~/${kind}/{iid}/notes/{note}`]: (call) =>
      call.project.editNote(parentOf(call), noteOf(call), call.given.body),
    [`POST ~/${kind}/{iid}/notes/{note}/award_emoji`](call) {
      const [{ awards }, { name }] = [noteOf(call), call.given];
      found(!awards.includes(name), "Award Emoji Name has already been taken Not Found");
      return { id: awards.push(name), name };
    },
  };
}

export const ROUTES = {
  "GET /user": ({ host, username }) => host.user(username),
  "GET /users/{user}": ({ users, at }) => byId(users, at.user),
  "GET /personal_access_tokens/self": ({ scopes }) => ({ scopes }),
  // Every member of the stand-in's projects inherits the role from a group.
  "GET ~": ({ project, username }) => ({
    ...project.json,
    permissions: { project_access: null, group_access: { access_level: project.levelOf(username) } },
  }),
  "GET ~/members/all/{user}"({ project, users, at }) {
    const user = byId(users, at.user);
    return { ...user, state: user.state ?? "active", access_level: found(project.levelOf(user.username)) };
  },
  "GET ~/labels": ({ project }) =>
    [...new Set(project.issues.flatMap(({ labels }) => labels))].map((name) => ({ name })),
  async "GET ~/repository/branches/{branch}"({ project, username, at }) {
    const [id, isProtected] = [
      found(await project.tip(at.branch), "Branch Not Found"),
      project.isProtected(at.branch),
    ];
    const can_push = !isProtected && project.levelOf(username) >= ROLES.developer;
    return { commit: { id }, protected: isProtected, can_push, developers_can_merge: false };
  },
  async "GET ~/repository/compare"({ project, given }) {
    const patch = await project
      .git("diff", `${given.from}...${given.to}`)
      .catch(() => found(null, "Ref Not Found"));
    const files = patch.split(/^diff --git .* b\//m).slice(1);
    return {
      diffs: files.map((file) => ({
        new_path: file.split("\n")[0],
        diff: `${/^@@[\s\S]*/m.exec(file)?.[0] ?? ""}\n`,
      })),
    };
  },
  "GET ~/repository/commits/{sha}": async (call) => ({ parent_ids: await parentsOf(call) }),
  "GET ~/repository/commits/{sha}/merge_requests": ({ project, at }) =>
    project.requests.filter(({ heads }) => heads.includes(at.sha)),

  "GET ~/issues": (call) => filtered(needs(call, "issues").issues, call.given).map(counted),
  "GET ~/issues/{iid}": (call) => counted(byIid(call.project.issues, call)),
  ...noteRoutes("issues", "issues"),

  "GET ~/merge_requests": ({ project, given }) => filtered(project.requests, given),
  "POST ~/merge_requests": async ({ project, username, given }) => ({
    ...(await project.openRequest(username, given)),
    ...{ detailed_merge_status: "preparing", has_conflicts: false, diff_refs: null, head_pipeline: null },
  }),
  "GET ~/merge_requests/{iid}": (call) => call.project.whole(requestOf(call)),
  async "PUT ~/merge_requests/{iid}"(call) {
    await call.project.edit(call.username, requestOf(call), call.given);
    return call.project.whole(requestOf(call));
  },
  async "PUT ~/merge_requests/{iid}/merge"(call) {
    const { project, username, given } = call;
    await project.assertMergeable(username, requestOf(call), given.sha, 405);
    await project.merge(username, requestOf(call), given);
    return project.whole(requestOf(call));
  },
  "POST ~/merge_requests/{iid}/cancel_merge_when_pipeline_succeeds"(call) {
    const status = requestOf(call).merge_when_pipeline_succeeds ? "success" : "error";
    Object.assign(requestOf(call), { car: null, merge_when_pipeline_succeeds: false });
    return { status };
  },
  "GET ~/merge_requests/{iid}/reviewers": (call) =>
    Object.entries(requestOf(call).reviewers ?? {}).map(([name, state]) => ({
      user: call.host.user(name),
      state,
    })),
  "GET ~/merge_requests/{iid}/pipelines": (call) => call.project.pipelinesOf(requestOf(call)),
  ...noteRoutes("merge_requests", "requests"),
  "GET ~/merge_trains/merge_requests/{iid}": (call) =>
    found(requestOf(call).car, "Merge Train Merge Request Not Found"),
  async "POST ~/merge_trains/merge_requests/{iid}"(call) {
    await call.project.assertMergeable(call.username, requestOf(call), call.given.sha, 400);
    const car = { id: call.host.nextId(), status: "fresh" };
    Object.assign(requestOf(call), { car, merge_when_pipeline_succeeds: true, squash: call.given.squash });
    return [car];
  },

  "GET ~/pipelines": ({ project, given }) => project.pipelinesOn(given.sha),
  "GET ~/pipelines/{pipeline}": ({ project, at }) => byId(project.pipelines, at.pipeline),
  "GET ~/pipelines/{pipeline}/jobs": (call) => jobsOf(call, "build"),
  "GET ~/pipelines/{pipeline}/bridges": (call) => jobsOf(call, "bridge"),
  "GET ~/jobs/{job}": buildOf,
  "GET ~/jobs/{job}/trace": (call) => buildOf(call).trace,
  "GET ~/repository/commits/{sha}/statuses": (call) =>
    call.project.pipelinesOn(call.at.sha).flatMap(({ jobs }) => jobs),
  "POST ~/statuses/{sha}": (call) => call.project.postStatus(call.username, call.at.sha, call.given),
};
