// @module-tag long

import { landAccept } from "@lazy/engine/features/landing/land-accept";
import { wakeTask } from "@lazy/engine/lifecycle/wake-task";
import { resumeSuspended } from "@lazy/engine/runs/resume-suspended";
import { claimByHand, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { db } = server.engine;
const { project } = await createProject(server);
await server.api.settings.save.mutate({
  project,
  toml: '[daemon]\nauto_resume = true\n[cluster]\nmax_child_fix_rounds = 1\n[agents.keyless]\nharness = "claude-code"',
});

const show = (task) => server.api.tasks.show.query({ project, task });
const journal = async (task) => (await show(task)).journal.map(({ content }) => content);
const startDriver = async () => (await startByHand(server, project, { type: "cluster" })).run;

async function startChild(driver, code) {
  await driver.tools.call("lazy_create", { code, goal: "Part", start: true });
  return (await takeTurn(server)).run;
}

async function finishedChild(driver, code, file = code) {
  const run = await startChild(driver, code);
  await run.commit({ [file]: code });
  await run.tools.call("lazy_final");
  while (await run.finish("It works."));
}

/** Stands in for the control worker between a call and the gateway's repeat of it. */
async function accept(driver, input, key) {
  await driver.callTool("lazy_accept", input, { "idempotency-key": key });
  for (const { id } of await db.accept.findMany({ where: { state: "landing" }, orderBy: { serial: "asc" } }))
    await landAccept(server.engine, id);
  return driver.tools.call("lazy_accept", input, key);
}

test("a good child takes three calls, whose answers hold only what its driver acts on", async () => {
  const driver = await startDriver();
  const create = () => driver.tools.call("lazy_create", { goal: "Good", start: true }, "create");
  const created = { code: "good", status: "working", turn: 1, waits_for: expect.stringContaining("worker") };
  expect([await create(), await create()]).toEqual([created, created]);
  const { run } = await takeTurn(server);
  await run.commit({ "good.txt": "good\n" });
  await run.tools.call("lazy_final");
  while (await run.finish("It works."));

  const diff_stat = { files: 1, additions: 1, deletions: 0 };
  const shared = { code: "good", status: "blocked", final: true, diff_stat };
  expect(await driver.tools.call("lazy_wait", { task_ids: ["good"] })).toEqual({
    settled: [
      {
        ...shared,
        check: "not_run",
        report: "It works.",
        rounds_left: 1,
        ending: "final",
        flags: [],
        held_by: [],
        raised_items: [],
        review: null,
      },
    ],
    pending: [],
    timed_out: false,
  });
  expect(await driver.tools.call("lazy_list", { task_id: driver.task.code })).toEqual({
    tasks: [{ ...shared, goal: "Good", tags: [], agent: "script" }],
  });
  const verdicts = { GOOD: "Accept: fine." };
  expect(await accept(driver, { task_id: "good", verdicts }, "accept")).toEqual({
    code: "good",
    status: "complete",
    warnings: [{ code: "no_check", message: expect.any(String) }],
  });
  expect(await journal("good")).toEqual(["Accept: fine."]);
});

test("a wait says outright that a child which declared its work done has changed nothing", async () => {
  const driver = await startDriver();
  const run = await startChild(driver, "boastful");
  await run.tools.call("lazy_final");
  await run.finish("I did it all.");
  const [settled] = (await driver.tools.call("lazy_wait", { task_ids: ["boastful"] })).settled;
  expect(settled).toMatchObject({
    final: true,
    diff_stat: { files: 0 },
    note: expect.stringContaining("no file"),
  });
});

test("work that cannot be done is deferred without being started", async () => {
  const driver = await startDriver();
  const { code } = await driver.tools.call("lazy_create", { goal: "Hopeless" });
  await driver.tools.call("lazy_defer", { task_id: code, question: "Where is the corpus?" });
  await driver.tools.call("lazy_final");
  while (await driver.finish());
  expect((await show(driver.task.code)).raised_items).toMatchObject([{ blocking: true, about: code }]);
});

test("a wait gives a self-review's findings and statements if it found anything", async () => {
  const driver = await startDriver();
  await driver.tools.call("lazy_create", { goal: "Doubtful", review: "self", start: true });
  const { run } = await takeTurn(server);
  await run.commit({ "doubt.txt": "d" });
  await run.tools.call("lazy_final");
  await run.finish();
  const finding = { severity: "low", category: "security", title: "Logs an address" };
  const review = {
    verdict: "clean",
    findings: [finding],
    security: "One log line.",
    data_integrity: "None.",
  };
  await run.tools.call("lazy_review_verdict", review);
  while (await run.finish());
  const [settled] = (await driver.tools.call("lazy_wait", { task_ids: ["doubtful"] })).settled;
  expect(settled.review).toEqual({ kind: "self", ...review });
});

test("a child that cannot start is kept in the backlog, once, and the refusal says so", async () => {
  const driver = await startDriver();
  const input = { goal: "Keyless", prompt: "Kept", agent: "keyless", start: true };
  for (const _ of [1, 2])
    expect((await driver.tools.call("lazy_create", input, "again")).error.message).toMatch(
      /^keyless was created.*not started.*key/,
    );
  expect((await show(driver.task.code)).children).toMatchObject([{ code: "keyless", status: "backlog" }]);
  expect((await show("keyless")).prompt).toBe("Kept");
});

describe("a verdict", () => {
  test("is journalled for each accept that is queued, even if it then conflicts, and for no other", async () => {
    const driver = await startDriver();
    await finishedChild(driver, "left", "both.txt");
    await finishedChild(driver, "right", "both.txt");
    await driver.tools.call("lazy_create", { code: "idle", goal: "Never started" });
    const task_ids = ["left", "right", "idle"];
    const verdicts = { left: "Left", right: "Right", idle: "Idle" };
    const { id } = await show("left");
    for (const [stray, fault] of [
      [{ other: "Lost" }, "other is not a task that this call accepts"],
      [{ [id]: "Again" }, "has two verdicts"],
    ]) {
      const { error } = await driver.tools.call("lazy_accept", {
        task_ids,
        verdicts: { ...verdicts, ...stray },
      });
      expect(error).toMatchObject({ code: "invalid", message: expect.stringContaining(fault) });
    }
    expect(await accept(driver, { task_ids, verdicts }, "all")).toMatchObject({
      accepted: ["left"],
      refused: [{ code: "idle" }, { code: "right" }],
    });
    expect(await Promise.all(task_ids.map(journal))).toEqual([["Left"], ["Right"], []]);
  });

  test("is journalled once with a send-back, and not with one that is past the last round", async () => {
    const driver = await startDriver();
    await finishedChild(driver, "weak");
    const sendBack = (verdict) =>
      driver.tools.call("lazy_unblock", { task_id: "weak", feedback: "Mend it.", verdict }, verdict);
    await sendBack("First");
    await sendBack("First");
    const { run, step } = await takeTurn(server);
    expect(step.prompt).toMatch(/Mend it\..*call lazy_final, even if you have before/s);
    expect(step.prompt).not.toContain("First");
    while (await run.finish());
    expect((await sendBack("Second")).error.budget).toBe("cluster.max_child_fix_rounds");
    await driver.tools.call("lazy_defer", { task_id: "weak", question: "What now?", verdict: "Third" });
    expect(await journal("weak")).toEqual(["First", "Third"]);
    expect((await show("weak")).stopped).toBe(false);
  });
});

test("a deferral stops a child that a spend limit has halted, and the subtasks that work for it", async () => {
  const driver = await startDriver();
  const run = await startChild(driver, "costly");
  await run.tools.call("lazy_create", { code: "below", goal: "Part", start: true });
  await run.next({ kind: "failed", cause: "max_daily_usd", detail: "Spent." });
  expect((await show("costly")).spent_budget).toMatchObject({ key: "limits.max_daily_usd" });
  await driver.tools.call("lazy_defer", { task_id: "costly", question: "Worth more?" });
  const stopped = { status: "blocked", stopped: true, spent_budget: null };
  expect([await show("costly"), await show("below")]).toMatchObject([stopped, stopped]);
});

test("a child that a person adds is left to the driver's wait, while a note is handed over live", async () => {
  const driver = await startDriver();
  const { tasks } = server.api;
  await tasks.create.mutate({ project, code: "added", goal: "More", parent: driver.task.code });
  const { id } = await tasks.comment.mutate({ project, task: driver.task.code, message: "Hurry." });
  const handed = await driver.runner.notes.mutate({ lease: driver.lease, step: 1, known: [] });
  expect(handed).toEqual({ ids: [id], prompt: expect.stringContaining("Hurry.") });
  const { arrived } = await driver.tools.call("lazy_wait", { task_ids: ["added"], timeout: 0 });
  expect(arrived).toEqual([expect.stringContaining("added")]);
});

test("a deferral stops a running child and keeps its work, and the driver can take it up again", async () => {
  const driver = await startDriver();
  const run = await startChild(driver, "endless");
  const deferring = driver.tools.call("lazy_defer", { task_id: "endless", question: "Go on?" });
  await expect.poll(async () => (await show("endless")).activity).toBe("stopping");
  await run.commit({ "half.txt": "half" });
  await run.save();
  await run.next({ kind: "stopped" });
  expect(await deferring).toEqual({ code: "endless", status: "blocked", deferred: true });
  expect(await show("endless")).toMatchObject({ ending: "stopped", diff_stat: { files: 1 } });
  expect(await driver.tools.call("lazy_unblock", { task_id: "endless", feedback: "Yes" })).toMatchObject({
    status: "working",
  });
  await driver.tools.call("lazy_close", { task_id: "endless" });
});

describe("a child that keeps crashing", () => {
  const CRASH = { kind: "crashed", detail: "Out of memory." };

  async function crashAgain(code) {
    await wakeTask(server.engine, (await show(code)).id);
    await (await takeTurn(server)).run.next(CRASH);
  }

  test("ends its driver's wait at the second crash, once, and is not resumed after a deferral", async () => {
    const driver = await startDriver();
    const task_ids = ["frail"];
    const wait = (key, timeout?) => driver.tools.call("lazy_wait", { task_ids, timeout }, key);
    const nothing = { settled: [], pending: task_ids, timed_out: true };
    await (await startChild(driver, "frail")).next(CRASH);
    expect(await wait("early", 0)).toEqual(nothing);
    const waiting = wait("told");
    await crashAgain("frail");
    const { retry_at } = await show("frail");
    const crashing = [{ code: "frail", crashes: 2, problem: expect.stringContaining("memory"), retry_at }];
    expect(await waiting).toEqual({ ...nothing, timed_out: false, crashing });
    expect((await wait("told")).crashing).toEqual(crashing);
    expect(await wait("later", 0)).toEqual({
      ...nothing,
      crashing: [{ code: "frail", crashes: 2, retry_at }],
    });
    const builder = mcpClient(server.url, server.token, { "lazy-project": project });
    expect(await builder.call("lazy_wait", { task_ids, timeout: 0 })).toEqual(nothing);

    await driver.tools.call("lazy_defer", { task_id: "frail", question: "More memory?" });
    expect(await show("frail")).toMatchObject({ status: "blocked", retry_at: null });
  });

  test("brings a suspended driver back, and not again once it has been told", async () => {
    const task_ids = ["brittle"];
    async function suspend(driver, key) {
      await driver.callTool("lazy_wait", { task_ids }, { "idempotency-key": key });
      await driver.next({ kind: "handed_back", waiting_calls: [{ key, body: "{}" }] });
    }
    const resumed = () => resumeSuspended(server.engine).then(() => claimByHand(server).catch(() => null));
    const first = await startDriver();
    await (await startChild(first, "brittle")).next(CRASH);
    await suspend(first, "wait");
    expect(await resumed()).toBeNull();
    await crashAgain("brittle");
    const second = await resumed();
    await second.next();
    expect((await second.tools.call("lazy_wait", { task_ids }, "wait")).crashing).toHaveLength(1);
    await suspend(second, "again");
    expect(await resumed()).toBeNull();
  });
});
