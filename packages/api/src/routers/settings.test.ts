import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { startByHand } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_CEILINGS: "sandbox.memory_mb=2048" } });
afterAll(() => server.close());
const { settings, projects } = server.api;
const admin = await server.addMember("default", "admin");

test("an admin's Configuration wins over lazy.toml and reaches the runner, under the operator's ceiling", async () => {
  const file = `${commandAgent("true")}[automation]\nsetup = "make"\npre_turn = "date"\n[sandbox]\nallow_hosts = ["evil.test"]`;
  const { project } = await createProject(server, { "lazy.toml": file });
  const toml =
    '\uFEFF[agent]\r\nwatchdog_output_timeout_ms = 5000\r\n[automation]\r\nsetup = "npm ci"\r\n[sandbox]\r\nmemory_mb = 9000\r\n';
  expect((await admin.api.settings.save.mutate({ project, toml })).notices).toEqual([
    expect.stringContaining("sandbox.allow_hosts: ignored"),
  ]);
  const { run } = await startByHand(server, project);
  expect(run).toMatchObject({
    watchdog_ms: 5000,
    automation: {
      setup: { command: "npm ci", timeout_s: 1200 },
      pre_turn: { command: "date" },
      post_turn: null,
    },
    sandbox: { memory_mb: 2048 },
  });
  expect(run.sandbox.allow_hosts.map(({ pattern }) => pattern)).not.toContain("evil.test");
  await run.finish();
});

test("each save is kept with its author, and neither a faulty nor an outdated one replaces it", async () => {
  const { project } = await createProject(server);
  await settings.save.mutate({ project, toml: "# One", revision: 0 });
  await admin.api.settings.save.mutate({ project, toml: "# Two", revision: 1 });
  expect(
    (await refusalOf(settings.save.mutate({ project, toml: "# Three", revision: 1 }))).message,
  ).toContain("Someone else");
  const toml = '\n[limits]\nmax_turns_without_human = "ten"';
  expect((await refusalOf(settings.save.mutate({ project, toml }))).message).toContain(
    "line 3: limits.max_turns_without_human",
  );
  expect(await settings.check.query({ project, toml })).toMatchObject({
    faults: { length: 1 },
    settings: null,
  });
  const member = await server.addMember("default", "member");
  expect(await refusalOf(member.api.settings.save.mutate({ project, toml: "" }))).toMatchObject({
    code: "forbidden",
  });
  expect(await settings.history.query({ project })).toMatchObject([
    { revision: 2, toml: "# Two", author: "admin 1" },
    { toml: "# One" },
  ]);
});

test("a private address counts only if the operator put it there", async () => {
  const { project } = await createProject(server);
  const hosts = (...patterns) => `sandbox.allow_hosts = ${JSON.stringify(patterns)}`;
  await admin.api.settings.save.mutate({ project, toml: hosts("a.test") });
  await settings.save.mutate({ project, toml: hosts("a.test", "b.test") });
  await admin.api.settings.save.mutate({ project, toml: hosts("a.test", "b.test", "c.test") });
  const { run } = await startByHand(server, project);
  expect(run.sandbox.allow_hosts.filter((host) => host.set_by_operator)).toMatchObject([
    { pattern: "b.test" },
  ]);
  await run.finish();
  const toml = `agents.codex.endpoint = "${server.url}"`;
  expect((await refusalOf(admin.api.settings.save.mutate({ project, toml }))).message).toContain(
    "private address",
  );
});

test("the doctor prices the LAZY.md files that a task would get, and names what is wrong", async () => {
  const { project, origin } = await createProject(server, {
    "lazy.toml": "[agent]\nefort = 1",
    ".gitignore": "ignored/\n",
    "CLAUDE.md": Buffer.from("\uFEFFTwelve chars\r\n", "utf16le"),
    "ignored/LAZY.md": "No",
    ".hidden/LAZY.md": "No",
    "api/LAZY.md": "Four",
    "api/big/LAZY.md": "x".repeat(40_000),
  });
  await symlink("CLAUDE.md", join(origin, "LAZY.md"));
  await git(origin, "add", "LAZY.md");
  await git(origin, "commit", "-m", "Link");
  const { ok, checks, lazy_md, system_prompt } = await projects.doctor.query({ project });
  expect(lazy_md).toMatchObject({
    files: [
      { path: "LAZY.md", characters: 12 },
      { path: "api/LAZY.md", characters: 4 },
    ],
    left_out: ["api/big/LAZY.md"],
  });
  expect(system_prompt.characters).toBeGreaterThan(lazy_md.characters);
  expect(ok).toBe(false);
  expect(Object.fromEntries(checks.map(({ name, status }) => [name, status]))).toEqual({
    Workers: "failed",
    Repository: "ok",
    Settings: "warning",
    Tools: "ok",
    Agent: "failed",
    "LAZY.md": "warning",
  });
  expect((await projects.doctor.query(await createProject(server))).lazy_md.characters).toBe(0);
});
