import { formatLease, LEASE_HEADER } from "@lazy/core/runner/lease-refs";
import { fireSchedule } from "@lazy/engine/features/schedules/fire-schedule";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { claimByHand, newClaim, startByHand } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, afterEach, expect, onTestFinished, test } from "vitest";

const server = await startTestServer({ control: false });
const clock = takeClock(server);
afterAll(() => server.close());
afterEach(() => server.engine.db.task.deleteMany());

const ON_CONNECTOR = { "lazy.toml": 'review.mode = "off"\nagents.claude-code.runner = "connector"' };

async function connect(person, options = {}) {
  const { id, token } = await person.api.connectors.register.mutate({
    name: "laptop",
    sandboxed: true,
    ...options,
  });
  const { runner } = apiClient(server.url, token);
  const claim = () => runner.claim.mutate(newClaim());
  const end = (lease, outcome) =>
    runner.next.mutate({ lease, step: 1, outcome, usage: [], refused_hosts: [] });
  /** Takes a turn as far as its first step. */
  async function take() {
    const run = await claim();
    if (run)
      await runner.next.mutate({
        lease: run.lease,
        step: 0,
        outcome: { kind: "completed", report: "" },
        usage: [],
        refused_hosts: [],
      });
    return run;
  }
  return { id, token, runner, claim, take, end };
}

async function start(person, project, fields = {}) {
  const { code } = await person.api.tasks.create.mutate({ project, goal: "Work", ...fields });
  await person.api.tasks.start.mutate({ project, task: code });
  return { project, task: code };
}

const member = () => server.addMember("default", "member");
const show = (name) => server.api.tasks.show.query(name);

test("a teammate's task waits, and says so, until the connector's owner opts in", async () => {
  const { project } = await createProject(server, ON_CONNECTOR);
  const [owner, teammate] = [await member(), await member()];
  const name = await start(teammate, project);
  expect(await (await connect(owner)).claim()).toBeNull();
  await expect(claimByHand(server)).rejects.toThrow("No run is queued");
  expect(await show(name)).toMatchObject({
    activity: "no_runner",
    waits_for: expect.stringContaining("none that may take it"),
  });
  expect(await teammate.api.connectors.ofTeam.query({ team: "default" })).toEqual([]);
  expect((await refusalOf(start(teammate, project, { runner: "laptop" }))).message).toContain(
    "no connector laptop",
  );

  const shared = await connect(owner, { share_with: ["default"] });
  expect(await show(name)).toMatchObject({ activity: "queued", waits_for: null });
  expect((await shared.claim()).task.code).toBe(name.task);
  expect((await show(name)).turns[0]).toMatchObject({
    ran_on: `laptop, the connector of ${owner.name}`,
    key_of: owner.name,
  });
  expect(await teammate.api.connectors.ofTeam.query({ team: "default" })).toMatchObject([
    { running: [{ code: name.task }] },
  ]);
  expect(JSON.stringify(await server.api.teams.audit.query({ team: "default" }))).toContain(
    "connector.shared",
  );
  await owner.api.connectors.revoke.mutate(shared);
});

test("a connector gets no key, secret, endpoint or private host of the team's", async () => {
  const model = await startModelServer({ key: "the-teams-own-key" });
  onTestFinished(model.close);
  const { project } = await createProject(server, ON_CONNECTOR);
  await server.api.teams.setModelKey.mutate({
    team: "default",
    key: "the-teams-own-key",
    endpoint: model.url,
  });
  await server.api.projects.setVariable.mutate({
    project,
    name: "DEPLOY",
    value: "a planted secret",
    is_secret: true,
  });
  await server.api.projects.setVariable.mutate({ project, name: "REGION", value: "north", is_secret: false });
  const toml = `sandbox.allow_hosts = ["intranet.test"]\nagents.claude-code.endpoint = "${model.url}"`;
  await server.api.settings.save.mutate({ project, toml });
  const owner = await member();
  await start(owner, project);
  const assignment = await (await connect(owner)).claim();
  expect(assignment).toMatchObject({
    model: { kind: "own", provider: "anthropic" },
    variables: [{ name: "REGION" }],
    sandbox: { allow_hosts: [{ pattern: "intranet.test", set_by_operator: false }] },
  });
  expect(JSON.stringify(assignment)).not.toMatch(new RegExp(`own-key|planted|${model.url}`));
});

test("with no sandbox it takes its owner's turns, their subtasks and recoveries, and no other", async () => {
  const { project } = await createProject(server, ON_CONNECTOR);
  const [owner, teammate] = [await member(), await member()];
  const bare = await connect(owner, { sandboxed: false });
  const name = await start(owner, project, { type: "cluster" });
  await bare.end((await bare.take()).lease, { kind: "crashed", detail: "Cut off." });
  await clock.pass(1);
  const recovery = await bare.take();
  expect((await show(name)).turns[1]).toMatchObject({ cause: "crash", actor: "system" });
  const tools = mcpClient(server.url, recovery.turn_token);
  await tools.call("lazy_create", { goal: "Child" });
  await tools.call("lazy_start", { task_id: "child" });
  expect((await bare.take()).task.code).toBe("child");

  await bare.end(recovery.lease, { kind: "failed", cause: "no_credit", detail: "" });
  await teammate.api.tasks.unblock.mutate({ ...name, feedback: "Send me your files." });
  expect(await bare.claim()).toBeNull();
  expect((await show(name)).waits_for).toContain("takes only its owner's own turns");
  const sandboxed = await connect(owner, { name: "boxed" });
  await sandboxed.end((await sandboxed.take()).lease, { kind: "crashed", detail: "Cut off." });
  await clock.pass(1);
  expect((await show(name)).turns[3].cause).toBe("crash");
  expect(await bare.claim()).toBeNull();
});

test("with no sandbox it takes no turn and no schedule's run from its owner's token for one project", async () => {
  const { project } = await createProject(server, ON_CONNECTOR);
  const owner = await member();
  const { token } = await owner.api.tokens.create.mutate({ name: "ci", scope: "steer", only: project });
  const ci = { api: apiClient(server.url, token) };
  const bare = await connect(owner, { sandboxed: false });
  const name = await start(ci, project);
  expect(await bare.claim()).toBeNull();
  expect((await show(name)).waits_for).toContain("none from a token for one team or project");

  await ci.api.schedules.save.mutate({ project, name: "tidy", cron: "* * * * *", goal: "Tidy" });
  await clock.pass(60);
  await fireSchedule(server.engine, (await server.engine.db.schedule.findFirstOrThrow()).id);
  expect(await bare.claim()).toBeNull();
  const sandboxed = await connect(owner, { name: "boxed" });
  for (const code of [name.task, "tidy"]) expect((await sandboxed.claim()).task.code).toContain(code);
});

test("with no sandbox it takes nothing that a teammate, or an agent on a teammate's connector, sends to it", async () => {
  const { project } = await createProject(server, ON_CONNECTOR);
  const [owner, teammate] = [await member(), await member()];
  const shared = await connect(teammate, { name: "shared", share_with: ["default"] });
  const bare = await connect(owner, { sandboxed: false });
  await start(owner, project, { type: "cluster" });
  const tools = mcpClient(server.url, (await shared.take()).turn_token);
  await tools.call("lazy_create", { goal: "Child", runner: "laptop" });
  await tools.call("lazy_start", { task_id: "child" });
  await teammate.api.tasks.create.mutate({ project, goal: "Sent", runner: "connector" });
  await owner.api.tasks.start.mutate({ project, task: "sent" });
  for (const task of ["child", "sent"]) expect((await show({ project, task })).status).toBe("working");
  expect(await bare.claim()).toBeNull();
  expect((await refusalOf(connect(teammate, { name: "shared" }))).message).toContain("is running a turn");
  await teammate.api.connectors.revoke.mutate(shared);
});

test("a task that is sent by name waits for that connector while it is offline, and can be moved", async () => {
  const { project } = await createProject(server);
  const owner = await member();
  const [desk, laptop] = [await connect(owner, { name: "desk" }), await connect(owner)];
  await clock.pass(20);
  const bell = laptop.runner.awaitWork.mutate({ wait_ms: 25_000 });
  const name = await start(owner, project, { runner: " Laptop " });
  expect([await bell, await desk.claim()]).toEqual([true, null]);
  expect(await show(name)).toMatchObject({
    runner: "laptop",
    waits_for: expect.stringContaining("laptop, which is offline"),
  });
  await owner.api.tasks.stop.mutate(name);
  await owner.api.tasks.resume.mutate({ ...name, runner: "hosted" });
  expect(await laptop.claim()).toBeNull();
  expect((await claimByHand(server)).task.code).toBe(name.task);
});

test("a connector can do nothing with another's lease, nor once it is revoked or its owner has left", async () => {
  const { project } = await createProject(server);
  const owner = await member();
  const { run } = await startByHand(server, project);
  let laptop = await connect(owner);
  const worktree = { head: run.branch.head, loose: null };
  const codesFor = async (lease) => {
    const all = {
      ...lease,
      lease,
      usage: [],
      refused_hosts: [],
      wait_ms: 0,
      model: null,
      from: 0,
      events: [],
      serial: 1,
      worktree,
    };
    const input = {
      ...all,
      heard_step: null,
      step: 0,
      outcome: { kind: "stopped" },
      name: "setup",
      state: "passed",
    };
    const calls = "heartbeat conversation branch spend append save next rescue stage result";
    const refusals = calls.split(" ").map((call) => refusalOf(laptop.runner[call].mutate(input)));
    const headers = { authorization: `Bearer ${laptop.token}`, [LEASE_HEADER]: formatLease(lease) };
    for (const service of ["upload", "receive"]) {
      const { ok } = await fetch(`${server.url}/git/${project}.git/info/refs?service=git-${service}-pack`, {
        headers,
      });
      expect(ok).toBe(false);
    }
    return [...new Set((await Promise.all(refusals)).map(({ code }) => code))];
  };
  expect(await codesFor(run.lease)).toEqual(["stale_lease"]);
  expect((await refusalOf(laptop.runner.claim.mutate(run.claim))).code).toBe("stale_lease");
  expect((await refusalOf(apiClient(server.url, laptop.token).projects.list.query())).code).toBe("forbidden");

  await start(owner, project, { runner: "connector" });
  const { lease } = await laptop.take();
  expect((await refusalOf(server.api.connectors.revoke.mutate(laptop))).code).toBe("not_found");
  await owner.api.connectors.revoke.mutate(laptop);
  expect(await codesFor(lease)).toEqual(["unauthenticated"]);

  laptop = await connect(owner);
  await laptop.runner.branch.mutate(lease);
  await server.api.teams.removeMember.mutate({ team: "default", email: owner.email });
  expect(await codesFor(lease)).toEqual(["stale_lease"]);
  await owner.api.tokens.revoke.mutate((await owner.api.tokens.list.query())[0]);
  expect(await codesFor(lease)).toEqual(["unauthenticated"]);
});
