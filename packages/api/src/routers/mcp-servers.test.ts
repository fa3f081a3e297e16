// @module-tag long
import { gunzipSync } from "node:zlib";
import { reseal } from "@lazy/engine/features/install/reseal";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { newClaim, startByHand } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { MCP_TOKEN, startMcpServer } from "@lazy/testkit/mcp-server";
import { createProject } from "@lazy/testkit/projects";
import { storedRows } from "@lazy/testkit/stored-rows";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, afterEach, expect, onTestFinished, test } from "vitest";

const server = await startTestServer({ env: { LAZY_ALLOW_PRIVATE_HOSTS: "listed.test" } });
afterAll(() => server.close());
afterEach(() => server.engine.db.task.deleteMany());
const { api, engine } = server;
const { mcpServers } = api;
engine.resolveHost = async (host) => [host === "public.test" ? "93.184.216.34" : "127.0.0.1"];

async function serve(options) {
  const started = await startMcpServer(options);
  onTestFinished(started.close);
  return started;
}

async function withTracker(options, files) {
  const tracker = await serve(options);
  const { project } = await createProject(server, files);
  const setUrl = (url, by = api) => by.settings.save.mutate({ project, toml: `mcp.tracker.url = "${url}"` });
  await setUrl(tracker.url);
  return { tracker, project, setUrl, named: { project, name: "tracker" } };
}

const assigned = async (project) => (await startByHand(server, project)).run.mcp_servers[0].access;

test("a credential is tested, sealed and audited, is in no answer or export, and goes with its project", async () => {
  const { project, named, tracker } = await withTracker();
  expect(
    await refusalOf(mcpServers.setCredential.mutate({ ...named, value: "another-token" })),
  ).toMatchObject({
    code: "key_rejected",
    message: expect.stringMatching(/not saved.*refused the credential/),
  });
  const saved = await mcpServers.setCredential.mutate({ ...named, value: `\uFEFF Bearer ${MCP_TOKEN}\r\n` });
  expect(saved.tools).toEqual([
    { name: "close_issue", description: "Closes an issue.", read_only: false },
    { name: "find_issue", description: "Finds an issue by its title.", read_only: true },
  ]);
  expect(await mcpServers.test.query(named)).toEqual(saved);
  expect((await reseal(engine)).unreadable).toBe(0);

  const headers = { authorization: `Bearer ${server.token}` };
  const archive = await fetch(`${server.url}/api/export?team=default`, { headers });
  const list = await mcpServers.list.query({ project });
  const { entries } = await api.teams.audit.query({ team: "default" });
  const doctor = await api.projects.doctor.query({ project });
  expect(list.servers).toMatchObject([{ name: "tracker", credential: { url: tracker.url, hint: "6789" } }]);
  expect(entries).toContainEqual(
    expect.objectContaining({ action: "mcp_credential.set", detail: `tracker, at ${tracker.url}` }),
  );
  expect(doctor.checks).toContainEqual({
    name: "MCP tracker",
    status: "ok",
    message: "It offers 2 tools, 1 read-only.",
  });
  const exported = String(gunzipSync(await archive.arrayBuffer()));
  expect(JSON.stringify([list, entries, doctor, exported, await storedRows(engine)])).not.toContain(
    MCP_TOKEN.slice(0, 20),
  );

  await api.projects.delete.mutate({ project, confirm: project });
  await expect.poll(() => engine.db.mcpCredential.count()).toBe(0);
});

test("a credential goes in a header of the server's choosing, and bad ones are refused", async () => {
  const { named } = await withTracker({ demands: ["x-api-key", `Token ${MCP_TOKEN}`] });
  const set = (fields) =>
    mcpServers.setCredential.mutate({ ...named, value: `Token ${MCP_TOKEN}`, ...fields });
  expect((await set({ header: " X-Api-Key: " })).state).toBe("working");
  for (const [fields, words] of [
    [{ header: "Host" }, "sets this header itself"],
    [{ header: "X-A\r\nX-B" }, "only the header's name"],
    [{ value: `${MCP_TOKEN}\r\nX-B: 1` }, "line breaks"],
    [{ value: "Bearer short" }, "8 characters or more"],
    [{ value: "x".repeat(8193) }, "limit is 8192"],
    [{ name: "constructor" }, "use one of tracker"],
  ])
    expect((await refusalOf(set(fields))).message).toContain(words);
});

test("a credential is not sent to an address that it was not saved for", async () => {
  const { project, named, tracker, setUrl } = await withTracker();
  const elsewhere = await serve();
  await mcpServers.setCredential.mutate({ ...named, value: MCP_TOKEN });
  await setUrl(elsewhere.url);
  const problem = expect.stringContaining(`was saved for ${tracker.url}`);
  expect(await mcpServers.test.query(named)).toMatchObject({ state: "failed", message: problem });
  expect(await assigned(project)).toEqual({ kind: "unavailable", problem });
  const fromAnOldPage = mcpServers.setCredential.mutate({ ...named, value: MCP_TOKEN, url: tracker.url });
  expect((await refusalOf(fromAnOldPage)).code).toBe("wrong_status");
  expect(elsewhere.headers).toEqual([]);

  await setUrl(tracker.url);
  expect((await mcpServers.test.query(named)).state).toBe("working");
  await api.settings.save.mutate({ project, toml: "" });
  expect((await mcpServers.list.query({ project })).servers).toMatchObject([{ name: "tracker", url: null }]);
  expect(await mcpServers.removeCredential.mutate(named)).toEqual({ removed: true });
  expect((await mcpServers.list.query({ project })).servers).toEqual([]);
});

test("an admin's address must be public or listed, when it is saved and at each use, and is pinned", async () => {
  const { project, named, tracker, setUrl } = await withTracker({ demands: null });
  const admin = (await server.addMember("default", "admin")).api;
  expect((await refusalOf(setUrl(`${tracker.url}/2`, admin))).message).toContain("private address");
  await setUrl(`http://listed.test:${tracker.port}/mcp`, admin);
  expect((await mcpServers.test.query(named)).state).toBe("working");
  expect(await assigned(project)).toMatchObject({ kind: "remote", pinned_address: "127.0.0.1" });

  await setUrl(`http://public.test:${tracker.port}/mcp`, admin);
  const { resolveHost } = engine;
  engine.resolveHost = async () => ["127.0.0.1"];
  onTestFinished(() => {
    engine.resolveHost = resolveHost;
  });
  tracker.headers.length = 0;
  expect((await mcpServers.test.query(named)).message).toContain("private address");
  expect(await assigned(project)).toMatchObject({ kind: "unavailable" });
  expect(tracker.headers).toEqual([]);
});

test("a connector gets commands and public servers, but no credential and no private address", async () => {
  const { project, named, tracker } = await withTracker(
    {},
    { "lazy.toml": 'agents.claude-code.runner = "connector"' },
  );
  await mcpServers.setCredential.mutate({ ...named, value: MCP_TOKEN });
  const toml = `[mcp]
    tracker.url = "${tracker.url}"
    intranet.url = "${tracker.url}"
    listed.url = "http://listed.test/mcp"
    open.url = "https://public.test/mcp"
    notes.command = "node notes.js"`;
  await api.settings.save.mutate({ project, toml });
  const { token } = await api.connectors.register.mutate({ name: "laptop", sandboxed: true });
  const { code } = await api.tasks.create.mutate({ project, goal: "Work" });
  await api.tasks.start.mutate({ project, task: code });
  const assignment = await apiClient(server.url, token).runner.claim.mutate(newClaim());
  expect(
    Object.fromEntries(
      assignment.mcp_servers.map(({ name, access }) => [name, access.problem ?? access.kind]),
    ),
  ).toEqual({
    tracker: expect.stringContaining("never sent to a connector"),
    intranet: expect.stringContaining("address is private"),
    listed: expect.stringContaining("address is private"),
    open: "remote",
    notes: "command",
  });
  expect(JSON.stringify(assignment)).not.toContain(MCP_TOKEN);
});

test("the CLI lists, tests and stores, and it and the doctor name an ignored .mcp.json", async () => {
  const { project, tracker } = await withTracker({}, { ".mcp.json": '{ "mcpServers": { "browser": {} } }' });
  const lazy = lazyCommand({
    HOME: server.scratch,
    LAZY_URL: server.url,
    LAZY_TOKEN: server.token,
    LAZY_PROJECT: project,
  });
  expect(await lazy(["mcp-server", "test", "tracker"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("tracker failed. It needs a credential"),
  });
  expect((await lazy(["doctor"])).stdout).toMatch(
    /warning +MCP tracker +It needs a.*\nwarning +\.mcp\.json .*server "browser"/,
  );
  expect(
    await lazy(["mcp-server", "set-credential", "tracker"], { input: `${MCP_TOKEN}\r\n` }),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/close_issue +no .*\nfind_issue +yes /),
  });
  expect(await lazy(["mcp-server"])).toMatchObject({
    stdout: expect.stringContaining(`tracker  Bearer      ${tracker.url}`),
    stderr: expect.stringContaining('with it the server "browser"'),
  });
  expect((await lazy(["mcp-server", "remove-credential", "tracker"])).stdout).toBe(
    "The credential is removed.\n",
  );
});
