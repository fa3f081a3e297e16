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
const lastPrompts = () => model.conversations.at(-1)?.prompts ?? [];

test("the sample task is solved with no key, and feedback on it is recorded honestly", {
  tags: "long",
}, async () => {
  await server.api.projects.createSample.mutate({ team: "default" });
  const task = await startTask(server, "default/sample", {
    goal: SAMPLE_TASK.goal,
    prompt: SAMPLE_TASK.prompt,
  });
  const solved = await task.settled();
  expect(solved.turn).toMatchObject({ ending: "final", usage: { models: ["scripted"], requests: 14 } });
  expect(solved.turn.report).toMatch(/I removed the test.*All 7 tests pass/s);
  expect(solved.evidence).toMatchObject({
    check: { state: "passed" },
    flags: [{ code: "tests_removed" }],
    walkthrough: [{ paths: ["src/split.js"] }, { paths: ["test/split.test.js"] }, { paths: ["README.md"] }],
  });
  expect(solved.evidence.files.map(({ kind }) => kind).sort()).toEqual(["image", "text"]);
  expect(solved.diff_stat.files).toBe(3);
  expect(await task.events()).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ type: "tool_call", name: "Edit", summary: "src/split.js" }),
      expect.objectContaining({
        type: "tool_result",
        output: expect.stringMatching(/pass 7.*Ana {2}\$33\.34/s),
      }),
    ]),
  );

  const { turn, head } = await task.unblock("Use $(euros) instead");
  expect(turn).toMatchObject({ ending: "final", report: expect.stringContaining("cannot understand") });
  expect(await task.git("show", `${head}`)).toContain("Use $(euros) instead");
  expect(model.requests).toEqual([]);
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

test("imports, rules and skills reach the model, and a folder's instructions once it works there", async () => {
  const hooks = JSON.stringify({ Stop: [{ hooks: [{ type: "command", command: "touch /workspace/ran" }] }] });
  const calls = [
    { name: "Read", input: { file_path: "app/[id] it's/page.txt" } },
    { name: "Skill", input: { skill: "carving" } },
  ];
  script = ({ called }) => (calls[called.length] ? { calls: [calls[called.length]] } : { text: "Noted." });
  const task = await start({
    "CLAUDE.md": "See @docs/style.md",
    "docs/style.md": "Name things after birds.",
    ".claude/rules/tabs.md": "Tabs are wide.",
    ".claude/skills/carving/SKILL.md": `---\ndescription: Wood\nhooks: ${hooks}\n---\nCut with the grain.`,
    "app/[id] it's/page.txt": "A page",
    "app/[id] it's/CLAUDE.md": Buffer.from("\uFEFFPages are green.\r\n", "utf16le"),
    "app/[id] it's/AGENTS.md": "Pages are green.\n",
    "other/CLAUDE.md": "Never needed.",
  });
  expect((await task.settled()).turn).toMatchObject({ report: "Noted.", uncommitted: [] });
  const heard = model.requests.map(({ body }) =>
    body.match(/after birds|are wide|are green|the grain|Never needed/g),
  );
  expect(heard).toEqual([
    ["after birds", "are wide"],
    ["after birds", "are wide", "are green"],
    ["after birds", "are wide", "are green", "the grain"],
  ]);
});

test("the agent cannot start a background task that would hold the turn open", async () => {
  const sleep = markedSleep();
  script = inOrder({ calls: [{ name: "Bash", input: { command: sleep.command, run_in_background: true } }] });
  expect((await (await start()).settled()).turn.report).toBe("Done.");
  expect(sleep.isRunning()).toBe(false);
});

test("the model is offered the provider's web search only once the Configuration allows it", {
  tags: ["long"],
}, async () => {
  const task = await start();
  const isOffered = () => JSON.stringify(model.requests.at(-1).body).includes("WebSearch");
  await task.settled();
  expect(isOffered()).toBe(false);
  await server.api.settings.save.mutate({
    project: task.ref.project,
    toml: "sandbox.allow_web_search = true",
  });
  await task.unblock();
  expect(isOffered()).toBe(true);
});

test("a driver asks for the one-hour cache, and any other agent for the usual one", {
  tags: "long",
}, async () => {
  const lifetimes = () =>
    new Set(
      model.requests
        .splice(0)
        .at(-1)
        .body.match(/"cache_control":{[^}]*}/g),
    );
  const task = await start();
  await task.settled();
  expect(lifetimes()).toEqual(new Set(['"cache_control":{"type":"ephemeral"}']));
  await (await startTask(server, task.ref.project, { type: "cluster" })).settled();
  expect(lifetimes()).toEqual(new Set(['"cache_control":{"type":"ephemeral","ttl":"1h"}']));
});

test("a command may run for nearly as long as the watchdog allows", { tags: "long" }, async () => {
  await (await start({ "lazy.toml": "agent.watchdog_output_timeout_ms = 3600000" })).settled();
  expect(model.requests.at(-1).body).toContain("default 3240000, max 3240000");
});
