// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { landAccept } from "../landing/land-accept";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { tasks } = server.api;
const clock = takeClock(server);
const profiles =
  '[agents.dear]\nharness = "command"\ncommand = ["true"]\ndescription = "Costs a lot"\n[agent.by_type]\nfix = "script"\n';
const { project } = await createProject(server, { "lazy.toml": commandAgent("true") + profiles });
const SETTINGS = '[daemon]\nauto_resume = true\nauto_react_backoff = "none"';
await server.api.settings.save.mutate({ project, toml: SETTINGS });

const named = (task) => ({ project, task });
const show = (task) => tasks.show.query(named(task));
const addChild = async (parent, fields = {}) =>
  (await tasks.create.mutate({ project, goal: "Arrival", parent, ...fields })).code;

async function startCluster(fields = {}) {
  const { name, run, step } = await startByHand(server, project, { type: "cluster", ...fields });
  return { cluster: name.task, driver: run, step };
}

/** Ends a turn, whatever it is asked on the way, and gives the names of those steps. */
async function endTurn(run) {
  const steps = [];
  for (let step = await run.finish(); step; step = await run.finish()) steps.push(step.name);
  return steps;
}

async function parkedCluster() {
  const { cluster, driver } = await startCluster();
  await endTurn(driver);
  return cluster;
}

async function workedChild(driver, files, fields = {}) {
  const task_id = (await driver.tools.call("lazy_create", { goal: "Part", start: true, ...fields })).code;
  const { run } = await takeTurn(server);
  if (files) await run.commit(files);
  return { task_id, run };
}

/** Stands in for the control worker while an accept is asked for. */
async function landing(task, asking) {
  await expect
    .poll(() => server.engine.db.accept.count({ where: { state: "landing", task: { code: task } } }))
    .toBe(1);
  await landAccept(
    server.engine,
    (await server.engine.db.accept.findFirstOrThrow({ where: { state: "landing" } })).id,
  );
  return asking;
}

test("a driver gets its contract with the project's profiles, and its children its own profile but not its type", async () => {
  const { cluster, driver, step } = await startCluster({ agent: "dear" });
  expect(step.system_prompt).toMatch(
    /Trust the tree over your memory.*lazy_sync.*no cap.*Do not read its diff.*journal.*Accept is the default.*lazy_defer.*You get 3 rounds.*- dear \(yours\): Costs a lot/s,
  );
  const made = async (fields) =>
    show((await driver.tools.call("lazy_create", { goal: "Part", ...fields })).code);
  expect(await made({})).toMatchObject({ agent: "dear", type: "task" });
  expect(await made({ type: "fix" })).toMatchObject({ agent: "dear" });
  const cheap = await made({ agent: "script" });
  expect([cheap.agent, "cluster_progress" in cheap]).toEqual(["script", false]);

  expect(await driver.tools.call("lazy_edit", { task_id: cluster, goal: "Mine" })).toMatchObject({
    error: { code: "forbidden" },
  });
  await driver.tools.call("lazy_edit", { task_id: cluster, review: "separate", review_auto_fix: true });
  await driver.tools.call("lazy_edit", { task_id: cheap.code, review_gate: "always" });
  expect((await show(cheap.code)).review).toMatchObject({
    mode: { value: "separate", from: cluster },
    gate: { source: "task" },
    auto_fix: { value: true },
  });
  expect((await show(cluster)).review.mode.value).toBe("off");

  expect(await endTurn(driver)).toEqual(["children"]);
  await clock.pass(60);
  expect((await show(cluster)).turns).toHaveLength(1);
});

test("children made or moved in beforehand run on the profile that the driver is started with", async () => {
  const cluster = await addChild(undefined);
  await tasks.edit.mutate({ ...named(cluster), type: "cluster" });
  const children = [await addChild(cluster), await addChild(undefined, { type: "fix" })];
  await tasks.reparent.mutate({ ...named(children[1]), parent: cluster });
  await tasks.start.mutate({ ...named(cluster), agent: "dear" });
  const driver = (await takeTurn(server)).run;
  for (const task_id of children) {
    await driver.tools.call("lazy_start", { task_id });
    expect((await show(task_id)).turns).toMatchObject([{ agent: "dear" }]);
    await tasks.close.mutate(named(task_id));
  }
  await endTurn(driver);
});

test("a resume is a round too unless the child was cut off, a reopen starts afresh, and a limit of 0 is none", async () => {
  const limit = (rounds) =>
    server.api.settings.save.mutate({
      project,
      toml: `${SETTINGS}\n[cluster]\nmax_child_fix_rounds = ${rounds}`,
    });
  await limit(1);
  onTestFinished(() => limit(3));
  const { cluster, driver } = await startCluster();
  const { task_id, run } = await workedChild(driver, null);
  const resume = async () => {
    const { error } = await driver.tools.call("lazy_resume", { task_id });
    if (!error) await (await takeTurn(server)).run.finish();
    return error?.code ?? "ran";
  };
  await run.next({ kind: "crashed", detail: "" });
  expect([await resume(), await resume(), await resume()]).toEqual(["ran", "ran", "budget_spent"]);
  expect((await server.api.clusters.show.query(named(cluster))).lanes[1].rounds_used).toBe(1);
  await tasks.close.mutate(named(task_id));
  await driver.tools.call("lazy_reopen", { task_id });
  expect(await resume()).toBe("ran");
  await limit(0);
  expect(await resume()).toBe("ran");

  await limit(1);
  await driver.tools.call("lazy_defer", { task_id, question: "Go on?" });
  await driver.tools.call("lazy_raise", { title: `Which licence, once ${task_id} is in?`, blocking: true });
  await endTurn(driver);
  expect((await show(cluster)).raised_items).toMatchObject([
    { about: task_id, explanation: expect.stringMatching(/Go on\?.*no rounds left.*yourself/s) },
  ]);
  expect(await server.api.search.tasks.query({ project, query: `tag:deferred-by-${cluster}` })).toMatchObject(
    [{ code: task_id }],
  );
});

test("a driver's wait says that a child's review failed, that none ran, or that a person reverted it", async () => {
  const { driver } = await startCluster();
  const { task_id, run } = await workedChild(driver, { "part.txt": "p" }, { review: "separate" });
  const heldBy = async () =>
    (await driver.tools.call("lazy_wait", { task_ids: [task_id] })).settled[0].held_by;
  await endTurn(run);
  expect(await heldBy()).toEqual([expect.stringContaining("No separate review")]);
  await driver.tools.call("lazy_review", { task_id });
  await endTurn((await takeTurn(server)).run);
  expect(await heldBy()).toEqual([expect.stringContaining("gave no verdict")]);

  await landing(task_id, driver.tools.call("lazy_accept", { task_id, reason: "It is one line." }));
  await tasks.revert.mutate(named(task_id));
  expect((await heldBy())[0]).toContain("reverted");
  await clock.pass(1);
  await driver.tools.call("lazy_unblock", { task_id, feedback: "Mend it" });
  const mending = (await takeTurn(server)).run;
  await mending.commit({ "part.txt": "mended" });
  await endTurn(mending);
  expect((await heldBy()).join()).not.toContain("reverted");
  await endTurn(driver);
});

test("a driver's fourth send-back of one child is refused, until a person unblocks it", async () => {
  const { driver } = await startCluster();
  const { task_id, run } = await workedChild(driver, null);
  await run.finish();
  const sendBack = async () => {
    const { error } = await driver.tools.call("lazy_unblock", { task_id, feedback: "Again" });
    if (!error) await (await takeTurn(server)).run.finish();
    return error;
  };
  for (const _round of [1, 2, 3]) expect(await sendBack()).toBeUndefined();
  expect(await sendBack()).toMatchObject({
    code: "budget_spent",
    message: expect.stringMatching(/Accept it, close it, or set it aside/),
  });
  expect((await driver.tools.call("lazy_wait", { task_ids: [task_id] })).settled).toMatchObject([
    { rounds_left: 0 },
  ]);
  const other = await workedChild(driver, null);
  await other.run.finish();
  expect((await driver.tools.call("lazy_wait", { task_ids: [other.task_id] })).settled).toMatchObject([
    { rounds_left: 3 },
  ]);

  await tasks.unblock.mutate({ ...named(task_id), feedback: "From me" });
  await (await takeTurn(server)).run.finish();
  expect(await sendBack()).toBeUndefined();
  await endTurn(driver);
});

test("a child's stalled review goes to the driver, whose accept over it becomes a blocking item, and its protected file is passed up", async () => {
  const { cluster, driver } = await startCluster();
  const { task_id, run } = await workedChild(driver, { "lazy.toml": "# Changed\n" }, { review: "separate" });
  await run.tools.call("lazy_final");
  await endTurn(run);
  const reviewer = (await takeTurn(server)).run;
  const findings = [{ severity: "high", title: "It drops the settings" }];
  await reviewer.tools.call("lazy_review_verdict", {
    verdict: "needs_work",
    findings,
    security: "Fine.",
    data_integrity: "Fine.",
  });
  await reviewer.finish();
  expect(await show(task_id)).toMatchObject({ status: "blocked", driven: true });
  expect((await driver.tools.call("lazy_wait", { task_ids: [task_id] })).settled).toMatchObject([
    { verdict: "needs_work", review: { findings }, held_by: { length: 1 } },
  ]);

  expect((await landing(task_id, driver.tools.call("lazy_accept", { task_id }))).error.reasons).toMatchObject(
    [{ code: "review" }],
  );
  await landing(task_id, driver.tools.call("lazy_accept", { task_id, reason: "They were unused." }));
  expect(await endTurn(driver)).toEqual([]);
  expect(await show(cluster)).toMatchObject({
    status: "conflict",
    raised_items: [
      { blocking: true, about: task_id, explanation: expect.stringMatching(/unused.*drops the settings/s) },
    ],
    accept_blockers: [{ code: "open_blocking_items" }, { code: "protected_files" }],
  });
});

test("a deferral outlasts the child's crash, a running child cannot be synced, and the accept warns of what is unfinished", async () => {
  const { cluster, driver } = await startCluster();
  const task_id = await addChild(cluster);
  await driver.tools.call("lazy_start", { task_id });
  const { run } = await takeTurn(server);
  expect((await driver.tools.call("lazy_sync", { task_id })).error.code).toBe("busy");
  const deferring = driver.tools.call("lazy_defer", { task_id, question: "Is it worth it?" });
  await expect.poll(async () => (await show(task_id)).activity).toBe("stopping");
  await run.next({ kind: "crashed", detail: "Broke" });
  await deferring;
  await clock.pass(1);
  expect(await show(task_id)).toMatchObject({ status: "blocked", turns: { length: 1 } });
  await endTurn(driver);
  expect(await show(cluster)).toMatchObject({
    raised_items: [{ blocking: true, about: task_id }],
    accept_warnings: [
      { code: "unfinished_children", message: expect.stringContaining(task_id) },
      { code: "no_check" },
    ],
  });
});

test("however a driver's turn ends, each deferred child has exactly one blocking item, and its next turn ends the deferral", async () => {
  const { cluster, driver } = await startCluster();
  const [asked, tagged, raised] = [
    await workedChild(driver, null),
    { task_id: await addChild(cluster) },
    { task_id: await addChild(cluster, { code: "by-hand" }) },
  ];
  await asked.run.finish();
  await driver.tools.call("lazy_defer", { task_id: asked.task_id, question: "Which database?" });
  for (const { task_id } of [tagged, raised])
    await driver.tools.call("lazy_tag", { task_id, tag: `deferred-by-${cluster}` });
  await driver.tools.call("lazy_raise", { title: "Is by-hand still wanted?", blocking: true });
  await driver.next({ kind: "crashed", detail: "" });
  await clock.pass(1);
  await endTurn((await takeTurn(server)).run);

  const { raised_items, cluster_progress } = await show(cluster);
  expect(raised_items.map(({ about, blocking }) => blocking && about).sort()).toEqual(
    [asked, tagged, raised].map(({ task_id }) => task_id).sort(),
  );
  expect(raised_items.find(({ about }) => about === asked.task_id).explanation).toContain("Which database?");
  expect(cluster_progress).toMatchObject({ accepted: 0, total: 3, deferred: { length: 3 } });
  expect(await tasks.resume.mutate(named(asked.task_id))).toMatchObject({ tags: [] });
  expect((await show(cluster)).cluster_progress).toMatchObject({
    running: [{ code: asked.task_id }],
    deferred: { length: 2 },
  });
  await (await takeTurn(server)).run.finish();
});

test.each([
  ["crashes", (driver) => driver.next({ kind: "crashed", detail: "" })],
  ["fails", (driver) => driver.next({ kind: "failed", cause: "no_credit", detail: "" })],
])("a deferred child has its blocking item as soon as the driver's turn %s", async (_how, end) => {
  const { cluster, driver } = await startCluster();
  const task_id = await addChild(cluster);
  await driver.tools.call("lazy_defer", { task_id, question: "Still wanted?" });
  await end(driver);
  expect((await show(cluster)).raised_items).toMatchObject([{ blocking: true, about: task_id }]);
  await tasks.stop.mutate(named(cluster));
});

test("a parked child that its driver has reviewed comes back held if the reviewer leaves it to a person", async () => {
  const { driver } = await startCluster();
  const { task_id, run } = await workedChild(driver, { "doubtful.txt": "d" });
  await endTurn(run);
  await driver.tools.call("lazy_edit", { task_id, review: "separate" });
  const refusal = await landing(task_id, driver.tools.call("lazy_accept", { task_id }));
  expect(refusal.error.reasons).toMatchObject([{ code: "unreviewed" }]);
  await driver.tools.call("lazy_review", { task_id });
  const reviewer = (await takeTurn(server)).run;
  const statements = { security: "Fine.", data_integrity: "Fine." };
  await reviewer.tools.call("lazy_review_verdict", { verdict: "needs_human", findings: [], ...statements });
  await reviewer.finish();
  expect((await driver.tools.call("lazy_wait", { task_ids: [task_id] })).settled).toMatchObject([
    { held_by: [expect.stringContaining("leaves a decision to a person")] },
  ]);
  await endTurn(driver);
});

test("a driver's own sync takes the origin's copy of its branch first, and stops at that conflict", async () => {
  const { project, origin } = await createProject(server, { "lazy.toml": commandAgent("true") });
  const { name, run: driver } = await startByHand(server, project, { type: "cluster" });
  await driver.commit({ "both.txt": "driver" });
  await driver.save();
  await git(origin, "switch", "-qc", `lazy/${name.task}`);
  await commitFiles(origin, { "both.txt": "by hand" });
  await git(origin, "switch", "-q", "main");
  await commitFiles(origin, { "upstream.txt": "u" });
  expect(await driver.tools.call("lazy_sync", { task_id: name.task })).toMatchObject({
    merged: [],
    conflicts: ["both.txt"],
    afterwards: "Sync again, for the target.",
  });
  await tasks.close.mutate(name);
  await driver.next({ kind: "stopped" });
});

test("a reverted child is open again with its work, and its siblings' work stays", async () => {
  const cluster = await parkedCluster();
  await tasks.stop.mutate(named(cluster));
  const land = async (files) => {
    const name = await finishedTask(server, project, files, { parent: cluster });
    await landing(name.task, tasks.accept.mutate(name));
    return name;
  };
  const [bad, first] = [await land({ "bad.txt": "bad" }), await land({ "good.txt": "1" })];
  await land({ "good.txt": "2" });
  expect((await refusalOf(tasks.revert.mutate(first))).message).toContain("builds on");
  expect(await tasks.revert.mutate(bad)).toMatchObject({
    status: "blocked",
    diff_stat: { files: 1 },
    accept_blockers: [],
  });
  expect((await tasks.changes.query(named(cluster))).files).toMatchObject([{ path: "good.txt" }]);
  expect(await server.api.clusters.list.query({ project })).toContainEqual(
    expect.objectContaining({
      code: cluster,
      cluster_progress: expect.objectContaining({ accepted: 2, total: 3 }),
    }),
  );
});

describe("a child that arrives", () => {
  const causes = async (cluster) => (await show(cluster)).turns.map(({ cause }) => cause);

  test("by create, reparent or reopen makes one wake that names them all, within the automatic budget", async () => {
    const cluster = await parkedCluster();
    const [created, moved] = [await addChild(cluster), await addChild(undefined)];
    await tasks.reparent.mutate({ ...named(moved), parent: cluster });
    expect(await tasks.wait.query({ project, tasks: [cluster], timeout_ms: 0 })).toMatchObject({
      timed_out: true,
    });
    await clock.pass(2);
    const { run, step } = await takeTurn(server);
    expect(step.prompt).toMatch(new RegExp(`${created} .*added.*${moved} .*moved`, "s"));
    expect(step.system_prompt).toMatch(/You write none of the children's code.*lazy_review/s);
    await endTurn(run);

    for (const isWithinBudget of [true, true, false]) {
      await tasks.close.mutate(named(created));
      await tasks.reopen.mutate(named(created));
      await clock.pass(2);
      if (isWithinBudget) await endTurn((await takeTurn(server)).run);
    }
    expect(await causes(cluster)).toEqual(["start", "child_added", "child_added", "child_added"]);
    expect(await show(cluster)).toMatchObject({
      status: "blocked",
      spent_budget: { key: "daemon.auto_react_max_retries" },
    });

    await tasks.unblock.mutate({ ...named(cluster), feedback: "" });
    const unblocked = await takeTurn(server);
    expect(unblocked.step.prompt).toContain(created);
    await endTurn(unblocked.run);
    await addChild(cluster);
    await clock.pass(2);
    expect((await causes(cluster)).slice(4)).toEqual(["unblock", "child_added"]);
    await tasks.stop.mutate(named(cluster));
  });

  test("wakes no cluster in the backlog, and no ordinary parent", async () => {
    const [waiting, ordinary] = [
      await addChild(undefined, { type: "cluster" }),
      (await finishedTask(server, project, {})).task,
    ];
    for (const parent of [waiting, ordinary]) await addChild(parent);
    await clock.pass(60);
    expect([await causes(waiting), await causes(ordinary)]).toEqual([[], ["start"]]);
  });

  test("during a stop stays a note, which resume leaves and unblock brings; any completed turn ends the stop", async () => {
    const cluster = await parkedCluster();
    await tasks.stop.mutate(named(cluster));
    const early = await addChild(cluster);
    await tasks.ask.mutate({ ...named(cluster), question: "Well?" });
    await endTurn((await takeTurn(server)).run);
    await tasks.resume.mutate(named(cluster));
    const resumed = await takeTurn(server);
    await endTurn(resumed.run);
    await clock.pass(60);
    expect([resumed.step.prompt.includes(early), await causes(cluster)]).toEqual([
      false,
      ["start", "ask", "resume"],
    ]);
    await tasks.unblock.mutate({ ...named(cluster), feedback: "" });
    const { run, step } = await takeTurn(server);
    expect(step.prompt).toContain(early);
    await endTurn(run);
    expect((await show(await addChild(cluster).then(() => cluster))).retry_at).not.toBeNull();
    await tasks.stop.mutate(named(cluster));
  });

  test("wakes a cluster whose stop a review has ended", async () => {
    const { task: cluster } = await finishedTask(server, project, { "own.txt": "o" }, { type: "cluster" });
    await tasks.stop.mutate(named(cluster));
    await tasks.review.mutate(named(cluster));
    await endTurn((await takeTurn(server)).run);
    await addChild(cluster);
    await clock.pass(2);
    expect(await causes(cluster)).toEqual(["start", "review", "child_added"]);
    await tasks.stop.mutate(named(cluster));
  });

  test("ends a pending wait", async () => {
    const { cluster, driver } = await startCluster();
    const { task_id, run } = await workedChild(driver, null);
    const waiting = driver.tools.call("lazy_wait", { task_ids: [task_id] });
    const late = await addChild(cluster);
    expect(await waiting).toMatchObject({
      settled: [],
      pending: [task_id],
      timed_out: false,
      arrived: [expect.stringContaining(late)],
    });
    await run.finish();
    expect(await endTurn(driver)).toEqual(["children"]);
    expect((await show(cluster)).retry_at).toBeNull();
  });

  test.each(["before", "after"])(
    "%s a waiting driver is handed back is told to it on its next runner",
    async (moment) => {
      const { cluster, driver } = await startCluster();
      await driver.save();
      const { task_id, run } = await workedChild(driver, null);
      const waiting = driver.tools.call("lazy_wait", { task_ids: [task_id] }).catch(() => {});
      const where = { id: driver.lease.run_id, waitingUntil: { not: null } };
      await expect.poll(() => server.engine.db.run.count({ where })).toBe(1);
      if (moment === "after") await driver.next({ kind: "handed_back" });
      const late = await addChild(cluster);
      await waiting;
      if (moment === "before") await driver.next({ kind: "handed_back" });
      const again = await takeTurn(server);
      await run.finish();
      await endTurn(again.run);
      expect(again.step.prompt).toContain(late);
      expect((await show(cluster)).retry_at).toBeNull();
    },
  );

  test.each(["work", "ask"])(
    "at any moment around the end of a driver's %s turn is told of exactly once",
    { tags: "long" },
    async (kind) => {
      const seen = new Set();
      // Before the last save, between it and the close, racing the close with either ahead, and after it.
      for (const moment of ["before", "between", 0, 5, 15, -10, "after"]) {
        let { cluster, driver } = await startCluster();
        if (kind === "ask") {
          await endTurn(driver);
          await tasks.ask.mutate({ ...named(cluster), question: "Well?" });
          driver = (await takeTurn(server)).run;
        }
        const prompts = [];
        const delayed = (ms, act) => new Promise((resolve) => setTimeout(resolve, Math.max(0, ms))).then(act);
        const add = () => addChild(cluster);
        if (moment === "before") await add();
        await driver.save();
        if (moment === "between") await add();
        const isRace = typeof moment === "number";
        const [first] = await Promise.all([
          delayed(isRace ? -moment : 0, () => driver.next()),
          isRace && delayed(moment, add),
        ]);
        for (let step = first; step; step = await driver.finish()) prompts.push(step.prompt);
        if (moment === "after") await add();

        for (const _look of [1, 2]) {
          await clock.pass(5);
          if ((await show(cluster)).status !== "working") continue;
          const woken = await takeTurn(server);
          prompts.push(woken.step.prompt);
          await endTurn(woken.run);
        }
        const wakes = (await causes(cluster)).filter((cause) => cause === "child_added").length;
        expect([moment, prompts.filter((prompt) => prompt.includes("was added")).length, wakes <= 1]).toEqual(
          [moment, 1, true],
        );
        seen.add(wakes);
      }
      expect([...seen].sort()).toEqual(kind === "work" ? [0, 1] : [1]);
    },
  );
});
