// @module-tag long
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { finishedTask, newClaim, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { followCheck } from "./follow-check";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { api, engine } = server;
const { runner } = apiClient(server.url, server.runnerToken);

const SETTINGS = 'automation.accept_check = "npm test"\n';
const checkedProject = (settings = SETTINGS) =>
  createProject(server, { "lazy.toml": settings + commandAgent("true") });
const show = (name) => api.tasks.show.query(name);
const codes = (reasons) => reasons.map(({ code }) => code);
const untilQueued = (kind) =>
  expect
    .poll(() => engine.db.run.count({ where: { kind, state: "queued", awaitedIds: { isEmpty: true } } }), {
      interval: 20,
    })
    .toBe(1);

/** Plays the runner of the check that is due. */
async function claimCheck() {
  await untilQueued("check");
  const { lease, ...assignment } = await runner.claim.mutate(newClaim());
  let from = 0;
  const end = (outcome) => runner.result.mutate({ lease, outcome });
  return {
    ...assignment,
    print: (text) =>
      runner.append.mutate({ lease, from: from++, events: [{ type: "output", stream: "stdout", text }] }),
    pass: () => end({ kind: "completed", report: "" }),
    fail: (text = "1 test failed") =>
      end({
        kind: "failed",
        cause: "environment",
        detail: `automation.accept_check exited with code 1.\n${text}`,
      }),
    crash: () => end({ kind: "crashed", detail: "The worker stopped answering." }),
  };
}
const pass = async () => (await claimCheck()).pass();
const fail = async () => (await claimCheck()).fail();

/** A task whose turn has declared a final, and now waits for its check. */
async function declared(project, fields = {}, files = { "a.txt": "a\n" }) {
  const { name, run } = await startByHand(server, project, fields);
  await run.commit(files);
  await run.tools.call("lazy_final");
  expect(await run.finish("All tests pass.")).toBeNull();
  return name;
}

async function settled(name) {
  await api.tasks.wait.query({ project: name.project, tasks: [name.task] });
  return show(name);
}

async function nextStep() {
  await untilQueued("turn");
  return takeTurn(server);
}

test("a final is checked in its own turn, on the merge with the target, and an accept reuses the pass", async () => {
  const { project, origin } = await checkedProject();
  const { name, run } = await startByHand(server, project);
  const onto = await commitFiles(origin, { "theirs.txt": "t\n" });
  const head = await run.commit({ "a.txt": "a\n" });
  await run.tools.call("lazy_final");
  await run.finish();

  const check = await claimCheck();
  await check.print("1 passed\n");
  expect(await show(name)).toMatchObject({
    status: "working",
    activity: "checking",
    evidence: { check: { state: "running", output: "1 passed\n", head, onto } },
  });
  await check.pass();
  expect(await settled(name)).toMatchObject({
    status: "blocked",
    check: { state: "passed" },
    turns: [{ ending: "final" }],
    accept_warnings: [],
    evidence: { check: { state: "passed", command: "npm test", seconds: expect.any(Number) } },
  });

  await acceptTask(server, name);
  expect(await git(origin, "ls-tree", "--name-only", "main")).toContain("a.txt");
  expect(await api.checks.list.query(name)).toMatchObject([{ cause: "final" }]);
  expect((await show(name)).check.state).toBe("passed");
});

test("a failure goes to the agent once, is checked again, and then shows in the inbox and holds the accept", async () => {
  const { project } = await checkedProject();
  const name = await declared(project);
  const first = await claimCheck();
  await first.print("not ok: adds tax\n");
  await first.fail();

  const { run, step } = await nextStep();
  expect(step).toMatchObject({ name: "check", prompt: expect.stringContaining("not ok: adds tax") });
  expect(await run.finish("One test fails, and I cannot mend it.")).toBeNull();
  await fail();

  const task = await settled(name);
  expect(task.turns).toMatchObject([{ ending: "final", report: "One test fails, and I cannot mend it." }]);
  expect(task.check).toMatchObject({ state: "failed", earlier_failures: 1, flaky: false });
  expect(codes(task.accept_blockers)).toEqual(["check_failed"]);
  expect((await api.everywhere.inbox.query()).find(({ id }) => id === task.id)).toMatchObject({
    need: "check",
  });

  await api.tasks.accept.mutate(name);
  await fail();
  // The target by itself.
  await pass();
  expect((await settled(name)).last_accept).toMatchObject({
    state: "refused",
    reasons: [{ code: "check_failed" }],
  });

  await api.tasks.unblock.mutate({ ...name, feedback: "" });
  const next = await takeTurn(server);
  expect(next.step.prompt).toMatch(/## The check failed.*1 test failed/s);
  await next.run.finish();
});

test("a check that fails and then passes on the same files is called flaky, and a later failure undoes a pass", async () => {
  const { project } = await checkedProject();
  const name = await declared(project);
  await fail();
  await (await nextStep()).run.finish();
  await pass();
  const task = await settled(name);
  expect([task.check.flaky, codes(task.accept_warnings)]).toEqual([true, ["flaky_check"]]);

  await api.checks.start.mutate(name);
  await fail();
  await api.tasks.accept.mutate(name);
  await pass();
  expect((await settled(name)).status).toBe("complete");
  expect(await api.checks.list.query(name)).toHaveLength(4);
});

test.each([
  ["its target moves", "target", ({ origin }) => commitFiles(origin, { "b.txt": "b\n" })],
  [
    "the command changes",
    "settings",
    ({ project }) => api.settings.save.mutate({ project, toml: 'automation.accept_check = "make"' }),
  ],
  [
    "a variable changes",
    "settings",
    ({ project }) =>
      api.projects.setVariable.mutate({ project, name: "MODE", value: "strict", is_secret: false }),
  ],
  [
    "the snapshots are discarded",
    "settings",
    ({ project }) => api.projects.discardSnapshots.mutate({ project }),
  ],
  [
    "the agent commits again",
    "commits",
    async (_, name) => {
      await api.tasks.resume.mutate(name);
      const { run } = await takeTurn(server);
      await run.commit({ "a.txt": "more\n" });
      await run.finish();
    },
  ],
])("a pass is outdated when %s, and the accept checks again", async (_, outdated_by, change) => {
  const made = await checkedProject();
  const name = await declared(made.project);
  await pass();
  await settled(name);
  await change(made, name);
  const expected = { state: "outdated", result: "passed", outdated_by };
  expect(await show(name)).toMatchObject({ check: expected, evidence: { check: expected } });
  expect(await api.tasks.list.query({ project: made.project })).toMatchObject([{ check: expected }]);
  await api.tasks.accept.mutate(name);
  await pass();
  expect((await settled(name)).evidence.check).toMatchObject({ cause: "accept", state: "passed" });
});

test("a pass outlasts a sync that gives the files that it saw, but is not reused after a day", async () => {
  const { project, origin } = await checkedProject();
  const name = await finishedTask(server, project, { "a.txt": "a\n" });
  await commitFiles(origin, { "b.txt": "b\n" });
  const { id } = await api.checks.start.mutate(name);
  await pass();
  await api.tasks.sync.mutate(name);
  expect((await show(name)).check.state).toBe("passed");

  await engine.db.check.update({ where: { id }, data: { endedAt: new Date(Date.now() - 25 * 3_600_000) } });
  await api.tasks.accept.mutate(name);
  await pass();
  expect((await settled(name)).status).toBe("complete");
});

test("a failure stands when the target moves or a variable is added, until the project drops its check", async () => {
  const { project, origin } = await checkedProject();
  const name = await finishedTask(server, project, { "a.txt": "a\n" });
  const need = async () =>
    (await api.everywhere.inbox.query()).find((item) => item.project === project)?.need;
  await api.checks.start.mutate(name);
  expect(await need()).toBeUndefined();
  await fail();
  await commitFiles(origin, { "b.txt": "b\n" });
  await api.projects.setVariable.mutate({ project, name: "MODE", value: "strict", is_secret: false });
  expect([codes((await show(name)).accept_warnings), await need()]).toEqual([["check_failed"], "check"]);
  await commitFiles(origin, { "lazy.toml": commandAgent("true") });
  expect([codes((await show(name)).accept_warnings), await need()]).toEqual([["no_check"], "waiting"]);
});

test("a person can stop a check that hangs, which frees the turn or the accept that waits for it", async () => {
  const { project } = await checkedProject();
  const name = await declared(project);
  await claimCheck();
  expect(await api.checks.stop.mutate(name)).toEqual({ stopped: true });
  expect(await settled(name)).toMatchObject({ final: true, check: null });

  await api.tasks.accept.mutate(name);
  await claimCheck();
  await api.checks.stop.mutate(name);
  expect((await settled(name)).last_accept.reasons).toMatchObject([
    { code: "check_not_run", message: expect.stringContaining("stopped the check") },
  ]);
  expect(await api.checks.stop.mutate(name)).toEqual({ stopped: false });
});

test("a failure outlasts a reworded commit, and still goes to the agent", async () => {
  const { project, origin } = await checkedProject();
  const name = await finishedTask(server, project, { "a.txt": "a\n" });
  await api.checks.start.mutate(name);
  await fail();
  await api.tasks.resume.mutate(name);
  const { run } = await takeTurn(server);
  await run.git("commit", "--amend", "-qm", "Other words");
  await run.finish();
  await commitFiles(origin, { "b.txt": "b\n" });
  expect((await show(name)).check).toMatchObject({ result: "failed", outdated_by: "target" });
  await api.tasks.unblock.mutate({ ...name, feedback: "" });
  const next = await takeTurn(server);
  expect(next.step.prompt).toContain("1 test failed");
  await next.run.finish();
});

test.each([
  ["on a merge that its pass saw keeps that pass", {}, "passed"],
  ["on a target that has moved does not look checked", { "b.txt": "b\n" }, "outdated"],
])("a task that lands without a check %s", async (_name, moved, state) => {
  const { project, origin } = await checkedProject();
  const name = await declared(project);
  await pass();
  await settled(name);
  if (Object.keys(moved).length) await commitFiles(origin, moved);
  await acceptTask(server, { ...name, override: ["check"] });
  expect((await show(name)).check.state).toBe(state);
});

test("two people and an accept share a check that is under way, and its output is read from a cursor", async () => {
  const { project } = await checkedProject();
  const name = await finishedTask(server, project, { "a.txt": "a\n" });
  const { id } = await api.checks.start.mutate(name);
  const check = await claimCheck();
  const other = await server.addMember("default", "member");
  expect((await other.api.checks.start.mutate(name)).id).toBe(id);
  await check.print("one\n");
  const { cursor, output } = await api.checks.read.query(name);
  const waiting = api.checks.read.query({ ...name, cursor });
  await check.print("two\n");
  expect([output, (await waiting).output]).toEqual(["one\n", "two\n"]);

  await api.tasks.accept.mutate(name);
  await expect.poll(async () => (await show(name)).last_accept.checking).toBe(true);
  await check.pass();
  expect((await settled(name)).status).toBe("complete");
  expect(await api.checks.list.query(name)).toHaveLength(1);
});

test("a task that cannot be checked says why, and a final that conflicts with its target is checked alone", async () => {
  const why = async (name) => (await refusalOf(api.checks.start.mutate(name))).message;
  const bare = await finishedTask(server, (await createProject(server)).project, { "a.txt": "a\n" });
  expect(await why(bare)).toContain("no automation.accept_check");
  expect(await show(bare)).toMatchObject({
    accept_warnings: [{ code: "no_check" }],
    evidence: { check: null },
  });
  expect((await acceptTask(server, bare)).warnings).toMatchObject([{ code: "no_check" }]);

  const { project, origin } = await checkedProject();
  expect(await why(await finishedTask(server, project, {}))).toContain("no changes");
  const { name, run } = await startByHand(server, project);
  expect(await why(name)).toContain("busy");
  await commitFiles(origin, { "a.txt": "theirs\n" });
  await run.commit({ "a.txt": "ours\n" });
  await run.tools.call("lazy_final");
  await run.finish();
  await pass();
  const { base, evidence } = await settled(name);
  expect(evidence.check).toMatchObject({ state: "outdated", outdated_by: "conflict", onto: base });
  expect(await why(name)).toContain("conflicts with main in a.txt");
});

test("a note that is written during the check reaches the same turn, and a stop or a close ends the check", async () => {
  const { project } = await checkedProject();
  const name = await declared(project);
  const check = await claimCheck();
  await api.tasks.comment.mutate({ ...name, message: "Also b" });
  await check.pass();
  const { run, step } = await nextStep();
  expect(step.name).toBe("notes");
  await run.commit({ "b.txt": "b\n" });
  await run.finish();
  await untilQueued("check");
  await api.tasks.stop.mutate(name);
  expect(await show(name)).toMatchObject({
    turns: [{ ending: "stopped" }],
    check: { outdated_by: "commits" },
  });

  const { id } = await api.checks.start.mutate(name);
  await api.tasks.close.mutate(name);
  expect(await refusalOf(api.checks.read.query({ ...name, check_id: id }))).toMatchObject({
    code: "check_not_run",
    message: expect.stringContaining("closed"),
  });
  expect(await runner.claim.mutate(newClaim())).toBeNull();
});

test("a check whose workers die, or that no worker takes, blames nobody and strands no turn", async () => {
  const { project } = await checkedProject();
  const crashed = await declared(project);
  for (const _ of [1, 2, 3]) await (await claimCheck()).crash();
  expect(await settled(crashed)).toMatchObject({ final: true, check: null, accept_blockers: [] });

  const stranded = await declared(project);
  await untilQueued("check");
  const later = { ...engine, now: () => new Date(Date.now() + 6 * 60_000) };
  await followCheck(later, (await show(stranded)).id);
  expect(await show(stranded)).toMatchObject({ status: "blocked", final: true, check: null });
  expect(JSON.stringify(await api.tasks.transcript.query(stranded))).toContain("No worker is online");
});

test("a driver hears of a child's failed check, and of a final and a review that predate its feedback", async () => {
  const { project } = await checkedProject();
  await api.settings.save.mutate({ project, toml: 'review.mode = "self"' });
  const { name, run: driver, step } = await startByHand(server, project, { type: "cluster" });
  expect(step.system_prompt).toContain("a failed check");
  const wait = async () => (await driver.tools.call("lazy_wait", { task_ids: ["child"] })).settled[0];
  await driver.tools.call("lazy_create", { goal: "Child", code: "child" });
  await driver.tools.call("lazy_start", { task_id: "child" });
  const { run } = await takeTurn(server);
  await run.commit({ "a.txt": "a\n" });
  await run.tools.call("lazy_final");
  await run.finish();
  await run.tools.call("lazy_review_verdict", {
    verdict: "clean",
    findings: [],
    security: "None.",
    data_integrity: "None.",
  });
  await run.finish("Nothing found.");
  await fail();
  await (await nextStep()).run.finish("");
  await fail();
  const first = await wait();
  expect(first).toMatchObject({
    check: "failed",
    report: "Done.",
    held_by: [expect.stringContaining("1 test failed")],
  });
  expect([first.final_outdated, first.review]).toEqual([
    undefined,
    { kind: "self", verdict: "clean", findings: [] },
  ]);

  const checking = driver.tools.call("lazy_check", { task_id: "child" });
  await pass();
  expect(await checking).toMatchObject({ state: "passed", flaky: true });

  await driver.tools.call("lazy_unblock", { task_id: "child", feedback: "Mend the test." });
  await (await takeTurn(server)).run.finish("I see nothing to do.");
  expect(await wait()).toMatchObject({
    final: true,
    final_outdated: true,
    check: "flaky",
    review: { outdated: true },
  });
  expect(codes((await show({ project, task: "child" })).accept_warnings)).toContain("outdated_final");
  await api.tasks.close.mutate(name);
});

test("with no check, a driver is told to run the tests itself, and its report is its last whole one", async () => {
  const { project } = await checkedProject("");
  const { name, run, step } = await startByHand(server, project, { type: "cluster" });
  expect(step.system_prompt).toContain("after each wave and again before lazy_final");
  await run.tools.call("lazy_create", { goal: "Child", code: "child" });
  expect(await run.finish("Waiting for the child.")).toMatchObject({
    name: "children",
    prompt: expect.stringContaining("whole report"),
  });
  await run.tools.call("lazy_close", { task_id: "child" });
  await run.write({ "stray.txt": "x" });
  expect(await run.finish("Nothing landed.")).toMatchObject({ name: "loose_files" });
  await run.finish("Left it.");
  expect((await show(name)).turns).toMatchObject([{ report: "Nothing landed." }]);
});
