// @module-tag long

import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { newClaim } from "@lazy/testkit/hand-runner";
import { acceptTask } from "@lazy/testkit/projects";
import { commitFiles } from "@lazy/testkit/repositories";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { claimRun } from "../../runs/claim-run";
import { reportResult } from "../../runs/report-result";

const hub = await startGithubBench();
const { server, github, bench, addProject, begun, pass, poll, settle, submitted, through } = hub;
const { api, engine } = server;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const GATE = { required_status_checks: { required_status_checks: [{ context: "lazy/accept" }] } };
const accept = (name) => through(acceptTask(server, name));
const gates = (repo, commit) =>
  repo.statuses
    .filter(({ sha }) => sha === commit)
    .map(({ state }) => state)
    .reverse();

async function ownPull(repo, branch: string) {
  await repo.push(branch, { [`${branch}.txt`]: "mine\n" });
  return repo.openPull("ben", { head: branch, base: "main" });
}

describe("a required lazy/accept", () => {
  test("passes once on each head of a person's pull request, by webhook or by poll, and only where it is required", async () => {
    const { repo, first } = await begun();
    await poll();
    expect(gates(repo, first)).toEqual([]);

    repo.protection.set("main", ["lazy/accept"]);
    await poll();
    expect(gates(repo, first)).toEqual(["success"]);

    repo.protection.delete("main");
    repo.rules.set("main", GATE);
    const second = await repo.push("topic", { "more.txt": "x" });
    await settle();
    expect(gates(repo, second)).toEqual(["success"]);
    expect(await hub.paidWhenIdle()).toEqual([]);
    expect(repo.statuses).toHaveLength(2);
  });

  test("is looked for in no list of open pull requests until a branch requires it, even one that no task lands on", async () => {
    const { repo } = await addProject();
    await repo.git("branch", "release", "main");
    github.requests.length = 0;
    await ownPull(repo, "mine");
    await poll();
    expect(github.requests.map(({ route }) => route)).not.toContain("GET /repos/{owner}/{repo}/pulls");

    hub.onTheWay = () => [];
    repo.rules.set("release", GATE);
    const head = await repo.push("fix", { "fix.txt": "x" });
    await repo.openPull("ben", { head: "fix", base: "release" });
    // Lazy was down for a while.
    await pass(1800);
    expect(gates(repo, head)).toEqual(["success"]);
  });

  test("that is red does not stop an accept that overrides its cause", async () => {
    const { repo, name, show } = await submitted("", ({ repo }) => repo.rules.set("main", GATE));
    await bench.resume(
      name,
      committing({
        "work.txt": `${"<".repeat(7)} HEAD\none\n${"=".repeat(7)}\n2\n${">".repeat(7)} abcdef1\n`,
      }),
    );
    await poll();
    await poll();
    expect(gates(repo, (await show()).head).at(-1)).toBe("failure");
    await through(api.tasks.accept.mutate({ ...name, override: ["markers"], reason: "A sample." }));
    for (let second = 0; second < 4; second++) await pass(1);
    expect((await show()).status).toBe("complete");
  });

  test("is not passed on a task's branch that was opened by hand, nor on its commit under another pull request or project", async () => {
    const { repo, project } = await addProject();
    await api.projects.create.mutate({ project: `${project}-too`, repository: repo.json.full_name });
    repo.rules.set("main", GATE);
    await bench.start(project, committing({ "work.txt": "one\n" }), { code: "work" });
    const head = await repo.push("lazy/work", { "theirs.txt": "x" });
    await repo.git("branch", "copy", head);
    await repo.openPull("ben", { head: "lazy/work", base: "main" });
    await repo.openPull("ben", { head: "copy", base: "main", fork: true });
    const own = await ownPull(repo, "mine");
    await poll();
    expect([gates(repo, head), gates(repo, own.head.sha)]).toEqual([[], ["success"]]);
  });

  test("follows the task once a pull request is adopted, also while the pass is on its way, and passes again on a person's head after a release", async () => {
    const { repo, first, name, adopt, show } = await begun();
    repo.rules.set("main", GATE);
    await settle();
    const latest = () => repo.statuses.find(({ sha }) => sha === first).description;
    expect(latest()).toContain("No task");
    await adopt();
    expect(latest()).toBe("Ready to accept.");

    // As a pass leaves things when it arrives after the task's own status.
    repo.status(first, { context: "lazy/accept", state: "success" });
    const { projectId } = await engine.db.task.findFirst({ orderBy: { createdAt: "desc" } });
    await engine.db.forgeGate.create({
      data: { projectId, commit: first, isGroup: false, triedAt: engine.now() },
    });
    await poll();
    expect(latest()).toBe("Ready to accept.");

    await bench.resume(name, committing({ "agent.txt": "x" }));
    await settle();
    const { head } = await show();
    await api.tasks.close.mutate({ ...name, reason: "Not so." });
    await poll();
    expect(gates(repo, head).at(-1)).toBe("pending");
    await repo.git("update-ref", "refs/heads/topic", first);
    await repo.notePush();
    await settle();
    expect(latest()).toContain("No task");
  });

  test("is passed on a backlog of pull requests at twenty a minute", async () => {
    const { repo } = await addProject();
    repo.rules.set("main", GATE);
    for (let count = 0; count < 23; count++) {
      const commit = await repo.git("commit-tree", "main^{tree}", "-p", "main", "-m", `Old ${count}`);
      await repo.git("branch", `old-${count}`, commit);
      await repo.openPull("ben", { head: `old-${count}`, base: "main" });
    }
    await settle();
    expect(repo.statuses).toHaveLength(20);
    await poll();
    await poll();
    expect(repo.statuses).toHaveLength(23);
  });

  test("passes on merge groups with no webhook, and on none that holds a task whose status has gone red", async () => {
    const { repo, name } = await submitted();
    repo.rules.set("main", { ...GATE, merge_queue: {} });
    hub.onTheWay = () => [];
    await ownPull(repo, "mine");
    await repo.queue.add(1);
    await repo.queue.add(2);
    const groups = repo.queue.entries.map(({ commit }) => commit);
    await poll();
    expect(groups.map((commit) => gates(repo, commit))).toEqual([["success"], ["success"]]);

    await bench.resume(name, committing({ "more.txt": "x" }));
    await settle();
    expect(groups.map((commit) => gates(repo, commit).at(-1))).toEqual(["failure", "pending"]);
    await poll();
    await repo.queue.advance();
    expect(repo.pulls.map(({ merged }) => merged)).toEqual([false, true]);
    expect(await hub.paidWhenIdle()).toEqual([]);
  });
});

describe("a merge queue", () => {
  const queueOn = async ({ repo }) => void repo.rules.set("main", { ...GATE, merge_queue: {} });
  const enqueues = () => github.requests.filter(({ route }) => route === "GraphQL Enqueue").length;

  async function enqueue(name) {
    await api.tasks.accept.mutate(name);
    for (let second = 0; second < 4; second++) await pass(1);
  }

  async function queued() {
    const made = await submitted("", queueOn);
    github.requests.length = 0;
    await enqueue(made.name);
    expect(made.repo.queue.has(1)).toBe(true);
    return made;
  }

  test("takes an accept, which says so, asks seldom, lets the next accept by, and completes with the merge", async () => {
    const { repo, project, show } = await queued();
    expect(await show()).toMatchObject({
      status: "merging",
      last_accept: { reasons: [{ message: expect.stringContaining("waits in GitHub's merge queue") }] },
    });
    github.requests.length = 0;
    for (let step = 0; step < 6; step++) await pass(5);
    expect(github.requests).toEqual([]);

    const other = await bench.start(project, committing({ "other.txt": "x" }));
    await through(api.tasks.submit.mutate(other));
    await enqueue(other);
    expect(repo.queue.entries).toHaveLength(2);

    await repo.queue.advance();
    await settle();
    expect(await show()).toMatchObject({
      status: "complete",
      last_accept: { commit: await repo.tip("main") },
    });
    // The target has moved under the second, which stays where it is.
    await poll();
    await repo.queue.advance();
    await settle();
    expect([(await api.tasks.show.query(other)).status, enqueues()]).toEqual(["complete", 1]);
  });

  test("that drops it refuses the accept with the reason, and is not asked again", async () => {
    const { repo, show } = await queued();
    hub.onTheWay = () => [];
    await repo.queue.remove(1, "failed_checks");
    await poll();
    await poll();
    expect(await show()).toMatchObject({
      status: "submitted",
      last_accept: { state: "refused", reasons: [{ message: expect.stringContaining("failed checks") }] },
    });
    expect(enqueues()).toBe(1);
  });

  test("is found to have it by the worker after one that died before it could note that", async () => {
    const { repo, name, show } = await queued();
    await engine.db.accept.updateMany({
      where: { taskId: name.task },
      data: { queuedAt: null, reasons: [] },
    });
    await pass(600);
    expect([(await show()).last_accept.reasons[0].code, enqueues()]).toEqual(["in_forge_queue", 1]);
    github.interfere = () => new Response(null, { status: 503 });
    await pass(2 * 3600);
    github.interfere = null;
    await repo.queue.advance();
    await pass(600);
    expect((await show()).status).toBe("complete");
  });

  test("gives it back on a withdrawal, unless it has merged it, and a close must withdraw first", async () => {
    const { repo, name, show } = await queued();
    expect((await refusalOf(api.tasks.close.mutate({ ...name, reason: "No." }))).message).toContain(
      "--cancel",
    );
    await through(api.tasks.withdraw.mutate(name));
    expect(repo.queue.has(1)).toBe(false);
    expect(await show()).toMatchObject({
      status: "submitted",
      last_accept: { reasons: [{ code: "withdrawn" }] },
    });

    await enqueue(name);
    hub.onTheWay = () => [];
    await repo.queue.advance();
    expect((await refusalOf(through(api.tasks.withdraw.mutate(name)))).message).toContain("has landed");
    expect((await show()).status).toBe("complete");
  });

  test("is given up after a day", async () => {
    const { repo, show } = await queued();
    await pass(24 * 3600 + 1);
    expect([repo.queue.has(1), (await show()).last_accept.state]).toEqual([false, "refused"]);
  });
});

describe("a ruleset", () => {
  test.each([
    ["its merge methods", "", { pull_request: { allowed_merge_methods: ["merge"] } }, 2],
    ["linear history", '[git]\nlanding = "merge"\n', { required_linear_history: {} }, 1],
  ])("is obeyed in %s", async (_, settings, rules, parents) => {
    const { repo, name } = await submitted(settings);
    repo.rules.set("main", rules);
    await accept(name);
    expect((await repo.git("log", "-1", "--format=%P", "main")).split(" ")).toHaveLength(parents);
  });

  test("that blocks a merge has each thing that is lacking named, at no cost to an idle poll", async () => {
    const { repo, name, show } = await submitted();
    repo.rules.set("main", {
      required_status_checks: { required_status_checks: [{ context: "test" }, { context: "lint" }] },
      pull_request: { required_approving_review_count: 1, required_review_thread_resolution: true },
      required_signatures: {},
    });
    repo.check(repo.pulls[0].head.sha, "lint", "success");
    const thread = repo.lineComment("eve", 1, { body: "Why?", path: "work.txt" });
    expect(await hub.paidWhenIdle()).toEqual([]);
    expect((await show()).accept_blockers.map(({ message }) => message)).toEqual([
      expect.stringContaining("the check test to"),
      expect.stringContaining("approving review"),
      expect.stringContaining("git.sign"),
      expect.stringContaining("thread"),
    ]);

    repo.check(repo.pulls[0].head.sha, "test", "success");
    repo.review("ben", 1, { state: "APPROVED" });
    repo.resolved.add(thread.id);
    await settle();
    const { reasons } = await refusalOf(accept(name));
    expect(reasons.map(({ message }) => message)).toEqual([expect.stringContaining("git.sign")]);
  });
});

test("a resolved thread does not reach the agent that adopts a pull request", async () => {
  const { repo, adopt } = await begun();
  repo.resolved.add(repo.lineComment("ana", 1, { body: "Settled point.", path: "topic.txt" }).id);
  repo.lineComment("ana", 1, { body: "Open point.", path: "topic.txt" });
  await adopt();
  const ignored = await engine.db.pullComment.findMany({
    where: { body: { endsWith: " point." } },
    orderBy: { body: "asc" },
  });
  expect(ignored.map(({ ignored }) => ignored)).toEqual([null, expect.stringContaining("resolved")]);
});

test.each(["an accept", "GitHub's button", "the merge queue"])(
  "%s closes the task's own issue, and none that the agent named in a commit, its report or the title",
  async (route) => {
    const { repo, project } = await addProject();
    for (const title of ["Own", "Commit", "Report", "Title"]) repo.openIssue("ben", title, "");
    const name = await bench.start(project, ({ folder }) => commitFiles(folder, { a: "1" }, "Fixes #2"));
    await engine.db.task.update({ where: { id: name.task }, data: { issue: 1 } });
    const data = { report: "This resolves #3.", commitMessage: "Fix #4 for good" };
    await engine.db.turn.updateMany({ where: { taskId: name.task }, data });
    await through(api.tasks.submit.mutate(name));
    if (route === "an accept") await accept(name);
    else if (route === "GitHub's button") await repo.merge("ben", 5, await repo.ownMessage(5));
    else {
      repo.rules.set("main", { merge_queue: {} });
      await api.tasks.accept.mutate(name);
      for (let second = 0; second < 4; second++) await pass(1);
      await repo.queue.advance();
    }
    expect(repo.issues.map(({ state }) => state)).toEqual(["closed", "open", "open", "open"]);
  },
);

test("an override gets past a required status that is red for the very reason that it overrides", async () => {
  const { repo, name } = await submitted('[automation]\naccept_check = "false"\n');
  repo.protection.set("main", ["lazy/accept"]);
  await api.checks.start.mutate(name);
  await settle();
  const { lease } = await claimRun(engine, { kind: "runner", connector: null }, newClaim());
  await reportResult(engine, {
    lease,
    outcome: { kind: "failed", cause: "environment", detail: "One test fails." },
  });
  await poll();
  await poll();
  expect(repo.statuses[0]).toMatchObject({ context: "lazy/accept", state: "failure" });
  expect(await hub.accept({ ...name, override: ["check"] })).toMatchObject({ state: "landed" });
});
