import { randomUUID } from "node:crypto";
import { startServing } from "@lazy/engine/features/install/start-serving";
import { landAccept } from "@lazy/engine/features/landing/land-accept";
import { continueHalted } from "@lazy/engine/features/spend/continue-halted";
import { runJob } from "@lazy/engine/jobs/run-job";
import { claimRun } from "@lazy/engine/runs/claim-run";
import { refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { finishedTask, newClaim, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const KEY = "sk-test-spend-0123456789";
const server = await startTestServer({
  env: { LAZY_LEASE_MS: "3600000", LAZY_ALLOW_PRIVATE_HOSTS: "127.0.0.1" },
  control: false,
});
const model = await startModelServer({ key: KEY });
afterAll(() => server.close().then(model.close));
const { api, engine } = server;
const clock = takeClock(server);
const team = "default";

/** Output of claude-haiku-4-5 costs $5 for a million tokens. */
const used = (dollars, model = "claude-haiku-4-5") => [
  {
    model,
    requests: 1,
    input_tokens: 0,
    output_tokens: dollars * 200_000,
    cache_read_tokens: 0,
    cache_write_tokens: 0,
  },
];
const ask = (run, usage, model = "claude-haiku-4-5") =>
  run.runner.spend.mutate({ lease: run.lease, usage, model });
const end = async (run, usage = []) => {
  while (await run.next(undefined, { usage }));
};

async function limitedProject(toml) {
  const { project } = await createProject(server);
  await api.settings.save.mutate({ project, toml });
  return project;
}

describe("spend", () => {
  test("the daily limit counts every task of a project, and at midnight the halted one goes on as its owner's", async () => {
    const project = await limitedProject("limits.max_daily_usd = 3");
    await end((await startByHand(server, project)).run, used(2));
    const { run, name } = await startByHand(server, project);
    expect((await ask(run, used(0.5))).halt).toBeNull();
    const { halt } = await ask(run, used(1));
    expect(halt).toMatchObject({
      cause: "max_daily_usd",
      detail: "Today the project has spent $3.00 of $3.00.",
    });
    await run.next(halt);
    const inbox = await api.everywhere.inbox.query();
    expect(inbox.find(({ id }) => id === run.task.id)).toMatchObject({
      need: "budget",
      detail: expect.stringContaining("midnight"),
    });

    const lookForRoom = async () => {
      const { id, tries } = await engine.db.outbox.findFirstOrThrow({ where: { job: "task.continue" } });
      await runJob(engine, { name: "task.continue", outboxId: id, tries });
      return api.tasks.show.query(name);
    };
    expect(await lookForRoom()).toMatchObject({ status: "blocked", cost_usd: 1 });
    await clock.pass(86_400);
    expect(await lookForRoom()).toMatchObject({
      spent_budget: null,
      turns: [{}, { actor: "system", owner: server.email }],
    });
    const next = await takeTurn(server);
    expect((await ask(next.run, [])).halt).toBeNull();
    await end(next.run);
  });

  test("what a deleted project spent still counts for its team, without its tasks' words", async () => {
    const { project } = await createProject(server);
    await end((await startByHand(server, project, { goal: "Confidential" })).run, used(7));
    const { total, by_person, by_model, by_day } = await api.usage.show.query({ team });
    await api.projects.delete.mutate({ project, confirm: project });
    const after = await api.usage.show.query({ team });
    expect(after).toMatchObject({ total, by_person, by_model, by_day });
    const slug = project.split("/")[1];
    expect(after.by_task).toContainEqual(
      expect.objectContaining({ name: `The deleted project ${slug}`, cost_usd: 7 }),
    );
    const csv = await api.usage.csv.query({ team });
    expect(csv).toMatch(new RegExp(`"${slug}".*,7\r\n`));
    expect(csv).not.toContain("Confidential");
  });

  test("usage that was stored before its model was listed gets its cost when the server starts", {
    tags: "long",
  }, async () => {
    const { run, name } = await startByHand(server, await limitedProject(""));
    const model = "claude-sonnet-5-6";
    await end(run, used(1, model));
    await engine.db.spend.updateMany({ where: { model }, data: { costUsd: null } });
    const usage = [{ ...used(1, model)[0], cost_usd: null }];
    await engine.db.turn.updateMany({ where: { spend: { some: { model } } }, data: { usage } });
    expect((await api.tasks.show.query(name)).cost_usd).toBeNull();
    (await startServing(engine)).stop();
    expect((await api.tasks.show.query(name)).cost_usd).toBe(2);
  });

  test("a model with no price counts as the dearest and says so, and an admin's price counts for what it has used", async () => {
    const { run, name } = await startByHand(server, await limitedProject("limits.max_task_usd = 5"));
    expect((await ask(run, [], "home-made")).halt).toBeNull();
    expect((await ask(run, used(1, "home-made"))).halt).toMatchObject({
      detail: expect.stringContaining("spent $10.00 of $5.00"),
    });
    expect(JSON.stringify(await api.tasks.transcript.query(name))).toMatch(/home-made.*dearest listed model/);
    const setPrice = (output) =>
      api.usage.setPrice.mutate({
        team,
        model: "home-made",
        input: 0,
        output,
        cache_read: 0,
        cache_write: 0,
      });
    await setPrice(10);
    expect(await api.tasks.show.query(name)).toMatchObject({ cost_usd: 2 });
    await setPrice(20);
    // The first totals come again, late.
    for (const dollars of [1.5, 1])
      expect((await ask(run, used(dollars, "home-made"), "home-made")).halt).toBeNull();
    expect(await api.tasks.show.query(name)).toMatchObject({
      cost_usd: 4,
      usage: { output_tokens: 300_000 },
    });
    await end(run);
  });

  test("usage is summed by day, person, model and task, and no cell of its CSV is a formula", async () => {
    const project = await limitedProject("limits.max_daily_usd = 50");
    const goal = '=HYPERLINK("x");@SUM(1)';
    const { run, name } = await startByHand(server, project, { goal, code: "sheet" });
    await ask(run, used(1));
    await clock.pass(86_400 / 24 - 1);
    await end(run, [...used(3), ...used(1, "-odd")]);
    await api.tasks.close.mutate(name);
    const slug = project.split("/")[1];
    const usage = await api.usage.show.query({ team, slug, days: 7 });
    expect(usage).toMatchObject({
      total: { cost_usd: 3, tokens: 800_000, unpriced_models: ["-odd"] },
      by_day: { length: 7 },
      by_person: [{ key: server.email, cost_usd: 3 }],
      by_model: [{ key: "claude-haiku-4-5", cost_usd: 3 }, { key: "-odd" }],
      by_task: [{ key: `${slug}/sheet`, name: goal }],
      limits: [{ max_daily_usd: 50 }],
      outcomes: { accepted: 0, closed: 1, turns_per_accept: null },
    });
    const csv = await api.usage.csv.query({ team, slug });
    expect(csv).toContain(`"sheet","'=HYPERLINK(""x"");@SUM(1)",1,`);
    expect(csv).toContain(`"'-odd",1,0,200000,0,0,\r\n`);
  });
});

describe("a task that a spend limit halted", () => {
  async function halt(project, fields = {}, by = api) {
    const { run, name } = await startByHand({ ...server, api: by }, project, fields);
    await run.next((await ask(run, used(2))).halt);
    return { name, id: run.task.id };
  }
  const raise = (project) => api.settings.save.mutate({ project, toml: "limits.max_task_usd = 50" });
  async function lookForRoom({ name, id }) {
    await continueHalted(engine, id);
    return (await api.tasks.show.query(name)).status;
  }

  test("still goes on after a question", async () => {
    const project = await limitedProject("limits.max_task_usd = 1");
    const task = await halt(project);
    await api.tasks.ask.mutate({ ...task.name, question: "How far did you get?" });
    await end((await takeTurn(server)).run);
    await raise(project);
    expect(await lookForRoom(task)).toBe("working");
    await api.tasks.stop.mutate(task.name);
  });

  test("stays parked after a stop, and after its owner has left", async () => {
    const project = await limitedProject("limits.max_task_usd = 1");
    const member = await server.addMember(team, "member");
    const [stopped, left] = [await halt(project), await halt(project, {}, member.api)];
    await api.tasks.stop.mutate(stopped.name);
    await api.teams.removeMember.mutate({ team, email: member.email });
    await raise(project);
    expect([await lookForRoom(stopped), await lookForRoom(left)]).toEqual(["blocked", "blocked"]);
  });

  test("gets no fresh limit by leaving its parent", async () => {
    const project = await limitedProject("limits.max_task_usd = 3");
    const { run, name } = await startByHand(server, project, { code: "parent" });
    await end(run, used(2));
    const [moved, orphan] = [
      await halt(project, { parent: "parent" }),
      await halt(project, { parent: "parent" }),
    ];
    await api.tasks.reparent.mutate({ ...moved.name, parent: "main" });
    await api.tasks.close.mutate(name);
    expect([await lookForRoom(moved), await lookForRoom(orphan)]).toEqual(["blocked", "blocked"]);
  });
});

describe("keys", () => {
  const needsKey = { "lazy.toml": 'review.mode = "off"' };
  const key = { key: KEY, endpoint: model.url };

  test("a turn spends its owner's key, else the project's, else the team's, and says whose", async () => {
    const { project } = await createProject(server, needsKey);
    const keyOf = async () => {
      const { run, name } = await startByHand(server, project);
      await end(run);
      return (await api.tasks.show.query(name)).turns[0].key_of;
    };
    await api.teams.setModelKey.mutate({ team, ...key });
    expect(await keyOf()).toBe("the team");
    await api.projects.setModelKey.mutate({ project, ...key });
    expect(await keyOf()).toBe("the project");
    expect(await refusalOf(api.account.setModelKey.mutate({ ...key, key: "wrong" }))).toMatchObject({
      code: "key_rejected",
    });
    await api.account.setModelKey.mutate(key);
    expect(await keyOf()).toBe("operator");
    await api.settings.save.mutate({ project, toml: `agents.claude-code.endpoint = "${model.url}"` });
    expect(await keyOf(), "a profile's endpoint gets nobody's own key").toBe("the project");
    await Promise.all([api.account.removeModelKey.mutate({}), api.teams.removeModelKey.mutate({ team })]);
  });

  test("an endpoint's price, which may be 0, is that of every model there, and outlasts its key; with none, the list holds", async () => {
    const { project } = await createProject(server, needsKey);
    const costWith = async (price) => {
      await api.projects.setModelKey.mutate({ project, ...key, price });
      const { run, name } = await startByHand(server, project);
      await end(run, [...used(1), ...(price ? used(1, "local") : [])]);
      return (await api.tasks.show.query(name)).cost_usd;
    };
    const free = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
    expect([
      await costWith(free),
      await costWith({ ...free, output: 10 }),
      await costWith(undefined),
      await costWith(null),
    ]).toEqual([0, 4, 2, 1]);
    expect(
      await refusalOf(api.projects.setModelKey.mutate({ project, key: KEY, price: free })),
    ).toMatchObject({
      code: "invalid",
    });
  });

  test("a system turn's last resort is the key of whoever last steered, until they are removed", async () => {
    const { project } = await createProject(server, needsKey);
    const member = await server.addMember(team, "member");
    await member.api.account.setModelKey.mutate(key);
    const { run, name } = await startByHand({ ...server, api: member.api }, project);
    await run.next({ kind: "crashed", detail: "Gone" });
    await clock.pass(1);
    const resumed = (await takeTurn(server)).run;
    const { name: theirs } = await member.api.account.me.query();
    expect((await api.tasks.show.query(name)).turns[1]).toMatchObject({ actor: "system", key_of: theirs });
    await api.teams.removeMember.mutate({ team, email: member.email });
    const { halt } = await ask(resumed, []);
    expect(halt).toMatchObject({ cause: "key_withdrawn" });
    await resumed.next(halt);
  });
});

describe("shares of the runners", () => {
  test("a team's accept checks count as its share, and go before its own turns alone", async () => {
    const checked = [];
    for (const _ of ["first", "second"]) {
      const project = await limitedProject('automation.accept_check = "true"');
      checked.push(await finishedTask(server, project, { own: "o" }));
    }
    const { project, origin } = await createProject(server);
    await api.teams.create.mutate({ team: "other" });
    await api.projects.create.mutate({ project: "other/one", origin });
    const turns = [project, "other/one"].map((project) => ({ project, task: "turn" }));
    for (const turn of turns) {
      await api.tasks.create.mutate({ project: turn.project, goal: "Work", code: turn.task });
      await api.tasks.start.mutate(turn);
    }
    for (const name of checked) await landAccept(engine, (await api.tasks.accept.mutate(name)).id);

    const claim = () => claimRun(engine, { kind: "runner", connector: null }, newClaim());
    engine.env.teamTurns = 1;
    const served = [await claim(), await claim(), await claim()];
    engine.env.teamTurns = null;
    served.push(await claim(), await claim());
    expect(served.map((run) => run && (run.check ? "check" : run.project.git_path.split("/")[2]))).toEqual([
      "other",
      "check",
      null,
      "check",
      "default",
    ]);
    await engine.db.run.deleteMany();
  });

  test("while one team has 200 turns queued, another's takes the next free slot, and no team passes its ceiling", {
    tags: "long",
  }, async () => {
    const { project } = await createProject(server);
    const { origin } = await createProject(server);
    await api.teams.create.mutate({ team: "small" });
    await api.projects.create.mutate({ project: "small/one", origin });
    const queue = async (project) => {
      const { code } = await api.tasks.create.mutate({
        project,
        goal: "Work",
        code: randomUUID().slice(0, 13),
      });
      await api.tasks.start.mutate({ project, task: code });
    };
    for (let queued = 0; queued < 201; queued++) await queue(project);
    const teamOf = (run) => run?.project.git_path.split("/")[2] ?? null;

    // One slot, so that neither team has anything running when it comes free.
    let { run } = await takeTurn(server);
    await clock.pass(1);
    await queue("small/one");
    await queue("small/one");
    const served = [];
    for (let turns = 0; turns < 4; turns++) {
      await end(run);
      ({ run } = await takeTurn(server));
      served.push(teamOf(run));
    }
    expect(served).toEqual(["small", "default", "small", "default"]);

    engine.env.teamTurns = 3;
    await queue("small/one");
    const claim = () => run.runner.claim.mutate(newClaim());
    const claimed = await Promise.all(Array.from({ length: 6 }, claim));
    expect(claimed.map(teamOf).filter(Boolean).sort()).toEqual(["default", "default", "small"]);
  });
});
