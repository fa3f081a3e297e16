// @module-tag long
import { randomUUID } from "node:crypto";
import { request } from "node:http";
import { createRequire } from "node:module";
import { EVENTS } from "@lazy/forge/github/deliveries";
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { installApp, linkInstallations } from "@lazy/testkit/github/connect";
import { operationOf } from "@lazy/testkit/github/description";
import { deliver } from "@lazy/testkit/github/stand-in";
import fc from "fast-check";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { runJob } from "../../jobs/run-job";

const hub = await startGithubBench();
const { server, github, pass, poll, settle, submitted, turn } = hub;
const { api, engine } = server;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const url = `${server.url}/api/webhooks/github`;
const send = (event: string, payload: unknown, secret = github.app.json.webhook_secret) =>
  deliver({
    id: randomUUID(),
    event,
    url,
    secret,
    body: typeof payload === "string" ? payload : JSON.stringify(payload),
  });
const from = (repo) => ({ repository: repo.json, installation: { id: repo.installation } });

test("the end is the same whether each delivery comes once, twice in shuffled order, or never", async () => {
  const twiceShuffled = (all) =>
    fc.sample(fc.shuffledSubarray([...all, ...all], { minLength: 2 * all.length }), {
      seed: 6,
      numRuns: 1,
    })[0];
  const ends = [];
  for (const onTheWay of [(all) => all, twiceShuffled, () => []]) {
    await hub.reset();
    hub.onTheWay = onTheWay;
    const { repo, show } = await submitted();
    const wait = () => poll().then(() => pass(6));
    repo.review("ben", 1, {
      body: "Three things.",
      lines: [1, 2, 3].map((line) => ({ path: "work.txt", line, body: `Line ${line}.` })),
    });
    await wait();
    await turn(committing({ "work.txt": "two\n" }));
    repo.check(await repo.tip("lazy/work"), "test", null);
    repo.check(await repo.tip("lazy/work"), "test", "failure", { log: "Expected three" });
    await wait();
    await turn(committing({ "work.txt": "three\n" }));
    await repo.merge("ana", 1);
    await wait();
    const task = await show();
    const same = (text: string) => text.replace(/\b[0-9a-f]{7,}\b|(-|_r)\d+/g, "");
    ends.push({
      status: task.status,
      turns: task.turns.map(({ cause, prompt }) => [cause, same(prompt)]),
      written: [...repo.comments, ...repo.lineComments].map(({ body }) =>
        same(body.replace(/<!--.*-->/, "")),
      ),
      reactions: repo.reactions.size,
      landed: await repo.git("show", "main:work.txt"),
    });
  }
  expect(ends[0]).toMatchObject({
    status: "complete",
    turns: [
      expect.anything(),
      ["comment", expect.stringContaining("Line 3.")],
      ["ci", expect.stringContaining("Expected three")],
    ],
    written: { length: 8 },
    reactions: 3,
    landed: "three",
  });
  expect(ends.slice(1)).toEqual([ends[0], ends[0]]);
});

test("a wrong signature is 401 and stores nothing, and what is unknown is acknowledged and starts nothing", async () => {
  const { repo, project } = await hub.addProject();
  const payload = { ...from(repo), action: "opened", pull_request: { number: 5 } };
  const listed = async () =>
    (await api.github.connection.query({ project })).deliveries.map(({ outcome }) => outcome);
  expect((await send("pull_request", payload, "another secret")).status).toBe(401);
  expect((await fetch(url, { method: "POST", body: JSON.stringify(payload) })).status).toBe(401);
  expect((await fetch(url, { method: "POST" })).status).toBe(401);
  expect((await send("pull_request", { ...payload, repository: { id: 1 } })).status).toBe(200);
  expect((await send("pull_request", "{ not json")).status).toBe(200);
  expect(await listed()).toEqual([]);

  expect((await send("star", payload)).status).toBe(202);
  expect((await send("pull_request", `payload=${encodeURIComponent(JSON.stringify(payload))}`)).status).toBe(
    202,
  );
  expect(await listed()).toEqual([
    "#5 is not the open pull request of a task.",
    "Lazy has no use for this event.",
  ]);
});

test("in a burst each delivery gets its own answer, and a forged one among them is not stored", async () => {
  const { repo, project } = await hub.addProject();
  const numbers = Array.from({ length: 12 }, (_, at) => at + 1);
  const isForged = (number) => number % 3 === 0;
  const answers = await Promise.all(
    numbers.map((number) =>
      send("pull_request", { ...from(repo), pull_request: { number } }, isForged(number) ? "x" : undefined),
    ),
  );
  expect(answers.map(({ status }) => status)).toEqual(
    numbers.map((number) => (isForged(number) ? 401 : 202)),
  );
  const { deliveries } = await api.github.connection.query({ project });
  expect(deliveries.map(({ outcome }) => outcome.split(" ")[0]).sort()).toEqual(
    numbers.flatMap((number) => (isForged(number) ? [] : `#${number}`)).sort(),
  );
});

test("deliveries that are stored together each ask for a look, and make one job", async () => {
  const { repo } = await submitted();
  const newest = () => engine.db.pullRequest.findFirstOrThrow({ orderBy: { createdAt: "desc" } });
  const { id, asked } = await newest();
  const payload = { ...from(repo), pull_request: { number: 1 } };
  await Promise.all(Array.from({ length: 12 }, () => send("pull_request", payload)));
  expect(await newest()).toMatchObject({ id, asked: asked + 12 });
  expect(await engine.db.outbox.count({ where: { subjectId: id } })).toBe(1);
});

test("a body past 25 MB is refused before any of it has been sent", async () => {
  const status = await new Promise((resolve, reject) => {
    const outgoing = request(
      url,
      { method: "POST", headers: { "content-length": 25 * 1024 ** 2 + 1 } },
      (response) => {
        resolve(response.statusCode);
        outgoing.destroy();
      },
    );
    outgoing.on("error", reject).flushHeaders();
  });
  expect(status).toBe(413);
});

test("every example payload of the events that the App subscribes to is taken, read and worked on", async () => {
  const { repo, project } = await submitted();
  const all = createRequire(import.meta.url)("@octokit/webhooks-examples");
  expect(github.app.manifest.default_events).toEqual(EVENTS);
  let count = 0;
  for (const event of EVENTS)
    for (const example of all.find(({ name }) => name === event).examples) {
      const payload = {
        ...example,
        repository: { ...example.repository, id: repo.json.id },
        installation: from(repo).installation,
      };
      expect((await send(event, payload)).status).toBe(202);
      count++;
    }
  await settle();
  const { deliveries } = await api.github.connection.query({ project });
  expect([count > 80, deliveries.length >= count]).toEqual([true, true]);
  expect(deliveries.filter(({ outcome }) => !outcome || outcome.includes("cannot read"))).toEqual([]);
});

test("a comment still arrives, with no poll, when the job that failed to read it runs twice", async () => {
  const { repo } = await submitted();
  github.interfere = () => new Response(null, { status: 502 });
  repo.comment("ana", 1, "Rename it.");
  await settle();
  const { id, job, tries } = await engine.db.outbox.findFirstOrThrow({ where: { job: "pull.reconcile" } });
  await runJob(engine, { name: job, outboxId: id, tries });
  github.interfere = null;
  await pass(10);
  await pass(10);
  expect(await engine.db.run.count({ where: { state: "queued" } })).toBe(1);
  expect(await turn()).toContain("Rename it.");
});

test.each(["submitting again", "connecting again"])("%s ends the pause after a failure", async (way) => {
  const { repo, project, name } = await submitted();
  github.interfere = () => new Response(null, { status: 502 });
  repo.comment("ana", 1, "Rename it.");
  for (let failures = 0; failures < 7; failures++) await pass(2 ** failures + 1);
  github.interfere = null;
  const asking =
    way === "submitting again"
      ? api.tasks.submit.mutate(name)
      : api.github.connect.mutate({ project, repository: repo.json.full_name });
  const where = { job: "pull.reconcile", dueAt: { lte: new Date(engine.now().getTime() + 60_000) } };
  await expect.poll(() => engine.db.outbox.count({ where })).toBe(1);
  await hub.through(asking);
  await pass(10);
  expect(await turn()).toContain("Rename it.");
});

test("a poll that the queue hands out twice is followed by one poll", async () => {
  await submitted();
  const enqueue = vi.spyOn(engine.queue, "enqueue");
  const polls = () => enqueue.mock.calls.map(([job]) => job).filter(({ name }) => name === "forge.poll");
  await poll();
  const [job] = polls();
  enqueue.mockClear();
  await runJob(engine, job);
  await runJob(engine, job);
  const next = polls();
  enqueue.mockRestore();
  expect(next).toHaveLength(1);
});

test("a delivery that comes just as its pull request ends is not left waiting", async () => {
  const { repo, project } = await submitted();
  const payload = { ...from(repo), action: "edited", pull_request: { number: 1 } };
  const waiting = () =>
    engine.db
      .$queryRaw`SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  const { sending } = await engine.db.$transaction(async (tx) => {
    await tx.pullRequest.updateMany({ where: { state: "open" }, data: { state: "closed" } });
    const sending = send("pull_request", payload);
    await expect.poll(waiting).toHaveLength(1);
    return { sending };
  });
  expect((await sending).status).toBe(202);
  await settle();
  const { deliveries } = await api.github.connection.query({ project });
  expect(deliveries[0]).toMatchObject({
    event: "pull_request.edited",
    outcome: "The pull request has ended.",
  });
});

test("the stand-in finds fault with a request or a reply that GitHub's description does not allow", () => {
  const create = operationOf("POST /repos/{owner}/{repo}/pulls");
  expect(create.requestFaults({ owner: "a" }, { head: "a", base: "b" })).toEqual([]);
  expect(create.requestFaults({ colour: "red" }, { head: "a", branch: "b" })).toHaveLength(3);
  expect(create.reply(201, { state: "ajar" }).faults).toHaveLength(1);
  expect(create.reply(200, {}).faults).toHaveLength(1);
});

test("another team gets no repository that its admin cannot push to, and its installation and its secret start nothing here", async () => {
  const { repo, project, show } = await submitted();
  await api.teams.create.mutate({ team: "rivals" });
  const rival = await server.addMember("rivals", "admin");
  const theirs = await github.addRepository("rivals/own", { "README.md": "" }, ["eve"]);
  const offers = await installApp(rival.api, github, "rivals", "eve");
  expect(offers).toMatchObject([{ account: "rivals", repositories: 1 }]);
  expect(await refusalOf(api.github.linkInstallation.mutate({ team: "rivals", ...offers[0] }))).toMatchObject(
    { code: "invalid" },
  );
  await linkInstallations(rival.api, github, "rivals", "eve");
  const create = (repository) => rival.api.projects.create.mutate({ project: "rivals/own", repository });
  expect(await refusalOf(create(repo.json.full_name))).toMatchObject({ code: "not_found" });
  await create("rivals/own");
  expect(await refusalOf(rival.api.github.beginApp.mutate({}))).toMatchObject({ code: "forbidden" });
  // The stand-in is on a private address, which only the operator may name.
  const byToken = { project: "rivals/own", token: github.tokenFor("eve") };
  expect(await refusalOf(rival.api.github.connect.mutate(byToken))).toMatchObject({ code: "forbidden" });
  const { webhook_secret } = await api.github.connect.mutate(byToken);

  hub.onTheWay = () => [];
  await settle();
  const stored = await engine.db.delivery.count();
  const comment = repo.comment("ben", 1, "Only a delivery could tell of this yet.");
  const payload = {
    ...from(repo),
    action: "created",
    issue: { id: 1, number: 1, pull_request: {} },
    comment,
  };
  expect(
    (await send("issue_comment", { ...payload, installation: { id: theirs.installation } })).status,
  ).toBe(200);
  expect((await send("issue_comment", payload, webhook_secret)).status).toBe(401);
  await pass(6);
  expect([await engine.db.delivery.count(), (await show()).turns.length]).toEqual([stored, 1]);
  expect(await refusalOf(api.github.disconnect.mutate({ project }))).toMatchObject({ code: "busy" });
});

test("no secret of the App or of a token is stored in clear", async () => {
  const { project } = await hub.addProject();
  const token = github.tokenFor("ben");
  const { webhook_secret } = await api.github.connect.mutate({ project, token });
  const stored = JSON.stringify([await engine.db.githubApp.findMany(), await engine.db.forgeLink.findMany()]);
  const { client_secret, webhook_secret: own, pem } = github.app.json;
  for (const secret of [token, webhook_secret, client_secret, own, String(pem).split("\n")[1]])
    expect(stored).not.toContain(secret);
});
