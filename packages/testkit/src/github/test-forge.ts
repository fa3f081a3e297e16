import type { SeenComment, TestForge, TestRepository } from "../forges/test-forge";
import type { HostedRepository } from "./repository";
import { signed, startGithub } from "./stand-in";

const READ_ONLY = {
  actions: "read",
  contents: "read",
  issues: "read",
  pull_requests: "read",
  statuses: "read",
};
const STATES = { pending: "pending", passed: "success", failed: "failure" };

/** The stand-in, as the contract suite knows a forge. */
export async function startTestGithub(scratch: string): Promise<TestForge> {
  const github = await startGithub(scratch);
  let count = 0;
  const self: TestForge = {
    kind: "github",
    url: github.url,
    hasLogs: true,
    faults: github.faults,
    interfere: null,
    post: ({ url, ...request }) =>
      void fetch(url, { method: "POST", ...request }).then(
        (response) => response.text(),
        () => {},
      ),
    // The stand-in sends each webhook as the thing happens.
    idle: async () => {},
    tokenFor: async (login, options) =>
      github.tokenFor(login, options?.readOnly ? { permissions: READ_ONLY } : undefined),
    async addRepository(files) {
      const repo = await github.addRepository(`acme/shop-${++count}`, files, ["ana", "ben", "lazy"]);
      repo.readers.add("eve");
      return testRepository(repo);
    },
    close: github.close,
  };
  github.interfere = (method, path) => self.interfere?.(method, path);
  github.post = (delivery) => self.post(signed(delivery));
  return self;
}

function testRepository(repo: HostedRepository): TestRepository {
  const numberOf = (on) => on.pull ?? on.issue;
  const find = (rows, number: number) => rows.find((row) => row.number === number);
  return {
    name: repo.json.full_name,
    cloneUrl: repo.json.clone_url,
    addWebhook: async (hook) => void Object.assign(repo, { hook }),
    protect: async (branch, checks) => void repo.protection.set(branch, checks),
    push: repo.push,
    git: repo.git,

    openPull: async (login, { branch, ...words }) =>
      (await repo.openPull(login, { head: branch, base: "main", ...words })).number,
    async readPull(number) {
      const { merged, state, body, draft } = find(repo.pulls, number);
      return { state: merged ? "merged" : state, body, isDraft: draft };
    },
    merge: async (login, number) => void (await repo.merge(login, number, await repo.ownMessage(number))),
    close: async (_login, number) => repo.close(number),

    openIssue: async (login, { title, body, labels }) => repo.openIssue(login, title, body, labels),
    isIssueOpen: async (number) => find(repo.issues, number).state === "open",

    async comment(login, on, body) {
      const { id } = repo.comment(login, numberOf(on), body);
      return { edit: async (text) => void repo.editComment(id, text) };
    },
    review: async (login, number, { isPending, ...review }) =>
      void repo.review(login, number, { ...review, state: isPending ? "PENDING" : "COMMENTED" }),
    async comments(on): Promise<SeenComment[]> {
      const pending = repo.reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
      return [...repo.comments, ...repo.reviews.filter(({ body }) => body), ...repo.lineComments]
        .filter(({ number }) => number === numberOf(on))
        .filter(({ id, pull_request_review_id }) => !pending.includes(pull_request_review_id ?? id))
        .sort((one, other) => one.id - other.id)
        .map(({ id, user, body, path = null }) => ({
          author: user.login,
          body,
          path,
          hasReaction: repo.reactions.has(id),
        }));
    },

    async check(commit, { name, state, description, log }) {
      if (log === undefined) repo.status(commit, { context: name, state: STATES[state], description });
      else repo.check(commit, name, state === "pending" ? null : STATES[state], { log });
    },
    async gate(commit) {
      const status = repo.statuses.find(({ sha, context }) => sha === commit && context === "lazy/accept");
      return Object.keys(STATES).find((state) => STATES[state] === status?.state) ?? null;
    },
  };
}
