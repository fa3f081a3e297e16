import { randomUUID } from "node:crypto";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { startByHand } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { appRouter } from "./router";

// Made from the router itself, so that a new procedure is tried here without anyone adding it.

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { project } = await createProject(server);
const { name, run } = await startByHand(server, project);
await server.api.teams.create.mutate({ team: "rivals" });
const outsider = await server.addMember("rivals", "owner");
const viewer = await server.addMember("default", "viewer");

const id = randomUUID();
/** Fits every procedure that a person may call, and names what belongs to the team `default`. */
const input = {
  ...name,
  team: "default",
  tasks: [name.task],
  query: "work",
  goal: "Goal",
  feedback: "Words",
  question: "Why?",
  message: "Words",
  tag: "tag",
  toml: "",
  turn: 1,
  parent: "main",
  files: [{ path: "lazy.toml" }],
  item_id: "item",
  resolution: "acknowledge",
  key: "sk-key",
  role: "viewer",
  draft_id: id,
  accept_id: id,
  ticket: "ticket",
  commit: run.branch.head,
  base: run.branch.head,
  head: run.branch.head,
  path: "README.md",
  side: "new",
  from: 1,
  to: 1,
  text: "Words",
  version: null,
  id,
};

const procedures = Object.entries(appRouter._def.procedures).map(([path, { _def }]) => ({
  path,
  type: _def.type,
}));
const OPEN = [
  "account.setupNeeded",
  "account.setUp",
  "account.invitation",
  "account.register",
  "account.offersGithub",
];
const guarded = procedures.filter(({ path }) => !OPEN.includes(path));
const forPeople = guarded.filter(({ path }) => !path.startsWith("runner."));
const inATeam = forPeople.filter(
  ({ path }) =>
    !/^(account\.|tokens\.|everywhere\.|teams\.create$|github\.(app|\w+App|offerInstallations)$)/.test(path),
);

async function codesFor(token, tried) {
  const api = apiClient(server.url, token);
  const call = ({ path, type }) => {
    const procedure = path.split(".").reduce((router, key) => router[key], api);
    if (type !== "subscription") return procedure[type === "query" ? "query" : "mutate"](input);
    return new Promise((onData, onError) => procedure.subscribe(input, { onData, onError }));
  };
  expect(tried.length).toBeGreaterThan(5);
  const codes = {};
  for (const procedure of tried) codes[procedure.path] = (await refusalOf(call(procedure))).code;
  return codes;
}
const all = (tried, code) => Object.fromEntries(tried.map(({ path }) => [path, code]));

test("a member of another team gets 'not found' from every procedure of a team, a project or a task", async () => {
  expect(await codesFor(outsider.token, inATeam)).toEqual(all(inATeam, "not_found"));
  expect(await outsider.api.projects.list.query()).toEqual([]);
  expect(await outsider.api.everywhere.find.query(input)).toEqual([]);
  expect(await viewer.api.everywhere.find.query(input)).toHaveLength(1);
});

test("another team's task is not found by its id through one's own project, nor by git", async () => {
  await outsider.api.projects.create.mutate({ project: "rivals/own" });
  expect(
    await refusalOf(outsider.api.tasks.show.query({ project: "rivals/own", task: run.task.id })),
  ).toMatchObject({ code: "not_found" });
  const url = `${server.url.replace("://", `://me:${outsider.token}@`)}/git/${project}.git`;
  await expect(git(server.scratch, "ls-remote", url)).rejects.toThrow("not found");
  await expect(run.git("ls-remote", `${server.url}/git/rivals/own.git`)).rejects.toThrow("409");
});

test("a viewer can change nothing", async () => {
  const writes = inATeam.filter(({ type }) => type === "mutation");
  expect(await codesFor(viewer.token, writes)).toEqual(all(writes, "forbidden"));
  expect(await viewer.api.tasks.show.query(name)).toMatchObject({ status: "working", actions: [] });
});

test("nobody and a revoked token can call nothing but what leads to an account", async () => {
  const revoked = await server.api.tokens.create.mutate({ name: "revoked" });
  await server.api.tokens.revoke.mutate(revoked);
  for (const token of [null, revoked.token])
    expect(await codesFor(token, guarded)).toEqual(all(guarded, "unauthenticated"));
});

test("a person cannot act as a runner, a runner not as a person, and an agent as neither", async () => {
  const forRunners = guarded.filter((procedure) => !forPeople.includes(procedure));
  expect(await codesFor(server.token, forRunners)).toEqual(all(forRunners, "forbidden"));
  expect(await codesFor(server.runnerToken, forPeople)).toEqual(all(forPeople, "forbidden"));
  expect(await codesFor(run.turn_token, guarded)).toEqual(all(guarded, "forbidden"));
});

test("a token can be revoked only by its owner", async () => {
  const [token] = await server.api.tokens.list.query();
  expect(await refusalOf(outsider.api.tokens.revoke.mutate(token))).toMatchObject({ code: "not_found" });
});
