import { randomUUID } from "node:crypto";
import { LIMITS } from "@lazy/core/limits";
import { refusalOf } from "@lazy/testkit/api-client";
import { startByHand } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

// The inputs of docs/limits.md, each just past its limit. The refusal must name that limit.

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" }, control: false });
afterAll(() => server.close());
const { api, engine } = server;
const { project } = await createProject(server);
const { name, run } = await startByHand(server, project);
const team = "default";

const past = (limit) => "x".repeat(limit + 1);
const many = (limit, make = (at) => `entry-${at}`) => Array.from({ length: limit + 1 }, (_, at) => make(at));
const create = (fields) => api.tasks.create.mutate({ project, goal: "Goal", ...fields });
const raise = (fields) => run.tools.call("lazy_raise", { title: "Title", blocking: false, ...fields });
const configure = (toml) => api.settings.save.mutate({ project, toml });
const megabyte = past(LIMITS.promptBytes);

async function afterFilling(table, limit, row, call) {
  await engine.db[table].createMany({ data: many(limit - 1, row) });
  return call();
}
const { id: userId } = await engine.db.user.findFirstOrThrow();
const entry = { taskId: run.task.id, actor: "human", author: "Someone", text: "Words" };

test.for([
  ["a goal", "500", () => create({ goal: past(LIMITS.goalChars) })],
  ["a raised item's title", "500", () => raise({ title: past(LIMITS.goalChars) })],
  ["a raised item's options", "20", () => raise({ options: many(LIMITS.optionsPerItem) })],
  ["a prompt", "1 MB", () => create({ prompt: megabyte })],
  ["feedback", "1 MB", () => api.tasks.unblock.mutate({ ...name, feedback: megabyte })],
  ["a question", "1 MB", () => api.tasks.ask.mutate({ ...name, question: megabyte })],
  ["a note", "1 MB", () => api.tasks.comment.mutate({ ...name, message: megabyte })],
  ["a journal entry", "1 MB", () => api.tasks.journal.mutate({ ...name, message: megabyte })],
  ["a reason", "1 MB", () => api.tasks.close.mutate({ ...name, reason: megabyte })],
  ["the Configuration", "1 MB", () => configure(`# ${megabyte}`)],
  [
    "a command in the settings",
    "100000",
    () => configure(`automation.setup = "${past(LIMITS.commandChars)}"`),
  ],
  [
    "a list in the settings",
    "1000",
    () => configure(`permissions.protected = ${JSON.stringify(many(LIMITS.listEntries))}`),
  ],
  [
    "a project's services",
    "20",
    () => configure(many(LIMITS.services, (at) => `serve.services.s${at} = 80`).join("\n")),
  ],
  ["a spend limit", "1000000", () => configure(`limits.max_task_usd = ${LIMITS.dollars + 1}`)],
  ["a task's code", "63", () => create({ code: past(LIMITS.slugChars) })],
  ["a team's name", "63", () => api.teams.create.mutate({ team: past(LIMITS.slugChars) })],
  [
    "a project's name",
    "63",
    () => api.projects.create.mutate({ project: `${team}/${past(LIMITS.slugChars)}` }),
  ],
  [
    "a connector's name",
    "63",
    () => api.connectors.register.mutate({ name: past(LIMITS.slugChars), sandboxed: true }),
  ],
  ["a token's name", "100", () => api.tokens.create.mutate({ name: past(LIMITS.nameChars) })],
  [
    "an email address",
    "254",
    () => api.teams.invite.mutate({ team, role: "member", email: `${past(LIMITS.emailChars)}@a.test` }),
  ],
  [
    "an origin",
    "2048",
    () => api.projects.create.mutate({ project: `${team}/long`, origin: `/${past(LIMITS.addressChars)}` }),
  ],
  [
    "a model key",
    "8192",
    () => api.teams.setModelKey.mutate({ team, key: past(LIMITS.secretChars), endpoint: server.url }),
  ],
  [
    "a variable",
    "8192",
    () => api.projects.setVariable.mutate({ project, name: "A", value: past(LIMITS.secretChars) }),
  ],
  ["a tag", "100", () => api.tasks.tag.mutate({ ...name, tag: past(LIMITS.tagChars) })],
  ["a task's tags", "100", () => create({ tags: many(LIMITS.tagsPerTask) })],
  [
    "the tasks of a wait",
    "200",
    () => api.tasks.wait.query({ project, tasks: many(LIMITS.tasksWaitedFor, () => "a") }),
  ],
  ["a search", "1,?000", () => api.search.tasks.query({ project, query: past(LIMITS.searchChars) })],
  [
    "a search's terms",
    "32",
    () => api.search.tasks.query({ project, query: many(LIMITS.searchTerms).join(" ") }),
  ],
  ["a request", "8 MB", () => create({ prompt: past(LIMITS.requestBytes) })],
  [
    "a task's notes",
    "2000",
    () =>
      afterFilling(
        "note",
        LIMITS.entriesPerTask,
        (at) => ({ ...entry, id: `n${at}` }),
        () => api.tasks.comment.mutate({ ...name, message: "More" }),
      ),
  ],
  [
    "a task's journal",
    "2000",
    () =>
      afterFilling(
        "journalEntry",
        LIMITS.entriesPerTask,
        () => entry,
        () => api.tasks.journal.mutate({ ...name, message: "More" }),
      ),
  ],
  [
    "a person's tokens",
    "500",
    () =>
      afterFilling(
        "apiToken",
        LIMITS.tokens,
        () => ({ userId, name: "Old", tokenHash: randomUUID() }),
        () => api.tokens.create.mutate({ name: "More" }),
      ),
  ],
])("past the limit on %s, the refusal names %s", async ([, limit, call]) => {
  const answer = call();
  const refusal = (await answer.catch(() => null))?.error ?? (await refusalOf(answer));
  expect(refusal).toMatchObject({
    code: expect.stringMatching(/^(invalid|over_limit)$/),
    message: expect.stringMatching(limit),
  });
});
