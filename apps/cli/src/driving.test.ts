// @module-tag long
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findPrograms } from "@lazy/runner/find-programs";
import { finishedTask, takeTurn } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { inOrder, startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { tasks } = server.api;
const { project, origin } = await createProject(server);
const env = { LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project, HOME: server.scratch };
const lazy = lazyCommand(env);
const json = async (args) => JSON.parse((await lazy([...args, "--json"])).stdout);

test("loop starts each task of the backlog, and offers diff, feedback, accept, reject, skip and quit", async () => {
  for (const code of ["taken", "refused", "skipped", "left", "unstarted"])
    await tasks.create.mutate({ project, goal: code, code });
  expect(await lazy(["loop"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs a terminal"),
  });
  const input = ["d", "f", "Make it louder", "a", "r", "Not wanted", "a", "s", "q", ""].join("\n");
  const looping = lazy(["loop"], { terminal: true, input, env: { PATH: process.env.PATH, NO_COLOR: "1" } });
  for (const [task, text] of [
    ["taken", "quiet"],
    ["taken", "LOUD"],
    ["refused", "no"],
    ["skipped"],
    ["left"],
  ]) {
    await expect.poll(async () => (await tasks.show.query({ project, task })).status).toBe("working");
    const { run } = await takeTurn(server);
    if (text) await run.commit({ [`${task}.txt`]: `${text}\n` });
    await run.finish();
  }
  const { stdout } = await looping;
  expect(stdout).toMatch(/\+quiet.*Accepted: .*skipped cannot be accepted\. It has no commits/s);
  expect(stdout).toMatch(
    /taken +complete.*refused +abandoned.*skipped +blocked.*left +blocked.*unstarted +backlog/s,
  );
  expect(await git(origin, "show", "main:taken.txt")).toBe("LOUD");
});

test("loop rejects nothing when the terminal closes at its question", async () => {
  const name = await finishedTask(server, project, {});
  const { stdout } = await lazy(["loop", name.task], {
    terminal: true,
    input: "r\n\x04",
    env: { PATH: process.env.PATH, NO_COLOR: "1" },
  });
  expect(stdout).toContain("Why?");
  expect((await tasks.show.query(name)).status).toBe("blocked");
});

test("a task is moved into a cluster, synced, accepted with an approval, and reverted", async () => {
  await lazy([
    "create",
    "--goal",
    "Pile",
    "--type",
    "cluster",
    "--review",
    "low_high",
    "--review-gate",
    "always",
  ]);
  const { task } = await finishedTask(server, project, { "lazy.toml": "# Changed\n" });
  await commitFiles(origin, { "newer.txt": "n" });
  expect(await json(["sync", task])).toMatchObject({ status: "conflict", merged: ["main"] });
  expect(await json(["accept", task])).toMatchObject({ error: { reasons: [{ code: "protected_files" }] } });
  expect((await lazy(["accept", task])).stderr).toContain("--approve-file PATH");
  expect(await json(["reparent", "pile", "--parent", "pile"])).toMatchObject({
    error: { message: expect.stringContaining("cycle") },
  });
  expect(await json(["reparent", task, "--parent", "pile"])).toMatchObject({
    review: { gate: { value: "always", from: "pile" } },
  });
  expect(await json(["accept", task, "--approve-file", "lazy.toml"])).toMatchObject({ target: "lazy/pile" });
  expect((await lazy(["show", "pile"])).stdout).toMatch(
    /Progress +1 of 1 accepted.*mode self \(its own\).*lazy\.toml \(modified, approved\)/s,
  );
  expect(await json(["revert", task])).toMatchObject({ status: "blocked" });
  expect((await json(["show", "pile"])).cluster_progress).toEqual({
    accepted: 0,
    total: 1,
    closed: 0,
    running: [],
    deferred: [],
    reverted: [expect.objectContaining({ code: task })],
    left_unfinished: [],
  });
});

test("mcp answers each line, and says what is wrong with one that it cannot", async () => {
  const call = JSON.stringify({
    jsonrpc: "2.0",
    id: 7,
    method: "tools/call",
    params: { name: "lazy_agents" },
  });
  const answers = async (input, more = {}) =>
    (await lazy(["mcp"], { input, env: more })).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  expect(await answers(`nonsense\n${call}\n`)).toMatchObject([
    { error: { code: -32700 } },
    { id: 7, result: { structuredContent: { default_agent: "script" } } },
  ]);
  expect(await answers(call, { LAZY_TOKEN: "wrong" })).toMatchObject([
    { id: 7, error: { message: expect.stringContaining("LAZY_TOKEN") } },
  ]);
});

test.each([
  ["claude", ["-p", "Make a task", "--allowedTools", "mcp__lazy"]],
  [
    "codex",
    [
      "exec",
      "--skip-git-repo-check",
      "--dangerously-bypass-approvals-and-sandbox",
      "-c",
      'mcp_servers.lazy.omit_tools_from=["deferred","code_mode"]',
      "Make a task",
    ],
  ],
])("builder opens the real %s with its brief and Lazy's tools", async (agent, args) => {
  const key = "sk-test-builder-0123456789";
  const create = { name: "mcp__lazy__lazy_create", input: { goal: `By ${agent}` } };
  const model = await startModelServer({ key, script: inOrder({ calls: [create] }) });
  const home = join(server.scratch, agent);
  mkdirSync(join(home, ".codex"), { recursive: true });
  const programs = findPrograms(import.meta.url);
  symlinkSync(agent === "claude" ? programs.claude : join(programs.codex, "bin/codex"), join(home, agent));
  const provider = `[model_providers.scripted]\nname = "Scripted"\nbase_url = "${model.url}/v1"\nenv_key = "OPENAI_API_KEY"`;
  const quiet = "check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false";
  writeFileSync(join(home, ".codex/config.toml"), `model_provider = "scripted"\n${quiet}\n${provider}`);
  const clean = {
    HOME: home,
    PATH: home,
    OPENAI_API_KEY: key,
    ANTHROPIC_API_KEY: key,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ENABLE_TOOL_SEARCH: "false",
  };
  const result = await lazy(["builder", "--", ...args], { env: clean, cwd: home }).finally(model.close);
  expect(result).toMatchObject({ code: 0 });
  expect(model.conversations.at(-1).system).toContain(`builder for the Lazy project ${project}`);
  expect(await tasks.history.query({ project, task: `by-${agent}` })).toMatchObject([
    { kind: "created", actor: "builder" },
  ]);
});
