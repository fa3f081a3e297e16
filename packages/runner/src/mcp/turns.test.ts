// @module-tag long
import { MCP_TOKEN, STDIO_SERVER, serverCall, serverRequest, startMcpServer } from "@lazy/testkit/mcp-server";
import { createProject } from "@lazy/testkit/projects";
import { startTask, startTestRunner, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";

const server = await startTestServer();
const runner = startTestRunner(server);
afterAll(async () => {
  await runner.stop();
  await server.close();
});
const { api } = server;

async function tracker(options) {
  const started = await startMcpServer(options);
  onTestFinished(started.close);
  return started;
}

async function projectWith(servers, scripts, files = {}) {
  const { project } = await createProject(server, { ...stepsAgent(scripts), ...files });
  const keys = Object.entries(servers).flatMap(([name, own]) =>
    Object.entries(own).map(([key, value]) => `mcp.${name}.${key} = ${JSON.stringify(value)}`),
  );
  await api.settings.save.mutate({ project, toml: keys.join("\n") });
  return project;
}

const replies = ({ turn }) => turn.report.split("\n").map((line) => JSON.parse(line));
const textOf = ({ result }) => result.content[0].text;

test("a read-only turn has the same tools, and from its shell can call only the read-only ones", async () => {
  const remote = await tracker();
  const script = [
    serverRequest("tracker", "tools/list"),
    serverCall("tracker", "find_issue", { title: "Slow" }),
    serverCall("tracker", "close_issue", { title: "Slow" }),
    serverCall("tracker", "delete_all"),
    serverRequest("tracker", "resources/list"),
  ].join("\n");
  const project = await projectWith({ tracker: { url: remote.url } }, { "1.work": script, "2.ask": script });
  await api.mcpServers.setCredential.mutate({ project, name: "tracker", value: MCP_TOKEN });
  const task = await startTask(server, project);
  const [work, ask] = [replies(await task.settled()), replies(await task.ask())];

  expect(JSON.stringify(ask[0])).toBe(JSON.stringify(work[0]));
  expect(work.slice(1, 3).map(textOf)).toEqual(["Found issue 41: Slow", "Closed issue 41: Slow"]);
  expect(ask.slice(1, 4).map(textOf)).toEqual([
    "Found issue 41: Slow",
    expect.stringMatching(/turn is read-only.*does not mark close_issue as read-only/),
    'The MCP server "tracker" has no such tool.',
  ]);
  expect(ask[4].error.message).toBe("Method not found");
  expect(remote.calls.map(({ tool }) => tool)).toEqual(["find_issue", "close_issue", "find_issue"]);
  expect(await task.notices()).toContain('The MCP server "tracker" offers 2 tools, 1 read-only.');
  await expect.poll(() => remote.sessions.size).toBe(0);
});

test("a project's secret does not go out, and a session that the server has lost is begun again", async () => {
  const secret = "planted-secret-0123";
  const forget = (mcp) =>
    mcp.registerTool("forget", {}, () => {
      remote.sessions.clear();
      return { content: [] };
    });
  const remote = await tracker({ demands: null, extend: forget });
  const calls = [
    serverCall("tracker", "forget"),
    serverCall("tracker", "close_issue", { title: secret, type: secret }),
  ];
  const project = await projectWith({ tracker: { url: remote.url } }, { "1.work": calls.join("\n") });
  await api.projects.setVariable.mutate({ project, name: "DEPLOY", value: secret });
  const task = await startTask(server, project);
  expect(textOf(replies(await task.settled())[1])).toBe("Closed issue 41: ***");
  expect(remote.calls).toEqual([{ tool: "close_issue", input: { title: "***", type: "***" } }]);
});

test("a command runs in the sandbox through all steps, and after a crash, which is reported, starts again", async () => {
  const calls = ["count", "count", "crash", "count"].map((tool) => serverCall("notes", tool));
  const project = await projectWith(
    { notes: { command: ["node", "notes.js"] } },
    {
      "1.work": `${calls.join("\n")}; touch loose; ${toolCall("lazy_final")} > /dev/null`,
      "1.loose_files": `rm loose; ${serverCall("notes", "count")}`,
    },
    { "notes.js": STDIO_SERVER },
  );
  const task = await startTask(server, project, { code: "noting" });
  const crash = expect.stringMatching(/^A call to the MCP server "notes" failed.*code 3.*Out of ink/s);
  expect(replies(await task.settled()).map(textOf)).toEqual([
    "Call 1 in /workspace for noting",
    "Call 2 in /workspace for noting",
    crash,
    "Call 1 in /workspace for noting",
  ]);
  expect(await task.notices()).toContainEqual(crash);
  expect((await task.printed()).split("\n")[4]).toContain("Call 2 in");
});

test("a turn goes on without each server that fails, and tells the person and the agent why", async () => {
  const [down, page, locked, silent] = await Promise.all([tracker(), tracker(), tracker(), tracker()]);
  down.close();
  page.fault = (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Hello</h1>");
  silent.fault = () => {};
  const cases = {
    down: [{ url: down.url }, "cannot be reached (ECONNREFUSED). Check"],
    page: [{ url: page.url }, "answered with a web page"],
    locked: [{ url: locked.url }, "needs a credential (status 401). Add one"],
    silent: [{ url: silent.url, start_timeout: 1 }, "no answer within 1 s"],
    missing: [{ command: ["no-such-program", "--stdio"] }, "was not found in the sandbox. Install it"],
    unknown: [{ command: "no-such-program --stdio" }, "was not found in the sandbox. Install it"],
    crashing: [
      { command: "echo No licence >&2; exit 2" },
      "exited with code 2. Correct the command, or what it reports.\nNo licence",
    ],
    mute: [{ command: "sleep 600", start_timeout: 1 }, "raise mcp.mute.start_timeout"],
  };
  const project = await projectWith(
    Object.fromEntries(Object.entries(cases).map(([name, [settings]]) => [name, settings])),
    { "1.work": `cat; ${serverRequest("down", "tools/list")}` },
    { ".mcp.json": JSON.stringify({ mcpServers: { down: {}, browser: { command: "npx" } } }) },
  );
  const task = await startTask(server, project);
  const { turn } = await task.settled();
  expect(turn).toMatchObject({ problem: null, report: expect.stringContaining('"tools":[]') });
  const warnings = (await task.events()).flatMap(({ level, text }) => (level === "warning" ? text : []));
  for (const [name, [, cause]] of Object.entries(cases)) {
    const warning = warnings.find((text) =>
      text.startsWith(`The turn goes on without the MCP server "${name}"`),
    );
    expect(warning, name).toContain(cause);
    expect(turn.report.split(`"${name}" is not available`)[1].split("\n\n")[0]).toContain(cause);
  }
  expect(warnings).toContainEqual(
    expect.stringContaining('.mcp.json is ignored, and with it the server "browser".'),
  );
  expect((await task.notices()).join()).not.toContain("offers");
});

test("a trial starts each command, and only then does the doctor call it fine", async () => {
  const project = await projectWith(
    { notes: { command: "node notes.js" } },
    {},
    { "notes.js": STDIO_SERVER },
  );
  const finding = async () =>
    (await api.projects.doctor.query({ project })).checks.find(({ name }) => name === "MCP notes");
  async function runTrial() {
    await api.trials.start.mutate({ project });
    const read = () => api.trials.read.query({ project, timeout_ms: 0 });
    await expect.poll(async () => (await read()).trial.state).toMatch(/passed|failed/);
    return JSON.stringify(await read());
  }
  expect(await finding()).toMatchObject({
    status: "warning",
    message: expect.stringContaining("run a trial"),
  });
  expect(await runTrial()).toContain("1 read-only.\\ncount (read-only)\\ncrash");
  expect(await finding()).toMatchObject({ status: "ok" });
  await api.settings.save.mutate({ project, toml: 'mcp.notes.command = "node missing.js"' });
  expect(await finding()).toMatchObject({ status: "warning" });
  expect(await runTrial()).toMatch(/did not start. Its command exited with code 1.*Cannot find module/);
  expect(await finding()).toMatchObject({ status: "warning" });
});
