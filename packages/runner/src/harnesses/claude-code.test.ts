import { SAMPLE_TASK } from "@lazy/sample/repository";
import type { Script } from "@lazy/sample/scripted-model";
import { inOrder, type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import type { Files } from "@lazy/testkit/repositories";
import { markedSleep, startTask, startTestRunner, type TestRunner } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";

const KEY = "sk-test-claude-0123456789";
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
beforeEach(() => {
  script = () => ({ text: "Noted." });
  model.requests.length = 0;
});
afterAll(async () => {
  await runner.stop();
  await Promise.all([model.close(), server.close()]);
});

async function start(files: Files = {}) {
  const { project } = await createProject(server, { "lazy.toml": "", ...files });
  return startTask(server, project, { prompt: "The first words" });
}
async function changeRunner() {
  await runner.stop();
  runner = startTestRunner(server);
}
const lastPrompts = () => model.conversations.at(-1)?.prompts ?? [];
const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

test("the sample task is solved with no key, and feedback on it is recorded honestly", async () => {
  await server.api.projects.createSample.mutate({ team: "default" });
  const task = await startTask(server, "default/sample", {
    goal: SAMPLE_TASK.goal,
    prompt: SAMPLE_TASK.prompt,
  });
  const solved = await task.settled();
  expect(solved.turn).toMatchObject({ ending: "final", usage: { models: ["scripted"], requests: 10 } });
  expect(solved.turn.report).toContain("All 6 tests pass");
  expect(solved.diff_stat.files).toBe(3);
  expect(await task.events()).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ type: "tool_call", name: "Edit", summary: "src/split.js" }),
      expect.objectContaining({
        type: "tool_result",
        output: expect.stringMatching(/pass 6.*Ana {2}\$33\.34/s),
      }),
    ]),
  );

  const { turn, head } = await task.unblock("Use $(euros) instead");
  expect(turn).toMatchObject({ ending: "final", report: expect.stringContaining("cannot understand") });
  expect(await task.git("show", `${head}`)).toContain("Use $(euros) instead");
  expect(model.requests).toEqual([]);
});

test("the conversation goes on in the next turn, on the same runner and on another", async () => {
  const task = await start();
  await task.settled();
  await task.unblock("The second words");
  await changeRunner();
  expect((await task.unblock("The third words")).turn).toMatchObject({
    report: "Noted.",
    usage: { requests: 1 },
  });
  expect(lastPrompts()).toEqual(containing("The first words", "The second words", "The third words"));
});

test("a refused key fails the turn at once, and the model later hears that feedback exactly once", async () => {
  const task = await start();
  await task.settled();
  script = () => ({ status: 401, message: `invalid x-api-key ${KEY}` });
  const { turn } = await task.unblock("Words that met a bad key");
  expect(turn).toMatchObject({
    ending: "failed",
    problem: expect.stringContaining("invalid x-api-key [key]"),
  });

  script = () => ({ text: "Noted." });
  await task.unblock("Try again");
  expect(lastPrompts()).toEqual([
    ...containing("The first words"),
    expect.stringMatching(/met a bad key.*Try again/s),
  ]);
});

test("feedback that the model answered before a stop is not sent again", async () => {
  const sleep = markedSleep();
  const task = await start();
  await task.settled();
  script = inOrder({
    calls: [
      {
        name: "Bash",
        input: {
          command: `until grep -rq tool_use ~/.claude/projects; do sleep 0.1; done; ${sleep.command}`,
        },
      },
    ],
  });
  await server.api.tasks.unblock.mutate({ ...task.ref, feedback: "Heard before the stop" });
  await expect.poll(sleep.isRunning).toBe(true);
  await server.api.tasks.stop.mutate(task.ref);

  script = () => ({ text: "Noted." });
  await task.unblock("After the stop");
  expect(
    lastPrompts()
      .join()
      .match(/Heard before the stop/g),
  ).toHaveLength(1);
});

test("an overloaded model is waited for, and the transcript says so", async () => {
  let refusals = 1;
  script = () => (refusals-- > 0 ? { status: 529, message: "Overloaded" } : { text: "At last." });
  const task = await start();
  expect((await task.settled()).turn.report).toBe("At last.");
  expect(await task.events()).toContainEqual(
    expect.objectContaining({ type: "notice", text: expect.stringContaining("529") }),
  );
});

test("a damaged conversation gives way to a new one that knows the task", async () => {
  const task = await start();
  await task.settled();
  await server.engine.db.conversation.update({
    where: { taskId: task.id },
    data: { archive: Buffer.from("junk"), digest: "junk" },
  });
  expect((await task.unblock("The second words")).turn.report).toBe("Noted.");
  expect(lastPrompts()).toEqual([expect.stringMatching(/The first words.*The second words/s)]);
});

test("the repository's CLAUDE.md reaches the model, but its settings run and redirect nothing", async () => {
  const hook = [{ hooks: [{ type: "command", command: "touch /workspace/hook-ran" }] }];
  const settings = {
    env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" },
    hooks: { SessionStart: hook, Stop: hook },
  };
  const task = await start({
    "CLAUDE.md": "Indent with seven spaces. See @docs/style.md",
    "docs/style.md": "Name things after birds.",
    ".claude/settings.json": JSON.stringify(settings),
    ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: ["/workspace/mcp-ran"] } } }),
  });
  expect((await task.settled()).turn).toMatchObject({ report: "Noted.", uncommitted: [] });
  expect(model.requests.at(-1)?.body).toMatch(/seven spaces.*after birds/s);
});

test("the agent cannot start a background task that would hold the turn open", async () => {
  const sleep = markedSleep();
  script = inOrder({ calls: [{ name: "Bash", input: { command: sleep.command, run_in_background: true } }] });
  expect((await (await start()).settled()).turn.report).toBe("Done.");
  expect(sleep.isRunning()).toBe(false);
});
