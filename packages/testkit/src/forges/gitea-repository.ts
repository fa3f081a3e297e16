import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Gitea } from "../gitea";
import { commitFiles, createRepository, type Files, git } from "../repositories";
import type { Subject, TestRepository } from "./test-forge";

/** Calls Gitea's API as someone. A refusal is thrown. */
export type CallAs = (login: string, method: string, path: string, body?: object) => Promise<never>;

type Place = { gitea: Gitea; publicUrl: string; scratch: string; callAs: CallAs; bensToken: string };

const STATES = { pending: "pending", passed: "success", failed: "failure" };
const EVENTS = ["issues", "issue_comment", "pull_request", "status"];
const numberOf = (on: Subject) => ("pull" in on ? on.pull : on.issue);

/** `name` is a repository that exists and is empty. Its people act through Gitea's API. */
export async function driveRepository(place: Place, name: string, files: Files): Promise<TestRepository> {
  const { gitea, publicUrl, callAs } = place;
  const admin = (method: string, path: string, body?: object) =>
    gitea.api(method, `/repos/${name}${path}`, body);
  const as = (login: string, method: string, path: string, body?: object) =>
    callAs(login, method, `/repos/${name}${path}`, body);
  const remote = `${gitea.url.replace("://", `://ben:${place.bensToken}@`)}/${name}.git`;
  const bare = join(gitea.repositoriesDir, `${name}.git`);
  const work = await createRepository(place.scratch, files);
  await git(work, "push", "-q", remote, "HEAD:refs/heads/main");
  await gitea.flushQueues();

  return {
    name,
    cloneUrl: `${publicUrl}/${name}.git`,
    git: (...args) => git(place.scratch, "--git-dir", bare, ...args),

    async addWebhook({ url, secret }) {
      const config = {
        url: `${publicUrl}/relay?${new URLSearchParams({ to: url })}`,
        content_type: "json",
        secret,
      };
      await admin("POST", "/hooks", { type: "gitea", active: true, events: EVENTS, config });
    },

    async protect(rule_name, status_check_contexts) {
      const enable_status_check = status_check_contexts.length > 0;
      await admin("POST", "/branch_protections", { rule_name, enable_status_check, status_check_contexts });
    },

    async push(branch, changed) {
      await git(work, "fetch", "-q", remote, branch).catch(() => git(work, "fetch", "-q", remote, "main"));
      await git(work, "checkout", "-q", "--detach", "FETCH_HEAD");
      const commit = await commitFiles(work, changed, "A person's commit");
      await git(work, "push", "-q", remote, `HEAD:refs/heads/${branch}`);
      return commit;
    },

    openPull: async (login, { branch, title, body }) =>
      (await as(login, "POST", "/pulls", { head: branch, base: "main", title, body })).number,

    async readPull(number) {
      const { merged, state, body, draft } = await admin("GET", `/pulls/${number}`);
      return { state: merged ? "merged" : state, body, isDraft: draft };
    },

    async merge(login, number) {
      for (;;) {
        const error = await as(login, "POST", `/pulls/${number}/merge`, {
          Do: "squash",
          delete_branch_after_merge: true,
        }).then(
          () => null,
          (thrown) => thrown,
        );
        if (!error) return;
        if (!/try again later/.test(error.message)) throw error;
        await sleep(200);
      }
    },

    close: (login, number) => as(login, "PATCH", `/pulls/${number}`, { state: "closed" }),

    async openIssue(login, { labels = [], ...issue }) {
      const known = await admin("GET", "/labels");
      for (const label of labels.filter((one) => !known.some(({ name }) => name === one)))
        known.push(await admin("POST", "/labels", { name: label, color: "#888888" }));
      const { number } = await as(login, "POST", "/issues", issue);
      const ids = known.filter(({ name }) => labels.includes(name)).map(({ id }) => id);
      if (ids.length) await admin("POST", `/issues/${number}/labels`, { labels: ids });
      return number;
    },

    isIssueOpen: async (number) => (await admin("GET", `/issues/${number}`)).state === "open",

    async comment(login, on, body) {
      const { id } = await as(login, "POST", `/issues/${numberOf(on)}/comments`, { body });
      return { edit: (text) => as(login, "PATCH", `/issues/comments/${id}`, { body: text }) };
    },

    review: (login, number, { body, lines, isPending }) =>
      as(login, "POST", `/pulls/${number}/reviews`, {
        event: isPending ? "PENDING" : "COMMENT",
        body: body ?? (isPending ? "Not sent." : ""),
        comments: lines.map(({ line, ...rest }) => ({ ...rest, new_position: line })),
      }),

    async comments(on) {
      const found = await admin("GET", `/issues/${numberOf(on)}/comments`);
      for (const { id, state } of "pull" in on ? await admin("GET", `/pulls/${on.pull}/reviews`) : [])
        if (state !== "PENDING")
          found.push(...(await admin("GET", `/pulls/${numberOf(on)}/reviews/${id}/comments`)));
      return Promise.all(
        found
          .sort((one, other) => one.id - other.id)
          .map(async ({ id, user, body, path = null }) => ({
            ...{ author: user.login, body, path },
            hasReaction: (await admin("GET", `/issues/comments/${id}/reactions`))?.length > 0,
          })),
      );
    },

    check: (commit, { name: context, state, description }) =>
      as("ben", "POST", `/statuses/${commit}`, { context, state: STATES[state], description }),

    async gate(commit) {
      const { statuses } = await admin("GET", `/commits/${commit}/status`);
      const status = statuses?.find(({ context }) => context === "lazy/accept")?.status;
      return Object.keys(STATES).find((state) => STATES[state] === status) ?? null;
    },
  };
}
