// @module-tag long
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { afterAll, afterEach, expect, test } from "vitest";

const hub = await startGithubBench();
const { server, github, pass, poll, settle, submitted, turn } = hub;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const LOG = Array.from(
  { length: 300 },
  (_, at) => `2026-01-01T00:00:00.1Z \x1b[31mline ${at + 1}\x1b[0m\x1b[K`,
).join("\r\n");

test("once all checks have finished, their failures make one turn with annotations and log tails, and a tool pages the rest", async () => {
  const { repo, name, show } = await submitted();
  const head = await repo.tip("lazy/work");
  repo.check(head, "lint", null);
  repo.check(head, "test", "failure", {
    log: LOG,
    annotations: [{ path: "work.txt", start_line: 3, message: "Expected two" }],
  });
  repo.status(head, { context: "old/ci", state: "error", description: "Ran out of disk" });
  await poll();
  expect(await show()).toMatchObject({ status: "submitted", turns: [{}] });

  repo.check(head, "lint", "success");
  await settle();
  const prompt = await turn(async ({ token }) => {
    const { text } = await mcpClient(server.url, token).call("lazy_check_log", {
      task_id: name.task,
      check: "test",
    });
    expect(text).toMatch(/^line 1\nline 2\n/);
  });
  expect(prompt).toMatch(
    /outside text.*Check: test\n\nwork\.txt:3: Expected two\n\nline 101\n.*line 300\n```.*Ran out of disk/s,
  );
  expect(prompt).not.toContain("Check: lint");
  await pass(3600);
  const task = await show();
  expect(task.turns.map(({ cause }) => cause)).toEqual(["start", "ci"]);
  expect(task.pull_request.checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
    "test failed",
    "lint passed",
    "old/ci failed",
  ]);
});

test("a log that cannot be reached does not keep its failure from the agent, for whom it waits with auto_react_ci off", async () => {
  const { repo, project, name, show } = await submitted();
  await server.api.settings.save.mutate({ project, toml: "[daemon]\nauto_react_ci = false\n" });
  github.interfere = (_, path) => path.startsWith("/logs/") && new Response(null, { status: 502 });
  repo.check(await repo.tip("lazy/work"), "test", "failure");
  for (let tries = 0; tries < 4; tries++) await pass(10);
  expect((await show()).turns).toHaveLength(1);
  await server.api.tasks.unblock.mutate({ ...name, feedback: "" });
  expect(await turn()).toMatch(/Check: test\n\nIts log could not be read/);
});

test("a check that never ends holds a failure back for ten minutes", async () => {
  const { repo, show } = await submitted();
  const head = await repo.tip("lazy/work");
  repo.check(head, "slow", null);
  repo.check(head, "test", "timed_out");
  await pass(530);
  expect((await show()).status).toBe("submitted");
  await pass(75);
  expect(await turn()).toContain("Check: test");
});

test("an old head, a cancelled run, a check that fails on the target too and Lazy's own status start nothing", async () => {
  const { repo, name, show } = await submitted();
  const old = await repo.tip("lazy/work");
  await server.api.tasks.resume.mutate(name);
  await turn(committing({ "lazy.toml": "# Protected, so that the status is red.\n" }));
  const head = await repo.tip("lazy/work");
  repo.check(old, "test", "failure");
  repo.check(head, "test", "cancelled");
  repo.check(await repo.tip("main"), "flaky", "failure");
  repo.check(head, "flaky", "failure");
  await pass(700);
  await poll();
  expect(repo.statuses[0]).toMatchObject({ sha: head, context: "lazy/accept", state: "failure" });
  expect(await show()).toMatchObject({ status: "conflict", turns: [{}, {}], retry_at: null });
});

test("a check that always fails stops at the budget, and the pull request and the task say so", async () => {
  const { repo, show } = await submitted();
  for (let round = 0; round < 5; round++) {
    repo.check(await repo.tip("lazy/work"), "test", "failure");
    await pass(301);
    if ((await show()).status === "working") await turn(committing({ "work.txt": `try ${round}\n` }));
  }
  const task = await show();
  expect(task.turns.map(({ cause }) => cause)).toEqual(["start", "ci", "ci", "ci"]);
  expect(task).toMatchObject({ status: "submitted", spent_budget: { key: "daemon.auto_react_max_retries" } });
  expect(repo.comments.map(({ body }) => body)).toEqual([expect.stringContaining(task.spent_budget.message)]);
});

test("a failure that passes when it is run again is withdrawn while its turn waits", async () => {
  const { repo, show } = await submitted();
  repo.check(await repo.tip("lazy/work"), "test", "failure");
  await settle();
  await turn(committing({ "work.txt": "two\n" }));
  const head = await repo.tip("lazy/work");
  repo.check(head, "test", "failure");
  await settle();
  expect((await show()).retry_at).not.toBeNull();
  repo.check(head, "test", "success");
  await pass(120);
  expect(await show()).toMatchObject({ status: "submitted", turns: [{}, {}], retry_at: null });
});
