import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatLease, LEASE_HEADER } from "@lazy/core/runner/lease-refs";
import { objectPath } from "@lazy/core/runner/lfs-batch";
import { previewLabel } from "@lazy/core/tasks/previews";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { startByHand } from "@lazy/testkit/hand-runner";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { objectOf } from "@lazy/testkit/lfs";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { storedRows } from "@lazy/testkit/stored-rows";
import { startTestServer } from "@lazy/testkit/test-server";
import { upload } from "@lazy/testkit/uploads";
import { afterAll, expect, test } from "vitest";
import { TOOLS } from "./mcp/handler";
import { OPERATIONS } from "./openapi/operations";
import { appRouter } from "./router";

// Generated from the router, the table of tools and the web app's folders, so that nothing new can be left
// out.

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" }, control: false });
afterAll(() => server.close());
const { project } = await createProject(server);
const MARK = "unmistakable";
const ended = await startByHand(server, project);
while (await ended.run.finish());
const { name, run } = await startByHand(server, project, { goal: `Something ${MARK}`, code: "work" });
await run.attach("log", MARK);
const [attached] = (await server.api.tasks.show.query(name)).evidence.files;
const given = await upload(server, project, "given.log", MARK);
const { attachments } = await server.api.tasks.edit.mutate({ ...name, attachments: [given.id] });
await server.api.teams.create.mutate({ team: "rivals" });
const outsider = await server.addMember("rivals", "owner");
const viewer = await server.addMember("default", "viewer");
const removed = await server.addMember("default", "owner");
await server.api.teams.removeMember.mutate({ team: "default", email: removed.email });
const revoked = await server.api.tokens.create.mutate({ name: "revoked" });
await server.api.tokens.revoke.mutate(revoked);

const SCHEDULE = { name: "nightly" };
await server.api.schedules.save.mutate({ project, ...SCHEDULE, cron: "0 3 * * *", goal: MARK });

const id = randomUUID();
/** An input that fits every procedure and tool, and names things that belong to the team `default`. */
const input = {
  ...name,
  team: "default",
  tasks: [name.task],
  task_id: name.task,
  task_ids: [name.task],
  query: MARK,
  goal: "Goal",
  feedback: "Words",
  question: "Why?",
  message: "Words",
  tag: "tag",
  toml: "",
  turn: 1,
  parent: "main",
  source: "topic",
  files: [{ path: "lazy.toml" }],
  item_id: "item",
  resolution: "acknowledge",
  key: "sk-key",
  role: "viewer",
  draft_id: id,
  accept_id: id,
  accept_ids: [id],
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
  email: server.email,
  confirm: project,
  is_admin: true,
  name: "NAME",
  value: "a-long-value",
  url: `${server.url}/hook`,
  model: "model",
  ...{ input: 1, output: 1, cache_read: 1, cache_write: 1 },
  timeout_ms: 0,
  cron: "0 3 * * *",
  check: "check",
  label: previewLabel(run.task.id, "web"),
};

const procedures = Object.entries(appRouter._def.procedures).map(([path, { _def }]) => ({
  path,
  type: _def.type,
}));
/** These lead to an account, and are tried with their own tokens in account.test.ts, members.test.ts and the CLI's tests. */
const OPEN =
  /^(account\.(setupNeeded|setUp|invitation|register|offersGithub|waysIn|signUp|mailResetLink|resetPassword)|logins\.(begin|finish))$/;
const OF_NO_TEAM =
  /^(account\.|tokens\.|sessions\.|logins\.|install\.|connectors\.(?!ofTeam)|everywhere\.|teams\.create$|github\.(app|\w+App|offerInstallations)$)/;
const NOT_FOR_VIEWERS = ["teams.invitations", "teams.audit", "imports.labels"];
const guarded = procedures.filter(({ path }) => !OPEN.test(path));
const forPeople = guarded.filter(({ path }) => !path.startsWith("runner."));
const forRunners = guarded.filter((procedure) => !forPeople.includes(procedure));
const forOperator = forPeople.filter(({ path }) => path.startsWith("install."));
const inATeam = forPeople.filter(({ path }) => !OF_NO_TEAM.test(path));

function call(token, { path, type }) {
  const procedure = path.split(".").reduce((router, key) => router[key], apiClient(server.url, token));
  if (type !== "subscription")
    return procedure[type === "query" ? "query" : "mutate"]({
      ...input,
      ...(path.startsWith("schedules.") && SCHEDULE),
      ...(path === "tasks.finishPairing" && { from: input.head }),
    });
  return new Promise((resolve, onError) => {
    const onData = (data) => resolve([data, live.unsubscribe()]);
    const live = procedure.subscribe(input, { onData, onError });
  });
}

async function codesFor(token, tried) {
  expect(tried.length).toBeGreaterThan(5);
  const codes = {};
  for (const procedure of tried) codes[procedure.path] = (await refusalOf(call(token, procedure))).code;
  return codes;
}
const all = (tried, code) => Object.fromEntries(tried.map(({ path }) => [path, code]));

const post = (body) => ({ method: "POST", body: JSON.stringify(body) });
// People push only to a hosted project, so only there does a refused upload prove anything.
const lfs = `/git/${await createHostedProject(server, "default/hosted", { file: "text" })}.git/info/lfs`;
const object = objectOf(MARK);
const uploads = [
  [`${lfs}/objects/batch`, post({ operation: "upload", objects: [object] })],
  [`${lfs}/${objectPath(object)}`, { method: "PUT", body: MARK }],
];
/** The requests that each route of the web app is tried with. Null where it has no data of a team to give. */
const ROUTES = {
  "api/auth/[...nextauth]": null,
  "api/health": null,
  "api/openapi.json": null,
  "api/health/web": null,
  "api/metrics": { read: [], admin: [["/api/metrics"]] },
  "api/trpc/[trpc]": { read: [[`/api/trpc/tasks.show?input=${JSON.stringify(name)}`]], admin: [] },
  "api/mcp": {
    read: [
      [
        "/api/mcp",
        post({
          jsonrpc: "2.0",
          id: 1,
          method: "tools/call",
          params: { name: "lazy_show", arguments: input },
        }),
      ],
    ],
    admin: [],
  },
  "api/attachments/[[...path]]": {
    read: [given, ...attachments].map(({ url }) => [new URL(url).pathname]),
    admin: [[`/api/attachments?project=${project}&name=log`, { method: "PUT", body: "text" }]],
  },
  "api/export": { read: [], admin: [[`/api/export?project=${project}`], ["/api/export?team=default"]] },
  "api/files/[[...path]]": {
    read: [[new URL(attached.url).pathname]],
    admin: [["/api/files?path=log&caption=Mine&bytes=4", { method: "PUT", body: "text" }]],
  },
  "api/webhooks/[forge]": { read: [], admin: [["/api/webhooks/github", post({})]] },
  "git/[...path]": {
    read: [
      [`/git/${project}.git/info/refs?service=git-upload-pack`],
      [`/git/${project}.git/git-upload-pack`, { method: "POST", body: "0000" }],
      [`${lfs}/objects/batch`, post({ operation: "download", objects: [object] })],
      [`${lfs}/${objectPath(object)}`],
      [`${lfs}/locks`],
    ],
    admin: [
      [`/git/${project}.git/info/refs?service=git-receive-pack`],
      [`/git/${project}.git/git-receive-pack`, { method: "POST", body: "0000" }],
      ...uploads,
    ],
  },
};

async function isServed(token, [path, init]) {
  const headers = {
    "content-type": "application/x-git-upload-pack-request",
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await fetch(server.url + path, { ...init, headers });
  return response.ok && !(await response.text()).includes('"isError":true');
}

for (const request of uploads) expect(await isServed(server.token, request)).toBe(true);

const everything = () => storedRows(server.engine, ["Pulse", "ApiToken", "bullmq"]);

test("every route of the web app is among those that are tried", () => {
  const files = readdirSync(join(import.meta.dirname, "../../../apps/web/src/app"), { recursive: true });
  const routes = files.filter((file) => /(^|\/)route\.\w+$/.test(file)).map(dirname);
  expect(routes.sort()).toEqual(Object.keys(ROUTES).sort());
});

test.for([
  ["nobody", null, "unauthenticated"],
  ["a revoked token", revoked.token, "unauthenticated"],
  ["the token of an ended turn", ended.run.turn_token, "unauthenticated"],
  ["a member of another team", outsider.token, "not_found"],
  ["a removed member", removed.token, "not_found"],
  ["a viewer", viewer.token, "forbidden"],
])(
  "%s reads and changes nothing that they should not, by any procedure, tool or route",
  async ([, token, code]) => {
    const before = await everything();
    const isViewer = token === viewer.token;
    const isRead = ({ path, type }) => type !== "mutation" && !NOT_FOR_VIEWERS.includes(path);
    const refused = code === "unauthenticated" ? guarded : inATeam.filter((one) => !isViewer || !isRead(one));
    expect(await codesFor(token, refused)).toEqual(all(refused, code));

    if (code !== "unauthenticated") {
      expect(await codesFor(token, forRunners)).toEqual(all(forRunners, "forbidden"));
      for (const one of forOperator) expect((await refusalOf(call(token, one))).code).toBe("forbidden");
      const reads = forPeople.filter((one) => isRead(one) && ![...refused, ...forOperator].includes(one));
      const answers = await Promise.all(
        reads.map((one) => call(token, one).catch((error) => error.data.lazy)),
      );
      const seen = JSON.stringify(answers);
      expect([seen.includes(MARK), seen.includes(project)]).toEqual([isViewer, isViewer]);
      expect(seen).not.toMatch(/"code":"(internal|forbidden)"|sealed|Hash/);
    }

    const tools = mcpClient(server.url, token ?? "");
    for (const tool of TOOLS) {
      if (
        isViewer &&
        (tool.offeredTo.includes("reader") || ["lazy_wait", "lazy_schedule_list"].includes(tool.name))
      )
        continue;
      const isOffered = tool.offeredTo.includes("reader") || tool.offeredTo.includes("builder");
      const { error } = await tools.call(tool.name, {
        ...input,
        ...(tool.name.includes("schedule") && SCHEDULE),
      });
      expect(error?.code, tool.name).toBe(isOffered || code === "unauthenticated" ? code : "forbidden");
    }

    for (const { read, admin } of Object.values(ROUTES).filter(Boolean)) {
      for (const request of read) expect(await isServed(token, request), request[0]).toBe(isViewer);
      for (const request of admin) expect(await isServed(token, request), request[0]).toBe(false);
    }
    expect(await everything()).toEqual(before);
  },
);

test("another team's task is not found by its id through one's own project, nor by git", async () => {
  await outsider.api.projects.create.mutate({ project: "rivals/own" });
  expect(
    await refusalOf(outsider.api.tasks.show.query({ project: "rivals/own", task: run.task.id })),
  ).toMatchObject({ code: "not_found" });
  const url = `${server.url.replace("://", `://me:${outsider.token}@`)}/git/${project}.git`;
  await expect(git(server.scratch, "ls-remote", url)).rejects.toThrow("not found");
  await expect(run.git("ls-remote", `${server.url}/git/rivals/own.git`)).rejects.toThrow("409");
});

test("to know an LFS object's hash gives no way to it, through one's own project or a lease on another", async () => {
  await outsider.api.projects.create.mutate({ project: "rivals/art" });
  const own = `${server.url}/git/rivals/art.git/info/lfs`;
  const headers = { authorization: `Bearer ${outsider.token}` };
  expect((await fetch(`${own}/${objectPath(object)}`, { headers })).status).toBe(404);
  const offer = await fetch(`${own}/objects/batch`, { ...uploads[0][1], headers });
  expect((await offer.json()).objects[0].actions).toHaveProperty("upload");

  const leased = { authorization: `Bearer ${server.runnerToken}`, [LEASE_HEADER]: formatLease(run.lease) };
  for (const [path, init] of [[`${lfs}/${objectPath(object)}`], ...uploads]) {
    expect((await fetch(server.url + path, { ...init, headers: leased })).status).toBe(409);
    expect(await isServed(run.turn_token, [path, init])).toBe(false);
  }
});

test("a viewer is offered no action", async () => {
  expect(await viewer.api.tasks.show.query(name)).toMatchObject({ status: "working", actions: [] });
});

test("a person cannot act as a runner, a runner not as a person, and an agent as neither", async () => {
  expect(await codesFor(server.token, forRunners)).toEqual(all(forRunners, "forbidden"));
  expect(await codesFor(server.runnerToken, forPeople)).toEqual(all(forPeople, "forbidden"));
  expect(await codesFor(run.turn_token, guarded)).toEqual(all(guarded, "forbidden"));
});

test("a token can be revoked only by its owner", async () => {
  const [token] = await server.api.tokens.list.query();
  expect(await refusalOf(outsider.api.tokens.revoke.mutate(token))).toMatchObject({ code: "not_found" });
});

// Tokens with limits. What each must be refused follows from the API's reference, which is thereby tested too.

await server.api.projects.create.mutate({ project: "default/other" });
const SCOPES = ["read", "steer", "admin"];
const KINDS = [
  { scope: "read" },
  { scope: "steer" },
  { expires: "1h" },
  { only: "default" },
  { only: project },
  { only: project, scope: "steer", expires: "1h" },
  { only: "default/other" },
  { only: "rivals" },
];
const isAbove = (scope, kind) => SCOPES.indexOf(scope) > SCOPES.indexOf(kind.scope ?? "admin");
const isElsewhere = ({ only }) => Boolean(only) && !`${project}/`.startsWith(`${only}/`);

/** Whether a limit of this kind of token rules the call out. */
function isBeyond(kind, { path, type }) {
  const [scope, reach] = (type === "subscription" ? "read" : OPERATIONS[path][0]).split(" ");
  if (scope === "unlimited") return true;
  if (isAbove(scope, kind)) return true;
  if (reach === "account") return Boolean(kind.only);
  if (reach === "team") return Boolean(kind.only) && kind.only !== "default";
  const namesOnlyTheTeam = /^(usage\.|projects\.list)/.test(path);
  if (namesOnlyTheTeam) return kind.only === "rivals";
  return isElsewhere(kind) && !OF_NO_TEAM.test(path);
}

const BY_TOKEN = /this token|needs a token/i;
const outcome = (token, procedure) =>
  call(token, procedure).then(
    () => "",
    (error) => error.data.lazy.message,
  );

test.for(KINDS)(
  "the operator's token with the limits %o does no more, by any procedure, tool or route",
  async (kind) => {
    const { token } = await server.api.tokens.create.mutate({ name: "limited", ...kind });
    const before = await everything();
    const beyond = forPeople.filter((one) => isBeyond(kind, one));
    for (const one of beyond) expect(await outcome(token, one), one.path).toMatch(BY_TOKEN);
    expect(await codesFor(token, forRunners)).toEqual(all(forRunners, "forbidden"));

    const reads = forPeople.filter((one) => one.type !== "mutation" && !beyond.includes(one));
    const seen = JSON.stringify(
      await Promise.all(reads.map((one) => call(token, one).catch((error) => error.data.lazy))),
    );
    expect([seen.includes(MARK), seen.includes(project)]).toEqual([!isElsewhere(kind), !isElsewhere(kind)]);
    expect(seen).not.toMatch(/"code":"(internal|forbidden)"/);

    const tools = mcpClient(server.url, token);
    for (const { name, offeredTo } of TOOLS) {
      const isRead = offeredTo.includes("reader") || ["lazy_wait", "lazy_schedule_list"].includes(name);
      if (!isElsewhere(kind) && (isRead || kind.scope !== "read")) continue;
      const { error } = await tools.call(name, { ...input, ...(name.includes("schedule") && SCHEDULE) });
      expect(error?.message, name).toMatch(
        isRead || offeredTo.includes("builder") ? BY_TOKEN : /may not use/,
      );
    }

    for (const [route, { read, admin }] of Object.entries(ROUTES).filter(([, requests]) => requests)) {
      for (const request of read) {
        const reaches = !isElsewhere(kind) && !(kind.only?.includes("/") && request[0].startsWith(lfs));
        expect(await isServed(token, request), request[0]).toBe(reaches);
      }
      for (const request of admin) {
        const isRuledOut =
          isElsewhere(kind) ||
          isAbove(/export|metrics/.test(route) ? "admin" : "steer", kind) ||
          (route === "api/metrics" && kind.only) ||
          (kind.only?.includes("/") && (request[0].includes("team=") || request[0].startsWith(lfs)));
        if (isRuledOut) expect(await isServed(token, request), request[0]).toBe(false);
      }
    }
    expect(await everything()).toEqual(before);
  },
);

// A viewer's role refuses what the token lets through, so nothing is changed.
test.for(KINDS.filter((kind) => !isElsewhere(kind)))(
  "a token with the limits %o is refused nothing that the reference allows it",
  async (kind) => {
    const { token } = await viewer.api.tokens.create.mutate({ name: "limited", ...kind });
    for (const one of inATeam.filter((one) => !isBeyond(kind, one)))
      expect(await outcome(token, one), one.path).not.toMatch(BY_TOKEN);
  },
);

test("the reference says that a call takes no token exactly where it takes none", () => {
  const open = Object.keys(OPERATIONS).filter((path) => OPERATIONS[path][0] === "none");
  expect(open.sort()).toEqual(
    procedures
      .map(({ path }) => path)
      .filter((path) => OPEN.test(path))
      .sort(),
  );
});

test("an expired token is told so by every procedure, tool and route", async () => {
  const { id, token } = await server.api.tokens.create.mutate({ name: "old", expires: "1h" });
  await server.engine.db.apiToken.update({
    where: { id },
    data: { expiresAt: new Date("2026-03-04T05:06Z") },
  });
  const told = "expired on 2026-03-04 at 05:06 UTC. Make another";
  const headers = { authorization: `Bearer ${token}` };
  for (const { path } of guarded) {
    const response = await fetch(`${server.url}/api/trpc/${path}`, { headers });
    expect((await response.json()).error.data.lazy.message, path).toContain(told);
  }
  const tools = mcpClient(server.url, token);
  for (const { name } of TOOLS) expect((await tools.call(name, input)).error.message, name).toContain(told);
  for (const [route, requests] of Object.entries(ROUTES)) {
    if (!requests || route.includes("webhooks")) continue;
    for (const [path, init] of [...requests.read, ...requests.admin]) {
      const response = await fetch(server.url + path, { ...init, headers });
      expect([response.status, await response.text()], path).toEqual([401, expect.stringContaining(told)]);
    }
  }
});
