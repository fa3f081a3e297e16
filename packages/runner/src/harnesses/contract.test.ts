import { HARNESSES, type Harness } from "@lazy/core/settings/agents";
import type { Script } from "@lazy/sample/scripted-model";
import { inOrder, type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { markedSleep, startTask, startTestRunner, type TestRunner } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const KEY = "sk-test-contract-0123456789";
let server: TestServer;
let model: ModelServer;
let runner: TestRunner;
let script: Script;

beforeAll(async () => {
  server = await startTestServer();
  model = await startModelServer({ key: KEY, script: (...args) => script(...args) });
  await server.api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  runner = startTestRunner(server);
});
afterAll(async () => {
  await runner.stop();
  await Promise.all([model.close(), server.close()]);
});

const FINAL = `node -e 'fetch(process.env.LAZY_MCP_URL, { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_final" } }) })'`;

/** For each harness, the lazy.toml of an agent that runs `shell`, declares itself done, and echoes its prompt. */
const AGENTS: Record<Harness, (shell: string) => string> = {
  command: (shell) => commandAgent("sh", "-c", `${shell}\n${FINAL}; cat /dev/stdin`),
  "claude-code": (command) => {
    const calls = inOrder(
      { calls: [{ name: "Bash", input: { command } }] },
      { calls: [{ name: "mcp__lazy__lazy_final", input: {} }] },
    );
    script = (conversation, signal) =>
      conversation.results.length < 2 ? calls(conversation, signal) : { text: conversation.prompt };
    return "";
  },
};

describe.each(HARNESSES)("%s", (harness) => {
  const start = async (shell: string, prompt?: string) => {
    const { project } = await createProject(server, { "lazy.toml": AGENTS[harness](shell) });
    return startTask(server, project, { prompt });
  };

  test("gets a large prompt whole, commits as the turn's owner, calls a tool and reports", async () => {
    const prompt = `/clear ${"Many words 🙂. ".repeat(15_000)}The end.`;
    const task = await start(
      "echo hi > hi.txt && git add . && git commit -qm Greet && echo did-$((6 * 7))",
      prompt,
    );
    const { turn, commits, head } = await task.settled();
    expect(turn).toMatchObject({ harness, ending: "final", problem: null });
    expect(turn.report?.includes(prompt)).toBe(true);
    expect(commits).toHaveLength(1);
    expect(await task.git("log", "-1", "--format=%s %ae", `${head}`)).toBe(`Greet ${server.email}`);
    expect(JSON.stringify(await task.events())).toContain("did-42");
  });

  test("finds no secret, no data folder and no way to the test's servers", async () => {
    const reach = (url: string) => `node -e 'fetch("${url}").catch((e) => console.log(e.cause.code))'`;
    const look = `env; cat .git/config /lazy/mirror.git/config /proc/[0-9]*/cmdline; ls ${runner.dir} ${server.scratch}`;
    const task = await start(
      `{ ${look}; ${reach(server.url)}; ${reach(model.url)}; } > seen 2>&1; git add .; git commit -qm Look`,
    );
    const seen = await task.git("show", `${(await task.settled()).head}:seen`);
    for (const path of [runner.dir, server.scratch]) expect(seen).toContain(`'${path}': No such file`);
    expect(seen).toMatch(/ECONNREFUSED\nECONNREFUSED$/);
    for (const secret of [KEY, server.runnerToken, "Bearer"]) expect(seen).not.toContain(secret);
  });

  test("ends its turn though it left a process holding its output, and that process is killed", async () => {
    const sleep = markedSleep();
    const task = await start(`setsid ${sleep.command} &`);
    expect((await task.settled()).turn.ending).toBe("final");
    expect(sleep.isRunning()).toBe(false);
  });

  test("has its commit saved while it runs, and a stop kills it and keeps its loose files", async () => {
    const sleep = markedSleep();
    const task = await start(`git commit -q --allow-empty -m Early; touch loose; ${sleep.command}`);
    await expect.poll(async () => (await task.show()).commits).toHaveLength(1);
    await expect.poll(sleep.isRunning).toBe(true);
    await server.api.tasks.stop.mutate(task.ref);
    expect((await task.settled()).turn).toMatchObject({ ending: "stopped", uncommitted: ["loose"] });
    expect(sleep.isRunning()).toBe(false);
  });

  test("crashes if it kills everything in its sandbox, and its work is still saved", async () => {
    const task = await start("git commit -q --allow-empty -m Last; touch loose; kill -9 -1; sleep 600");
    const { turn, commits } = await task.settled();
    expect(turn).toMatchObject({ ending: "crashed", uncommitted: ["loose"] });
    expect(commits).toHaveLength(1);
  });
});

test("a command that exits non-zero crashes with its last words, and a missing one fails by name", async () => {
  const turnOf = async (...command: string[]) => {
    const { project } = await createProject(server, { "lazy.toml": commandAgent(...command) });
    return (await (await startTask(server, project)).settled()).turn;
  };
  expect(await turnOf("sh", "-c", "echo Broke > /dev/stderr; exit 7")).toMatchObject({
    ending: "crashed",
    problem: expect.stringContaining("exited with code 7.\nBroke"),
  });
  expect(await turnOf("no-such-agent")).toMatchObject({
    ending: "failed",
    problem: expect.stringContaining('"no-such-agent" was not found'),
  });
});
