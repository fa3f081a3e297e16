// @module-tag long
import { randomUUID } from "node:crypto";
import { reconcile } from "@lazy/engine/jobs/start-control";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { claimByHand, newClaim } from "@lazy/testkit/hand-runner";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { commitFiles } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, afterEach, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
afterEach(() => server.engine.db.run.deleteMany());
const clock = takeClock(server);
const { trials, settings } = server.api;
const member = await server.addMember("default", "member");
const DONE = { kind: "completed", report: "" };

async function newProject() {
  const { project, origin } = await createProject(server);
  const read = (more = {}) => trials.read.query({ project, timeout_ms: 0, ...more });
  const states = async () => (await read()).trial.stages.map(({ state }) => state).join(" ");
  return { project, origin, read, states };
}

async function claimTrial() {
  const run = await claimByHand(server);
  const { runner, lease } = run;
  let from = 0;
  return {
    ...run,
    stage: (name, state) => runner.stage.mutate({ lease, name, state }),
    end: (outcome) => runner.result.mutate({ lease, outcome }),
    async print(...texts: string[]) {
      const events = texts.map((text) => ({ type: "output", stream: "stdout", text }));
      await runner.append.mutate({ lease, from, events });
      from += events.length;
    },
  };
}

test("a trial lays unsaved settings over the Configuration, on the branch as it is when it runs, and saves nothing", async () => {
  const { project, origin, read } = await newProject();
  expect(await read()).toBeNull();
  const saved = '[automation]\nsetup = "saved"\naccept_check = "saved"\n';
  await settings.save.mutate({ project, toml: saved });
  const toml = 'automation.accept_check = "unsaved"';
  await trials.start.mutate({ project, toml: `\uFEFF${toml}` });
  const head = await commitFiles(origin, { later: "" });
  expect((await settings.show.query({ project })).toml).toBe(saved);
  expect(await claimTrial()).toMatchObject({
    kind: "trial",
    branch: { head },
    automation: { setup: { command: "saved" } },
    check: { command: "unsaved" },
  });
  expect((await read()).trial).toMatchObject({ state: "running", commit: head, toml, is_saved: false });
  await settings.applySuggestion.mutate({ project, toml });
  expect((await read()).trial.is_saved).toBe(true);
  const { entries } = await server.api.teams.audit.query({ team: "default" });
  expect(entries[1]).toMatchObject({
    action: "settings.tried",
    detail: expect.stringContaining("accept_check"),
  });
});

test("unsaved settings take the right to save them, and are refused as a save would be", async () => {
  const { project, read } = await newProject();
  const refusal = (api, toml) => refusalOf(api.trials.start.mutate({ project, toml }));
  expect((await refusal(member.api, 'automation.setup = "env"')).code).toBe("forbidden");
  expect((await refusal(server.api, "\n[automation")).message).toContain("line 2");
  expect((await refusal(server.api, "automation.setup = 3")).message).toMatch(
    /automation\.setup.*Nothing was tried/,
  );
  expect(await read()).toBeNull();
  await member.api.trials.start.mutate({ project });
  expect((await read()).trial).toMatchObject({ state: "queued", toml: null });

  const empty = newProjectName();
  await server.api.projects.create.mutate({ project: empty });
  expect((await refusalOf(trials.start.mutate({ project: empty }))).code).toBe("empty_repository");
});

test.each([
  [
    '[automation]\naccept-check = "false"',
    "line 2: automation.accept-check: Lazy has no such key (did you mean accept_check).",
  ],
  ['setup = "false"', "line 1: setup: Lazy has no such key (did you mean setup, under [automation])."],
  ["[automation]\nsetup = 3", "line 2: automation.setup: "],
  ['agent.agent_id = "nobody"', "line 1: agent.agent_id: add an [agents.nobody] section"],
  ["[automation]\nsetup = “make”", "line 2: “ is a curly quote"],
  ["[automation]\nsetup = make all", 'line 2: text needs quotes. Write "make all"'],
])("the proposal %j is neither tried nor saved, and its own line is named", async (toml, fault) => {
  const { project, read } = await newProject();
  const saved = '# Ours\n\n[agent]\neffort = "low"\n\n[automation]\npre_turn = "date"\n';
  await settings.save.mutate({ project, toml: saved });
  for (const call of [trials.start, settings.applySuggestion])
    expect(await refusalOf(call.mutate({ project, toml }))).toMatchObject({
      code: "invalid",
      message: expect.stringContaining(`The proposal, ${fault}`),
    });
  expect([await read(), (await settings.show.query({ project })).toml]).toEqual([null, saved]);
});

test("a trial warns of what is ignored in the saved settings, which does not hold a proposal up", async () => {
  const { project, origin, read } = await newProject();
  await commitFiles(origin, { "lazy.toml": "[automation" });
  await settings.save.mutate({ project, toml: 'agent.efort = "low"\n[agents.mine]' });
  await trials.start.mutate({ project, toml: 'agent.agent_id = "mine"\nautomation.setup = "npm\u00A0ci"' });
  const run = await claimTrial();
  for (const state of ["running", "passed", "passed"]) await run.stage("checkout", state);
  await run.end(DONE);
  const { stages, summary } = (await read()).trial;
  expect(stages[0].warnings).toEqual([
    expect.stringMatching(/^lazy.toml, line 1/),
    expect.stringContaining("last valid settings stay"),
    expect.stringMatching(/^Configuration, line 1: agent.efort/),
    expect.stringMatching(/^The proposal, line 2: .*no-break space/),
  ]);
  expect(summary).toMatch(/^The trial passed with 4 warnings, but nothing was checked/);
});

test("only the operator's own trial reaches a private host that it names", async () => {
  const admin = await server.addMember("default", "admin");
  const toml = '[sandbox]\nallow_hosts = ["localhost:1"]\ntool_hosts = ["localhost:2"]';
  for (const [{ api }, set_by_operator] of [
    [admin, false],
    [server, true],
  ]) {
    await api.trials.start.mutate({ project: (await newProject()).project, toml });
    expect((await claimTrial()).sandbox).toMatchObject({
      allow_hosts: [{ set_by_operator }],
      tool_hosts: [{ set_by_operator }],
    });
  }
});

test("a start that is sent twice acts once, a project runs one trial at a time, and keeps ten", async () => {
  const { project, read } = await newProject();
  const start = { project, idempotency_key: randomUUID() };
  const [first, repeat] = await Promise.all([trials.start.mutate(start), trials.start.mutate(start)]);
  expect(repeat).toEqual(first);
  expect(await refusalOf(member.api.trials.start.mutate({ project }))).toMatchObject({ code: "busy" });
  const other = await newProject();
  expect(await trials.start.mutate({ ...start, project: other.project })).not.toEqual(first);
  expect((await refusalOf(other.read(first))).code).toBe("not_found");
  expect(await trials.stop.mutate({ project: other.project, ...first })).toEqual({ stopped: false });

  for (let later = 0; later < 10; later++) {
    expect(await trials.stop.mutate({ project })).toEqual({ stopped: true });
    expect(await trials.start.mutate(start)).toEqual(first);
    await clock.pass(1);
    await trials.start.mutate({ project });
  }
  expect((await refusalOf(read(first))).code).toBe("not_found");
});

test("output is read from a cursor, under its stage, with nothing twice and a visible limit", async () => {
  const { project, read } = await newProject();
  await trials.start.mutate({ project });
  const run = await claimTrial();
  await run.stage("setup", "running");
  await run.print("one\n");
  await run.runner.append.mutate({
    lease: run.lease,
    from: 0,
    events: [{ type: "output", stream: "stdout", text: "one\n" }],
  });
  const first = await read();
  expect(first.output).toEqual([{ seq: 1, stage: "setup", level: null, text: "one\n" }]);
  const waiting = read({ cursor: first.cursor, timeout_ms: 25_000 });
  await clock.pass(2);
  await run.stage("setup", "passed");
  expect(await waiting).toMatchObject({ output: [] });
  await run.stage("setup", "running");
  expect((await read()).trial.stages[3]).toMatchObject({ state: "passed", seconds: 2 });

  await run.stage("check", "running");
  for (let batch = 0; batch < 8; batch++) await run.print(...Array(200).fill("x".repeat(3000)));
  const page = await read({ cursor: first.cursor });
  const rest = await read({ cursor: page.cursor });
  expect([page.has_more, rest.has_more]).toEqual([true, false]);
  const output = [...page.output, ...rest.output];
  expect(output.map(({ seq }) => seq)).toEqual(output.map((_, at) => at + 2));
  expect(output).toHaveLength(1399);
  expect(output.at(-1)).toMatchObject({ stage: "check", text: expect.stringContaining("reached its limit") });
});

test("a stop ends the trial at once and reaches its runner, whose late result changes nothing", async () => {
  const { project, read, states } = await newProject();
  await trials.start.mutate({ project });
  const run = await claimTrial();
  await run.stage("checkout", "running");
  const beat = run.runner.heartbeat
    .mutate({ lease: run.lease, usage: [], refused_hosts: [], wait_ms: 25_000 })
    .then(
      ({ stop }) => stop,
      (error) => error.data.lazy.code === "stale_lease",
    );
  await member.api.trials.stop.mutate({ project });
  expect(await beat).toBe(true);
  await run.end(DONE);
  expect((await read()).trial).toMatchObject({
    state: "stopped",
    summary: expect.stringContaining("stopped the trial"),
  });
  expect(await states()).toBe("stopped skipped skipped skipped skipped skipped");
});

test("a trial whose runner dies starts afresh on the next, three times in all", async () => {
  const { project, read, states } = await newProject();
  await trials.start.mutate({ project });
  for (const attempt of [1, 2, 3]) {
    const run = await claimTrial();
    expect(await read()).toMatchObject({ trial: { attempt }, output: [] });
    await run.stage("checkout", "running");
    await run.print("half");
    await clock.pass(120);
    expect((await refusalOf(run.print("late"))).code).toBe("stale_lease");
    if (attempt < 3) expect((await read()).trial.summary).toContain("starts afresh");
  }
  expect((await read()).trial).toMatchObject({
    state: "failed",
    summary: expect.stringContaining("stopped answering"),
  });
  expect(await states()).toBe("failed skipped skipped skipped skipped skipped");
});

test("a trial says when no runner is online, and waits for a busy one but not for ever for none", async () => {
  const { project, read } = await newProject();
  await trials.start.mutate({ project });
  expect((await read()).trial.summary).toContain("No runner is online");
  await clock.pass(600);
  const hello = {
    ...newClaim(),
    name: "busy",
    slots: 1,
    sandbox_problem: null,
    task_ids: [],
    project_ids: [],
  };
  await apiClient(server.url, server.runnerToken).runner.hello.mutate(hello);
  await reconcile(server.engine);
  expect((await read()).trial).toMatchObject({
    state: "queued",
    summary: "The trial waits for a free worker.",
  });
  await clock.pass(301);
  await reconcile(server.engine);
  expect((await read()).trial).toMatchObject({
    state: "failed",
    summary: expect.stringContaining("start a worker"),
  });
});

test("a trial's lease reads its project until it ends, and can neither push nor act as a turn", async () => {
  await trials.start.mutate({ project: (await newProject()).project });
  const run = await claimTrial();
  await expect(run.push()).rejects.toThrow("409");
  expect((await refusalOf(run.next())).code).toBe("stale_lease");
  expect((await refusalOf(run.runner.spend.mutate({ lease: run.lease, usage: [], model: "m" }))).code).toBe(
    "stale_lease",
  );
  await run.git("fetch");
  await run.end(DONE);
  await expect(run.git("fetch")).rejects.toThrow("409");
});
