// @module-tag long
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { objectPath } from "@lazy/core/runner/lfs-batch";
import { runJob } from "@lazy/engine/jobs/run-job";
import { refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { finishedTask, takeTurn } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createLfsRepository, objectOf, pointerTo } from "@lazy/testkit/lfs";
import { startLfsServer } from "@lazy/testkit/lfs-server";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git, writeFiles } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
const clock = takeClock(server);
afterAll(() => server.close());
const { api, engine } = server;

async function parkedTask() {
  const { project, origin } = await createProject(server);
  const name = await finishedTask(server, project, { "agent.txt": "agent\n" }, { code: "work" });
  const env = {
    PATH: process.env.PATH,
    HOME: server.scratch,
    LAZY_URL: server.url,
    LAZY_TOKEN: server.token,
  };
  const lazy = lazyCommand({ ...env, LAZY_PROJECT: project });
  const pair = (args = [], options = {}) => lazy(["pair", ...args], { cwd: origin, ...options });
  return {
    name,
    origin,
    pair,
    folder: join(origin, ".lazy/worktrees/work"),
    show: () => api.tasks.show.query(name),
  };
}

test("a person's commits go back to the branch and the agent is told, while their own checkout stays as it was", async () => {
  const { name, origin, pair, folder, show } = await parkedTask();
  await writeFiles(origin, { "README.md": "Half an edit" });
  const checkout = () =>
    Promise.all(
      [["status", "--porcelain", "--branch"], ["for-each-ref"], ["config", "--local", "--list"]].map((args) =>
        git(origin, ...args),
      ),
    );
  const before = await checkout();
  expect(await pair(["work"])).toMatchObject({ code: 0, stdout: expect.stringContaining(folder) });
  expect(readFileSync(join(folder, "agent.txt"), "utf8")).toBe("agent\n");
  expect(readFileSync(join(folder, ".git/config"), "utf8")).not.toContain(server.token);
  expect(await show()).toMatchObject({ status: "pairing", actions: ["comment", "edit"] });

  const teammate = await server.addMember("default", "member");
  expect(await refusalOf(teammate.api.tasks.unblock.mutate({ ...name, feedback: "Go" }))).toMatchObject({
    code: "busy",
    draft_id: expect.any(String),
  });
  expect((await refusalOf(teammate.api.tasks.pair.mutate(name))).code).toBe("busy");

  await commitFiles(folder, { "person.txt": "person\n" }, "By hand");
  await writeFiles(folder, { "forgotten.txt": "x" });
  const refused = await pair(["--finish", "-m", "Mind the name."], { cwd: folder });
  expect(refused).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/forgotten.txt.*Your note is kept in/s),
  });
  const head = await commitFiles(folder, { "forgotten.txt": "x" }, "And this");
  expect((await pair(["--finish", "-m", "Mind the name."], { cwd: folder })).code).toBe(0);
  expect(await show()).toMatchObject({ status: "blocked", head, pairing: null, diff_stat: { files: 3 } });
  expect(await checkout()).toEqual(before);

  await api.tasks.unblock.mutate({ ...name, feedback: "" });
  const { run, step } = await takeTurn(server);
  expect(step.prompt).toMatch(/by hand.*By hand.*And this.*Mind the name/s);
  await run.git("reset", "--hard", "HEAD~2");
  await run.commit({ "again.txt": "again\n" });
  while (await run.finish());
  expect((await show()).commits.map(({ sha }) => sha)).toContain(head);
});

test("a hold that lapses frees the task, and the commits still go back beside the agent's later ones", async () => {
  const { name, pair, folder, show } = await parkedTask();
  await pair(["work"]);
  await commitFiles(folder, { "person.txt": "person\n" }, "By hand");
  const lapse = async (hours) => {
    await clock.pass(hours * 3600);
    const { id, tries } = await engine.db.outbox.findFirstOrThrow({ where: { job: "pairing.lapse" } });
    await runJob(engine, { name: "pairing.lapse", outboxId: id, tries });
    return (await show()).status;
  };
  expect([await lapse(7), await lapse(2)]).toEqual(["pairing", "blocked"]);
  await api.tasks.resume.mutate(name);
  const { run } = await takeTurn(server);
  await run.commit({ "later.txt": "later\n" }, "Meanwhile");
  await run.write({ "person.txt": "half done\n" });
  expect((await pair(["work", "--finish"])).stderr).toContain("busy with a turn");
  while (await run.finish());

  expect((await pair(["work", "--finish"])).code).toBe(0);
  const { files } = await api.tasks.changes.query(name);
  expect(files.map(({ path }) => path)).toEqual(["agent.txt", "later.txt", "person.txt"]);
  expect((await show()).comments[0].content).toContain("conflict with mine in person.txt");
});

test("on a terminal it opens a shell there, and leaving that finishes", async () => {
  const { pair, show } = await parkedTask();
  const SHELL = join(server.scratch, "shell");
  // The program that makes the terminal uses SHELL too, with arguments.
  writeFileSync(
    SHELL,
    '#!/bin/sh\n[ $# = 0 ] || exec sh "$@"\necho more >> agent.txt; git commit -qam "In the shell"',
    { mode: 0o755 },
  );
  expect((await pair(["work"], { terminal: true, env: { SHELL } })).code).toBe(0);
  expect(await show()).toMatchObject({ status: "blocked", commits: [{}, { message: "In the shell" }] });
});

test("only whoever holds the branch can hand commits back, and any member can end the pairing", async () => {
  const { name, pair, folder, show } = await parkedTask();
  await pair(["work"]);
  const { id, head: from } = await show();
  const head = await commitFiles(folder, { "person.txt": "person\n" });
  const teammate = await server.addMember("default", "member");
  const push = (token, ref) => {
    const headers = [`Authorization: Bearer ${token}`, `Lazy-Pairing: ${id}`].flatMap((one) => [
      "-c",
      `http.extraHeader=${one}`,
    ]);
    return git(folder, ...headers, "push", `${server.url}/git/${name.project}.git`, `HEAD:${ref}`);
  };
  await expect(push(teammate.token, `refs/lazy/tasks/${id}/paired`)).rejects.toThrow("no longer hold");
  await expect(push(server.token, "refs/heads/main")).rejects.toThrow("lazy pair --finish");
  expect((await refusalOf(api.tasks.finishPairing.mutate({ ...name, from, head }))).message).toContain(
    "Push it first",
  );
  expect(await teammate.api.tasks.endPairing.mutate(name)).toMatchObject({
    status: "blocked",
    head: from,
    comments: [],
  });
});

test("a pairing has real LFS files and hands new ones back, and a task's .lfsconfig gets no token", async () => {
  const files = { "lazy.toml": commandAgent("true"), "art.bin": "art\n", "lost.bin": pointerTo("lost\n") };
  const origin = await createLfsRepository(server.scratch, files);
  const project = newProjectName();
  await api.projects.create.mutate({ project, origin });
  const elsewhere = await startLfsServer();
  const lfsconfig = `[lfs]\nurl = ${elsewhere.url}\npushurl = ${elsewhere.url}\n`;
  await finishedTask(server, project, { ".lfsconfig": lfsconfig }, { code: "work" });
  const env = { PATH: process.env.PATH, HOME: mkdtempSync(join(server.scratch, "home-")) };
  execFileSync("git", ["lfs", "install", "--skip-repo"], { env, cwd: env.HOME });
  const lazy = lazyCommand({ ...env, LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project });

  expect(await lazy(["pair", "work"], { cwd: origin })).toMatchObject({ code: 0 });
  const folder = join(origin, ".lazy/worktrees/work");
  const read = (name) => readFileSync(join(folder, name), "utf8");
  expect([read("art.bin"), read("lost.bin")]).toEqual(["art\n", pointerTo("lost\n")]);
  await writeFiles(folder, { "mine.bin": "mine\n" });
  execFileSync("sh", ["-ec", "git add -A; git commit -qm Mine"], { env, cwd: folder });
  expect(await lazy(["pair", "--finish"], { cwd: folder })).toMatchObject({ code: 0 });

  const url = `${server.url}/git/${project}.git/info/lfs/${objectPath(objectOf("mine\n"))}`;
  const stored = await fetch(url, { headers: { authorization: `Bearer ${server.token}` } });
  expect([await stored.text(), elsewhere.requests]).toEqual(["mine\n", []]);
});
