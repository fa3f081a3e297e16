// @module-tag long
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createProject } from "@lazy/testkit/projects";
import { markedSleep, startTask, startTestRunner, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

async function startParent(scripts: Record<string, string>, settings = "") {
  const runner = startTestRunner(server, { slots: 1 });
  onTestFinished(() => runner.stop());
  const { project } = await createProject(server, stepsAgent(scripts));
  await server.api.settings.save.mutate({ project, toml: settings });
  return { project, runner, parent: await startTask(server, project, { code: "parent" }) };
}

const write = (file: string, text: string) =>
  `echo ${text} > ${file}; git add ${file}; git commit -qm ${text}`;
const START_CHILD = `${toolCall("lazy_create", { goal: "A part", code: "child" })} > /dev/null
  ${toolCall("lazy_start", { task_id: "child" })} > /dev/null`;
const WAIT = toolCall("lazy_wait", { task_ids: ["child"] });
const ACCEPT = toolCall("lazy_accept", { task_id: "child" });

test("a parent that waits holds no slot and is spared by the watchdog; a child that falls silent is not", async () => {
  const sleep = markedSleep();
  // The wait outlasts the parent's limit, because the child is silent for as long before it is stopped.
  const { project, parent } = await startParent(
    {
      "parent.work": `(while sleep 0.2; do echo busy; done) & ${START_CHILD}; kill $!; ${WAIT}`,
      "child.work": `${write("part", "early")}; ${sleep.command}`,
    },
    "[agent]\nwatchdog_output_timeout_ms = 5000",
  );
  const { turn } = await parent.settled();
  expect(turn).toMatchObject({
    ending: "undeclared",
    report: expect.stringContaining('"status":"interrupted"'),
  });
  expect(await server.api.tasks.show.query({ project, task: "child" })).toMatchObject({
    turns: [
      { ending: "crashed", problem: expect.stringMatching(/no step for 5 s.*watchdog_output_timeout_ms/) },
    ],
    commits: [{}],
  });
  expect(sleep.isRunning()).toBe(false);
});

test("a child starts from its parent's newest commit, and its accept reaches the parent's worktree within the call", async () => {
  const { parent } = await startParent({
    "parent.work": `${write("first", "before")}; ${START_CHILD}; ${write("second", "meanwhile")}; ${WAIT} > /dev/null
      echo staged > staged; git add staged; echo edited >> README.md; echo new > untracked
      ${ACCEPT} > /dev/null; cat part; git status --short; git add .; git commit -qm Rest`,
    "child.work": `cp first part; git add part; git commit -qm Part`,
  });
  const { turn, head, children } = await parent.settled();
  expect(turn.report).toBe("before\n M README.md\nA  staged\n?? untracked");
  expect(children).toMatchObject([{ status: "complete" }]);
  expect(await parent.git("ls-tree", "--name-only", `${head}`)).toBe(
    "README.md\nfirst\nlazy.toml\npart\nsecond\nstaged\nuntracked",
  );
});

test("an agent that ends while a child's files arrive is left with all of them, and none counts as loose", async () => {
  const { parent } = await startParent({
    "parent.work": `${START_CHILD}; ${WAIT} > /dev/null; (${ACCEPT}) > /dev/null 2>&1 &
      until [ -e parts ]; do :; done; exit 1`,
    "child.work": "mkdir parts; cd parts; seq 3000 | split -l 1 -a 3; git add .; git commit -qm Parts",
  });
  const { turn, head } = await parent.settled();
  expect(turn).toMatchObject({ ending: "crashed", uncommitted: [] });
  expect((await parent.git("ls-tree", "--name-only", `${head}:parts`)).split("\n")).toHaveLength(3000);
});

test("an accept that conflicts with loose files changes none of them, and the tool's result says what to merge", async () => {
  const { parent } = await startParent({
    "parent.work": `${START_CHILD}; ${WAIT} > /dev/null; echo mine > shared; ${ACCEPT} > /tmp/result; cat shared
      git add shared; git commit -qm Mine
      $(grep -o 'git merge [0-9a-f]*' /tmp/result | head -1) > /dev/null || cat shared | grep -c '^<<<'
      ${write("shared", "both")}`,
    "child.work": write("shared", "theirs"),
  });
  const { turn, head } = await parent.settled();
  expect(turn).toMatchObject({ ending: "undeclared", report: "mine\n1" });
  expect(await parent.git("show", `${head}:shared`)).toBe("both");
  expect(await parent.git("log", "--format=%s", `${head}`)).toMatch(/A part/);
});

test.each([
  ["is in its worktree by the next step", "own", "loose_files"],
  ["and that conflicts with its commit is merged by the agent in a step of its own", "shared", "catch_up"],
])("a child that a person accepts under a running agent %s", async (_, file, step) => {
  const { project, runner, parent } = await startParent({
    "parent.work": `${START_CHILD}; ${WAIT} > /dev/null; echo waited; until [ -e .git/go ]; do sleep 0.05; done
      ${write(file, "mine")}; touch loose`,
    "parent.catch_up": `$(grep -o 'git merge [0-9a-f]*') > /dev/null || ${write("shared", "theirs")}; rm loose; echo catch_up`,
    "parent.loose_files": "rm loose; test -e shared; echo loose_files",
    "child.work": write("shared", "theirs"),
  });
  await expect.poll(parent.printed).toContain("waited");
  const child = { project, task: "child" };
  const { id } = await server.api.tasks.accept.mutate(child);
  await server.api.tasks.awaitAccept.query({ ...child, accept_id: id, timeout_ms: 20_000 });
  writeFileSync(join(parent.worktree(runner.dir), ".git/go"), "");

  const { turn, head } = await parent.settled();
  expect(turn).toMatchObject({ ending: "undeclared", uncommitted: [] });
  expect(await parent.printed()).toBe(`waited\n${step}\n`);
  expect((await parent.git("log", "--format=%s", `${head}`)).split("\n")).toEqual(
    expect.arrayContaining(["mine", expect.stringContaining("A part")]),
  );
});
