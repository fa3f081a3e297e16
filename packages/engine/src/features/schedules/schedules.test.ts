// @module-tag long

import { rename } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { LIMITS } from "@lazy/core/limits";
import { refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { takeTurn } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { upload } from "@lazy/testkit/uploads";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { sweepUploads } from "../attachments/sweep-uploads";
import { fireSchedule } from "./fire-schedule";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { schedules, tasks, everywhere, settings, teams } = server.api;
const { db } = server.engine;
const clock = takeClock(server);
// Just after midnight, so that a test's runs fall on one day's budget.
await clock.pass(86_400 - ((clock.now() / 1000) % 86_400));

async function everyMinute(fields = {}, api = server.api) {
  const { project, origin } = await createProject(server);
  const which = { project, name: "tidy" };
  await api.schedules.save.mutate({ ...which, cron: "* * * * *", goal: "Tidy up", ...fields });
  const { id } = await db.schedule.findFirstOrThrow({ where: { project: { slug: project.split("/")[1] } } });
  onTestFinished(async () => {
    for (const { code } of await tasks.list.query({ project }))
      await tasks.close.mutate({ project, task: code });
  });
  const show = async () => (await schedules.list.query({ project }))[0];
  const tick = async () => {
    await clock.pass(60);
    await fireSchedule(server.engine, id);
    return show();
  };
  return { ...which, which, origin, show, tick };
}

async function doTurn(work = async () => {}) {
  const { run, step } = await takeTurn(server);
  await work(run);
  while (await run.finish("Nothing was out of date."));
  return { step, code: run.task.code };
}

test("a run is its owner's start of a new task, with all that the schedule was given", async () => {
  const member = await server.addMember("default", "member");
  const given = {
    prompt: "Details.",
    type: "cluster",
    tags: ["night"],
    effort: "low",
    review: "off",
    plan: true,
  };
  const { project, tick } = await everyMinute(given, member.api);
  const [{ task }] = (await tick()).runs;
  expect(await tasks.show.query({ project, task: task.code })).toMatchObject({
    code: expect.stringMatching(/^tidy-\d{4}-\d\d-\d\d$/),
    ...{ schedule: "tidy", owner: member.email, prompt: "Details.", type: "cluster", tags: ["night"] },
    review: { mode: { value: "off", source: "task" } },
    turns: [{ kind: "plan", cause: "start", actor: "human", owner: member.email, effort: "low" }],
  });
  await doTurn();
  expect(await tasks.show.query({ project, task: task.code })).toMatchObject({ plan_ready: true });
});

test("a schedule keeps its files past the sweep and a teammate's edit, and gives them to each task", async () => {
  const { project, which, tick } = await everyMinute();
  const { id } = await upload(server, project, "rules.txt", "Be brief.");
  const order = { ...which, cron: "* * * * *", goal: "Tidy", attachments: [id], replace: true };
  await schedules.save.mutate(order);
  await (await server.addMember("default", "member")).api.schedules.save.mutate(order);
  await clock.pass(86_400 * (LIMITS.unsentUploadDays + 1));
  await sweepUploads(server.engine, (await db.upload.findUniqueOrThrow({ where: { id } })).projectId);
  for (const _ of [1, 2]) {
    await tick();
    expect((await doTurn()).step.prompt).toContain("rules.txt");
  }
  const headers = { authorization: `Bearer ${server.token}` };
  const archive = await fetch(`${server.url}/api/export?project=${project}`, { headers });
  expect(gunzipSync(await archive.arrayBuffer()).toString()).toContain("schedules/tidy.json");
});

test("runs are skipped while the last one is unfinished, and never start a turn on it", async () => {
  const { project, which, tick } = await everyMinute();
  await tick();
  const { code } = await doTurn((run) => run.commit({ "tidy.txt": "done\n" }));
  await tick();
  expect((await tick()).runs).toMatchObject([
    { outcome: "skipped", times: 2, reason: expect.stringContaining(code) },
    { outcome: "started", task: { code, status: "blocked" } },
  ]);
  expect(await refusalOf(schedules.run.mutate(which))).toMatchObject({ code: "busy" });
  expect((await tasks.show.query({ project, task: code })).turns).toHaveLength(1);

  await tasks.close.mutate({ project, task: code });
  expect((await tick()).runs[0]).toMatchObject({ outcome: "started", task: { code: `${code}-2` } });
});

test("a run that changed nothing and raised nothing closes itself, and reaches no inbox", async () => {
  const { project, tick, show } = await everyMinute();
  await tick();
  const { step, code } = await doTurn((run) => run.tools.call("lazy_final"));
  expect(step.prompt).toContain("A schedule started this task");
  expect((await show()).runs).toMatchObject([{ quiet: true, task: { status: "abandoned" } }]);
  expect((await tasks.show.query({ project, task: code })).turns[0].report).toBe("Nothing was out of date.");
  expect(await everywhere.inbox.query()).toEqual([]);
});

test.for([
  ["raised an item", (run) => run.tools.call("lazy_raise", { title: "Odd", blocking: false })],
  ["left a file uncommitted", (run) => run.write({ "loose.txt": "half\n" })],
  ["left a subtask", (run) => run.tools.call("lazy_create", { goal: "Later" })],
  [
    "got a person's note",
    (run, project) => tasks.comment.mutate({ project, task: run.task.code, message: "Why?" }),
  ],
])("a run that %s stays for a person", async ([, work]) => {
  const { project, tick, show } = await everyMinute();
  await tick();
  await doTurn((run) => work(run, project));
  expect((await show()).runs).toMatchObject([{ quiet: false, task: { status: "blocked" } }]);
});

test("runs draw on the daily automatic budget, which refuses no person", async () => {
  const { project, which, tick } = await everyMinute();
  await settings.save.mutate({ project, toml: "daemon.auto_react_daily_budget = 1" });
  await tick();
  await doTurn();
  expect((await tick()).runs[0]).toMatchObject({
    outcome: "skipped",
    reason: expect.stringContaining("auto_react_daily_budget"),
  });
  expect(await everywhere.troubledSchedules.query()).toMatchObject([{ project }]);
  const builder = mcpClient(server.url, server.token);
  expect((await builder.call("lazy_schedule_run", which)).error.code).toBe("budget_spent");
  const send = { ...which, idempotency_key: "once" };
  expect((await schedules.run.mutate(send)).code).toBe((await schedules.run.mutate(send)).code);
  await doTurn();
  await clock.pass(86_400);
  expect((await tick()).runs.map(({ outcome }) => outcome)).toEqual([
    "started",
    "started",
    "skipped",
    "started",
  ]);
});

test.for([
  ["leaves", (email) => teams.removeMember.mutate({ team: "default", email })],
  ["becomes a viewer", (email) => teams.setRole.mutate({ team: "default", email, role: "viewer" })],
])("a schedule pauses when its owner %s, and is then whoever's who resumes it", async ([, leave]) => {
  const member = await server.addMember("default", "member");
  const { project, which, tick } = await everyMinute({}, member.api);
  await leave(member.email);
  expect(await tick()).toMatchObject({ paused: true, runs: [], next_runs: [] });
  expect(await everywhere.troubledSchedules.query()).toMatchObject([
    { project, problem: expect.stringContaining("can no longer start tasks") },
  ]);
  await schedules.resume.mutate(which);
  expect((await tick()).runs).toMatchObject([{ task: { owner: server.email } }]);
});

test("a run waits for an origin that is down, and one whose branch is gone says so", async () => {
  const { which, origin, tick } = await everyMinute();
  await rename(origin, `${origin}.away`);
  expect(await tick()).toMatchObject({ runs: [], problem: expect.stringContaining("keeps trying") });
  await rename(`${origin}.away`, origin);
  expect(await tick()).toMatchObject({ runs: [{ outcome: "started" }], problem: null });
  await doTurn();

  await git(origin, "branch", "release");
  await schedules.save.mutate({
    ...which,
    cron: "* * * * *",
    goal: "Tidy",
    parent: "release",
    replace: true,
  });
  await git(origin, "branch", "-D", "release");
  expect((await tick()).problem).toContain("no longer has the branch release");
});

test("a schedule under a task, a taken name and a stale edit are refused, and an edit changes the owner", async () => {
  const { project, which, show } = await everyMinute();
  const order = { ...which, cron: "0 3 * * *", goal: "Other" };
  const { code: parent } = await tasks.create.mutate({ project, goal: "Pile", type: "cluster" });
  const refused = async (fields) => (await refusalOf(schedules.save.mutate({ ...order, ...fields }))).message;
  expect(await refused({ name: "under", parent })).toContain("never acts on a task that exists");
  expect(await refused({})).toContain("already has a schedule tidy");
  expect(await refused({ cron: "0 25 * * *" })).toContain('cron: "0 25 * * *" is no cron expression');

  const member = await server.addMember("default", "member");
  await member.api.schedules.save.mutate({ ...order, replace: true, seen_version: 1 });
  expect(await refused({ goal: "Stale", replace: true, seen_version: 1 })).toContain(
    "Someone else has changed",
  );
  expect(await show()).toMatchObject({ owner: member.email, task: { goal: "Other" } });
});

test("a builder's schedule makes a builder's starts, and a deleted one makes none", async () => {
  const { project, which, tick } = await everyMinute();
  const builder = mcpClient(server.url, server.token);
  await builder.call("lazy_schedule_edit", { ...which, goal: "Mine" });
  const [{ task }] = (await tick()).runs;
  expect((await tasks.show.query({ project, task: task.code })).turns).toMatchObject([{ actor: "builder" }]);
  expect((await builder.call("lazy_schedule_list", { project })).schedules[0].runs[0].code).toBe(task.code);
  await builder.call("lazy_schedule_delete", which);
  await doTurn();
  await tick();
  expect(await tasks.list.query({ project, all: true })).toMatchObject([{ status: "abandoned" }]);
});
