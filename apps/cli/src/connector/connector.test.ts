// @module-tag long
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { lazyTool, replay } from "@lazy/sample/branching-script";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createLfsRepository } from "@lazy/testkit/lfs";
import { startModelServer } from "@lazy/testkit/model-server";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startProviderProxy } from "@lazy/testkit/provider-proxy";
import { startRelay } from "@lazy/testkit/relay";
import { git } from "@lazy/testkit/repositories";
import { installingProject, snapshotsOf, VERSIONS } from "@lazy/testkit/snapshot-projects";
import { storedRows } from "@lazy/testkit/stored-rows";
import { shellAgent, startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { expect, onTestFinished, test } from "vitest";

const [TEAM_KEY, OWN_KEY] = ["dummy-key-of-the-team-0123456789", "dummy-key-of-the-person-0123456789"];
const SETTINGS = { "lazy.toml": 'review.mode = "off"\ndaemon.auto_react_backoff = "none"' };
const bash = (command) => ({ calls: [{ name: "Bash", input: { command } }] });

/** A person's machine: a home, and a PATH with the project's own copies of the agents and no others. */
function newMachine(url, token) {
  const home = mkdtempSync(join(tmpdir(), "lazy-machine-"));
  chmodSync(home, 0o755);
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const bin = join(home, "bin");
  mkdirSync(bin);
  for (const name of ["claude", "codex"]) symlinkSync(join(ROOT, "node_modules/.bin", name), join(bin, name));
  // No session manager runs in a test, so this stub records when the machine would have been kept awake.
  const awake = join(home, "awake");
  writeFileSync(
    join(bin, "systemd-inhibit"),
    `#!/bin/sh\necho held >> ${awake}; cat; echo freed >> ${awake}`,
    { mode: 0o755 },
  );
  const system = process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules"));
  const lazy = lazyCommand({
    HOME: home,
    PATH: [bin, ...system].join(":"),
    LAZY_URL: url,
    LAZY_TOKEN: token,
  });
  async function connect(args, env) {
    const run = lazy(["connect", "--name", "laptop", ...args], { env });
    onTestFinished(async () => void (run.process.kill() && (await run)));
    await expect.poll(() => JSON.stringify(run.soFar())).toContain("Connected.");
    return { soFar: run.soFar, process: run.process, ended: run };
  }
  return { home, connect, awake: () => readFileSync(awake, "utf8") };
}

function gate() {
  const state = { isReached: false };
  const opened = new Promise((open) => Object.assign(state, { open }));
  return Object.assign(state, { pass: () => Object.assign(state, { isReached: true }) && opened });
}

test("a connector runs Claude Code for one child of a hosted cluster, and loses nothing when it is cut off", async () => {
  const server = await startTestServer({ env: { LAZY_LEASE_MS: "20000" } });
  const relay = await startRelay(Number(new URL(server.url).port));
  function* driver() {
    yield* lazyTool("create", { code: "local", goal: "Do local", runner: "laptop" });
    yield* lazyTool("create", { code: "hosted", goal: "Do hosted" });
    const children = ["local", "hosted"];
    for (const task_id of children) yield* lazyTool("start", { task_id });
    for (let pending = children; pending.length; )
      ({ pending } = yield* lazyTool("wait", { task_ids: pending }));
    for (const task_id of children) yield* lazyTool("accept", { task_id });
    yield* lazyTool("final", {});
    return "Driven.";
  }
  const commit = (name) => `echo ${name} > ${name}.txt; git add .; git commit -qm ${name}`;
  function* hosted() {
    yield bash(commit("hosted"));
    yield* lazyTool("final", {});
    return "Done.";
  }
  const teams = await startModelServer({
    key: TEAM_KEY,
    script: ({ system, results }) =>
      replay(system.includes("You drive this cluster") ? driver() : hosted(), results),
  });
  const [brief, afterBrief, long, afterLong] = [gate(), gate(), gate(), gate()];
  const own = await startModelServer({
    key: OWN_KEY,
    async script({ results }) {
      if (afterLong.isReached)
        return (
          [bash("git add .; git commit -qm rest"), { calls: [{ name: "mcp__lazy__lazy_final", input: {} }] }][
            results.length
          ] ?? { text: "Done." }
        );
      await [null, brief, afterBrief, long, afterLong][results.length]?.pass();
      return bash(
        [
          `${commit("before")}; env`,
          `${commit("brief")}; echo Said while cut off`,
          "true",
          `${commit("long")}; echo loose > loose.txt`,
        ][results.length] ?? "true",
      );
    },
  });
  const runner = startTestRunner(server);
  onTestFinished(() => runner.stop().then(relay.close).then(teams.close).then(own.close).then(server.close));
  await server.api.teams.setModelKey.mutate({ team: "default", key: TEAM_KEY, endpoint: teams.url });
  const machine = newMachine(relay.url, server.token);
  const connector = await machine.connect([], { ANTHROPIC_API_KEY: OWN_KEY, ANTHROPIC_BASE_URL: own.url });
  const { project, origin } = await createProject(server, SETTINGS);
  const cluster = await startTask(server, project, { type: "cluster" });
  const local = () => server.api.tasks.show.query({ project, task: "local" });
  const printed = () => connector.soFar().stdout;

  // A short outage: the turn continues, and its model request waits for the server's spend check.
  await expect.poll(() => brief.isReached).toBe(true);
  expect(machine.awake()).toBe("held\n");
  expect(printed()).toContain(`${project} local: turn 1 is running on claude-code`);
  relay.cut();
  brief.open();
  await expect.poll(printed).toContain("The connection is lost");
  relay.mend();
  await expect
    .poll(async () => (await local()).commits.map(({ message }) => message))
    .toEqual(["before", "brief"]);
  afterBrief.open();

  // An outage longer than the lease, with a commit and a file that the server has never seen.
  await expect.poll(() => long.isReached).toBe(true);
  expect((await local()).turns).toMatchObject([{ ending: null }]);
  relay.cut();
  long.open();
  await expect.poll(async () => (await local()).waits_for).toContain("laptop, which is offline");
  expect(await local()).toMatchObject({
    turns: [{ ending: "crashed" }, { cause: "crash" }],
    commits: { length: 2 },
  });
  void afterLong.pass();
  relay.mend();

  expect(await cluster.settled()).toMatchObject({ final: true, cluster_progress: { accepted: 2 } });
  await acceptTask(server, cluster.ref);
  expect((await git(origin, "show", "--name-only", "--format=")).split("\n")).toEqual(
    ["before", "brief", "hosted", "long", "loose"].map((name) => `${name}.txt`),
  );
  const transcript = await server.api.tasks.transcript.query({ project, task: "local", limit: 1000 });
  expect(transcript.filter(({ event }) => event.output?.includes("Said while cut off"))).toHaveLength(1);
  expect(own.conversations.at(-1).prompts[0]).toContain("Do local");
  expect((await local()).turns.map(({ ran_on }) => ran_on)).toEqual(
    Array(2).fill(expect.stringContaining("laptop")),
  );
  expect(relay.traffic()).toContain("runner.claim");
  expect(relay.traffic()).not.toMatch(new RegExp(`${TEAM_KEY}|${OWN_KEY}`));
  expect(JSON.stringify(await storedRows(server.engine, []))).not.toContain(OWN_KEY);
  await expect.poll(() => machine.awake().split("\n").sort().join(" ").trim()).toBe("freed freed held held");

  await server.api.connectors.revoke.mutate((await server.api.connectors.list.query())[0]);
  expect(await connector.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("was revoked") });
});

test("a connector with more than 64 slots is refused before it calls a server", async () => {
  const refused = await lazyCommand({})(["connect", "--slots", "65"]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("from 1 to 64") });
});

test("a connector leaves a teammate's task alone, fails a turn that it has no key for, and hands back on Ctrl-C", async () => {
  const server = await startTestServer();
  onTestFinished(server.close);
  const sleeper =
    '[agents.sleeper]\nharness = "command"\ncommand = ["sh", "-c", "git commit -qm Early --allow-empty; echo Asleep; sleep 600"]';
  const { project } = await createProject(server, { "lazy.toml": sleeper });
  const connector = await newMachine(server.url, server.token).connect([]);
  const theirs = await startTask({ ...server, ...(await server.addMember("default", "member")) }, project, {
    runner: "connector",
  });
  const keyless = await startTask(server, project, { runner: "connector" });
  expect((await keyless.settled()).turn.problem).toContain("Set ANTHROPIC_API_KEY");
  expect(await theirs.show()).toMatchObject({ activity: "no_runner", turns: [{ started_at: null }] });

  const busy = await startTask(server, project, { runner: "connector", agent: "sleeper" });
  await expect.poll(busy.printed).toContain("Asleep");
  connector.process.kill("SIGINT");
  expect((await connector.ended).code).toBe(0);
  expect(await busy.show()).toMatchObject({
    status: "working",
    turns: [{ ending: null }],
    commits: [{ message: "Early" }],
  });
});

/** A connector with no sandbox, on a machine with a login for each agent. Its network is a stand-in for both providers. */
async function withLogins(script, env = {}) {
  const server = await startTestServer();
  const model = await startModelServer({ script });
  const machine = newMachine(server.url, server.token);
  const network = await startProviderProxy(machine.home, model.url);
  onTestFinished(() => network.close().then(model.close).then(server.close));
  const logins = {
    ".claude/.credentials.json": {
      claudeAiOauth: {
        accessToken: "dummy-claude-login",
        refreshToken: "dummy",
        expiresAt: 4e12,
        scopes: ["user:inference"],
        subscriptionType: "max",
      },
    },
    ".codex/auth.json": { OPENAI_API_KEY: "dummy-codex-login" },
  };
  for (const [path, login] of Object.entries(logins)) {
    mkdirSync(join(machine.home, path, ".."));
    writeFileSync(join(machine.home, path), JSON.stringify(login));
  }
  const connector = await machine.connect(["--no-sandbox"], { ...network.env, ...env });
  const { project } = await createProject(server, SETTINGS);
  const start = (agent) =>
    startTask(server, project, { runner: "laptop", agent, prompt: "The first prompt." });
  return { server, model, machine, network, connector, project, start };
}

test("with no sandbox, after a warning, each agent takes its login straight to its provider, and is metered", async () => {
  const { server, model, machine, network, connector, project, start } = await withLogins(({ results }) =>
    results[0] ? { text: results[0].output } : bash("echo proxy=$HTTPS_PROXY"),
  );
  expect(connector.soFar().stderr).toContain("Warning: there is no sandbox");
  const elsewhere = { name: "ANTHROPIC_BASE_URL", value: "http://127.0.0.1:9", is_secret: false };
  await server.api.projects.setVariable.mutate({ project, ...elsewhere });
  for (const [agent, host, login] of [
    ["claude-code", "api.anthropic.com", "dummy-claude-login"],
    ["codex", "api.openai.com", "dummy-codex-login"],
  ]) {
    const task = await start(agent);
    const { turn } = await task.settled();
    expect(turn).toMatchObject({ problem: null, usage: { requests: 2 } });
    expect(turn.usage.output_tokens).toBeGreaterThan(2);
    // The agent's own commands still keep to the allowed hosts.
    expect(turn.report).toContain("proxy=http://127.0.0.1:");
    expect(turn.report).not.toContain(network.env.HTTPS_PROXY);
    expect((await task.unblock()).turn.usage.requests).toBe(2);
    expect(model.conversations.at(-1).prompts.join()).toContain("The first prompt.");
    const carrying = model.requests.filter(({ headers }) => headers.authorization === `Bearer ${login}`);
    expect(new Set(carrying.map(({ headers }) => headers.host))).toEqual(new Set([host]));
  }
  expect(existsSync(join(machine.home, ".claude/projects"))).toBe(false);
  expect(JSON.stringify(await storedRows(server.engine, []))).not.toMatch(/dummy-\w+-login/);
});

test("a turn on a login ends when that is refused, waits for its plan's limit, and halts at a spend limit", async () => {
  let reply = { status: 401, message: "Expired" };
  const { server, project, start } = await withLogins(() => reply);
  for (const agent of ["claude-code", "codex"])
    expect((await (await start(agent)).settled()).turn.problem).toContain("Sign in again");

  const reset = String(Math.round(Date.now() / 1000) + 3600);
  const limit = {
    "anthropic-ratelimit-unified-status": "rejected",
    "x-should-retry": "false",
    "anthropic-ratelimit-unified-reset": reset,
  };
  reply = { status: 429, message: "Used up", headers: limit };
  const waiting = await start("claude-code");
  await expect.poll(async () => (await waiting.show()).retry_at).toBe(new Date(1000 * reset).toISOString());

  reply = bash("true");
  await server.api.settings.save.mutate({ project, toml: "limits.max_task_usd = 0.01" });
  for (const agent of ["claude-code", "codex"])
    expect((await (await start(agent)).settled()).turn.problem).toContain("limits.max_task_usd");
});

test("another address gets its own token and never a login", async () => {
  const gateway = await startModelServer({ script: () => ({ text: "Hello." }) });
  onTestFinished(gateway.close);
  const { model, start } = await withLogins(() => ({}), {
    ANTHROPIC_BASE_URL: gateway.url,
    ANTHROPIC_AUTH_TOKEN: "dummy-token-of-the-gateway",
    OPENAI_BASE_URL: `${gateway.url}/v1`,
  });
  expect((await (await start("claude-code")).settled()).turn).toMatchObject({ report: "Hello." });
  expect((await (await start("codex")).settled()).turn.problem).toContain("not while OPENAI_BASE_URL is set");
  const sent = gateway.requests.map(({ headers }) => [headers.authorization, headers["x-api-key"]].join());
  expect([new Set(sent), model.requests]).toEqual([new Set(["Bearer dummy-token-of-the-gateway,"]), []]);
});

test("a connector gets and saves LFS objects with its own token", async () => {
  const server = await startTestServer();
  onTestFinished(server.close);
  const agent = shellAgent("echo more >> art.bin; git commit -qam More");
  const origin = await createLfsRepository(server.scratch, { "art.bin": "art\n", ...agent });
  await server.api.projects.create.mutate({ project: "default/art", origin });
  await newMachine(server.url, server.token).connect([]);
  const task = await startTask(server, "default/art", { runner: "laptop" });
  await task.settled();
  await acceptTask(server, task.ref);
  expect(readFileSync(join(origin, "art.bin"), "utf8")).toBe("art\nmore\n");
});

test("a connector keeps a snapshot for the next task, and drops it when an admin discards it", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const machine = newMachine(server.url, server.token);
  const dir = join(machine.home, "connector");
  await machine.connect(["--dir", dir], {});
  const { project } = await installingProject(server, { "1.work": VERSIONS });
  const start = () => startTask(server, project, { runner: "laptop" });
  const first = await start();
  expect((await first.settled()).turn).toMatchObject({
    report: "v1 v1 v1",
    snapshot: { reason: "first_use" },
  });
  expect((await (await start()).settled()).turn).toMatchObject({
    report: "v1 v1 v1",
    snapshot: { warm: true },
  });
  expect(snapshotsOf({ dir }, first)).toHaveLength(1);
  await server.api.projects.discardSnapshots.mutate({ project });
  await expect.poll(() => snapshotsOf({ dir }, first)).toEqual([]);
});
