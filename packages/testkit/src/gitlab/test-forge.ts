import type { TestForge, TestRepository } from "../forges/test-forge";
import type { Project } from "./project";
import { startGitlab } from "./stand-in";

const STATES = { pending: "pending", passed: "success", failed: "failed" };

/** The stand-in, as the contract suite knows a forge. Its projects are in a nested group. */
export async function startTestGitlab(scratch: string): Promise<TestForge> {
  const gitlab = await startGitlab(scratch);
  let count = 0;
  const members = { ana: "maintainer", ben: "developer", lazy: "maintainer", eve: "reporter" } as const;
  // The stand-in sends each webhook as the thing happens, so it is always idle.
  return Object.assign(gitlab, {
    kind: "gitlab",
    hasLogs: true,
    idle: async () => {},
    tokenFor: async (login: string, { readOnly = false } = {}) =>
      gitlab.addToken(login, readOnly ? ["read_api", "read_repository"] : ["api"]),
    addRepository: async (files) =>
      testRepository(await gitlab.addProject(`acme/web/shop-${++count}`, files, members)),
  });
}

function testRepository(project: Project): TestRepository {
  const request = (number: number) => project.requests[number - 1];
  const parentOf = (on) => (on.pull ? request(on.pull) : project.issues[on.issue - 1]);
  return {
    name: project.json.path_with_namespace,
    cloneUrl: project.json.http_url_to_repo,
    addWebhook: async (hook) => void Object.assign(project, { hook }),
    // GitLab cannot require a check by its name, only that the pipeline succeeds.
    async protect(branch, checks) {
      project.protectedBranches.push(branch);
      project.json.only_allow_merge_if_pipeline_succeeds = checks.length > 0;
    },
    push: project.push,
    git: project.git,

    openPull: async (login, { branch, title, body }) =>
      (await project.openRequest(login, { source_branch: branch, title, description: body })).iid,
    async readPull(number) {
      const { state, description, draft } = request(number);
      return { state: state === "opened" ? "open" : state, body: description ?? "", isDraft: draft };
    },
    merge: (login, number) => project.merge(login, request(number), { squash: true }),
    close: async (login, number) => project.close(login, request(number)),

    openIssue: async (login, { body, ...issue }) =>
      (await project.openIssue(login, { ...issue, description: body })).iid,
    isIssueOpen: async (issue) => parentOf({ issue }).state === "opened",

    async comment(login, on, body) {
      const note = await project.addNote(login, parentOf(on), body);
      return { edit: async (text) => void (await project.editNote(parentOf(on), note, text)) };
    },
    async review(login, number, { body, lines, isPending }) {
      // Draft notes are in a table of their own, which only their author can read.
      if (isPending) return;
      for (const line of lines) await project.addDiffNote(login, request(number), line);
      if (body) await project.addNote(login, request(number), body);
    },
    comments: async (on) =>
      parentOf(on)
        .notes.filter(({ system }) => !system)
        .map(({ author, body, position, awards }) => ({
          author: author.username,
          body,
          path: position?.new_path ?? null,
          hasReaction: awards.length > 0,
        })),

    async check(commit, { name, state, description = null, log }) {
      const status = STATES[state];
      if (log === undefined)
        return void (await project.postStatus("ci", commit, { name, state: status, description }));
      // One pipeline has all of a commit's checks, as when the project's own CI is the first to start.
      const pipeline =
        project.pipelinesOn(commit)[0] ?? project.addPipeline(commit, await project.branchWith(commit));
      project.addJob(Object.assign(pipeline, { source: "push" }), { name, status, trace: log });
    },
    async gate(commit) {
      const gate = project
        .pipelinesOn(commit)
        .flatMap(({ jobs }) => jobs)
        .find(({ name }) => name === "lazy/accept");
      return Object.keys(STATES).find((state) => STATES[state] === gate?.status) ?? null;
    },
  };
}
