import { LIMITS } from "@lazy/core/limits";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { finishedTask } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, afterEach, expect, test } from "vitest";

// tenancy-tokens.test.ts tries each kind of token on every procedure, tool and route.

const server = await startTestServer({ control: false });
afterAll(() => server.close());
afterEach(() => server.setClock(() => new Date()));
const { project } = await createProject(server);
const later = (minutes) => server.setClock(() => new Date(Date.now() + minutes * 60_000));

async function limited(limits, owner = server) {
  const made = await owner.api.tokens.create.mutate({ name: "ci", ...limits });
  return { ...made, api: apiClient(server.url, made.token) };
}

test("a token that is given no limit has none", async () => {
  const { api, ...made } = await limited({});
  expect(made).toMatchObject({ scope: "admin", only: null, expires_at: null });
  later(50 * 365 * 24 * 60);
  expect(await api.account.me.query()).toMatchObject({ is_operator: true, teams: [{ role: "owner" }] });
});

test("a misspelt limit makes no token", async () => {
  expect(await refusalOf(limited({ expire: "1h" }))).toMatchObject({
    code: "invalid",
    message: expect.stringContaining('"expire"'),
  });
});

test("a token and its connector work until it expires, and not a minute longer", async () => {
  const { api, id } = await limited({ scope: "steer", expires: "1h" });
  const { token } = await api.connectors.register.mutate({ name: "laptop", sandboxed: true });
  // A connector that is let in is then told that it is no person.
  const asConnector = async () => (await refusalOf(apiClient(server.url, token).account.me.query())).code;
  later(59);
  expect(await api.tokens.list.query()).toMatchObject([{ id, expired: false }]);
  expect(await asConnector()).toBe("forbidden");
  later(60);
  expect(await refusalOf(api.tokens.list.query())).toMatchObject({ code: "unauthenticated" });
  expect(await asConnector()).toBe("unauthenticated");
  expect(await server.api.tokens.list.query()).toContainEqual(expect.objectContaining({ id, expired: true }));
});

test("a limited token sees and revokes itself, and no other", async () => {
  const [one, other] = [await limited({ scope: "read" }), await limited({ only: project })];
  expect((await other.api.tokens.list.query()).map(({ id }) => id)).toEqual([other.id]);
  expect(await refusalOf(one.api.tokens.revoke.mutate(other))).toMatchObject({ code: "not_found" });
  await one.api.tokens.revoke.mutate({ id: one.id });
  expect(await refusalOf(one.api.account.me.query())).toMatchObject({ code: "unauthenticated" });
});

test("a token does not come back with a new project of its project's name", async () => {
  await server.api.projects.create.mutate({ project: "default/short" });
  const { api } = await limited({ only: "Default/Short" });
  expect(await api.projects.list.query({ team: "default" })).toMatchObject([{ name: "default/short" }]);
  await server.api.projects.delete.mutate({ project: "default/short", confirm: "default/short" });
  await server.api.projects.create.mutate({ project: "default/short" });
  expect(await refusalOf(api.projects.list.query())).toMatchObject({ code: "unauthenticated" });
});

test("a token is only for what its owner can see, and follows their role", async () => {
  const member = await server.addMember("default", "member");
  await server.api.teams.create.mutate({ team: "closed" });
  expect(await refusalOf(limited({ only: "closed" }, member))).toMatchObject({ code: "not_found" });
  const { api } = await limited({ scope: "steer", only: project }, member);
  await api.tasks.create.mutate({ project, goal: "One" });
  await server.api.teams.setRole.mutate({ team: "default", email: member.email, role: "viewer" });
  expect((await refusalOf(api.tasks.create.mutate({ project, goal: "Two" }))).message).toContain(
    "yours is viewer",
  );
});

test("a token that only reads shows its owner's inbox, and is offered no action", async () => {
  const name = await finishedTask(server, project, { "a.txt": "a" });
  const { api } = await limited({ scope: "read" });
  expect(JSON.stringify(await api.everywhere.inbox.query())).toContain(name.task);
  expect((await api.tasks.show.query(name)).actions).toEqual([]);
});

test("the operator's token for one project cannot send the team's key elsewhere", async () => {
  const { api } = await limited({ only: project });
  const toml = `[agents.own]\nharness = "claude-code"\nendpoint = "${server.url}"`;
  expect((await refusalOf(api.settings.save.mutate({ project, toml }))).message).toContain("the team's key");
  expect(await api.account.me.query()).toMatchObject({ is_operator: false });
});

test("expired tokens make room for a new one at the limit", async () => {
  const member = await server.addMember("default", "member");
  const { id: userId } = await member.api.account.me.query();
  const expiresAt = new Date(Date.now() + 60_000);
  await server.engine.db.apiToken.createMany({
    data: Array.from({ length: LIMITS.tokens - 1 }, (_, at) => ({
      userId,
      name: "job",
      tokenHash: `${at}`,
      expiresAt,
    })),
  });
  expect(await refusalOf(limited({}, member))).toMatchObject({ code: "over_limit" });
  later(1);
  await limited({}, member);
  expect(await member.api.tokens.list.query()).toHaveLength(2);
});

test("a token that expires cannot invite, since the new account would outlast it", async () => {
  const { api } = await limited({ expires: "1h" });
  const { message } = await refusalOf(api.teams.invite.mutate({ team: "default", role: "owner" }));
  expect(message).toContain("This token expires");
});

test("a token for one project gets no receipt of another's, and its successor gets its own", async () => {
  const { project: other } = await createProject(server);
  const { code: task } = await server.api.tasks.create.mutate({ project: other, goal: "Elsewhere" });
  const note = { project: other, task, message: "Hello", idempotency_key: "job 1" };
  await server.api.tasks.comment.mutate(note);
  const [first, next] = [await limited({ only: project }), await limited({ only: project })];
  expect(await refusalOf(first.api.tasks.comment.mutate(note))).toMatchObject({ code: "not_found" });
  const create = ({ api }) => api.tasks.create.mutate({ project, goal: "Here", idempotency_key: "job 1" });
  expect((await create(first)).id).toBe((await create(next)).id);
});

test("a builder's wait tells nothing once its token has expired", async () => {
  const { code: task } = await server.api.tasks.create.mutate({ project, goal: "Slow" });
  await server.api.tasks.start.mutate({ project, task });
  const { id, token } = await limited({ expires: "1h" });
  const waiting = mcpClient(server.url, token).call("lazy_wait", { project, task_ids: [task] });
  const isLetIn = async () =>
    (await server.api.tokens.list.query()).find((one) => one.id === id).last_used_at;
  await expect.poll(isLetIn).not.toBeNull();
  later(60);
  await server.api.tasks.stop.mutate({ project, task });
  expect(await waiting).toMatchObject({ error: { code: "unauthenticated" } });
});
