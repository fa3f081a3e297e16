// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";

const hub = await startGithubBench();
const { server, github, bench, addProject, pass, poll, settle, submitted, through, turn } = hub;
const { api } = server;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const accept = (name, more = {}) => through(acceptTask(server, { ...name, ...more }));
const whyNot = async (name) => (await refusalOf(accept(name))).reasons.map(({ code }) => code);
const submit = (name) => through(api.tasks.submit.mutate(name));
const outage = () => new Response("Down", { status: 503 });
const startWork = (project, fields = {}) =>
  bench.start(project, committing({ "work.txt": "one\n" }), { code: "work", ...fields });

describe("submit", () => {
  test("opens one pull request, of whose body Lazy owns a section, and an idle poll writes nothing and costs only 304s", async () => {
    const { repo, name, show } = await submitted();
    const [pull] = repo.pulls;
    expect(await show()).toMatchObject({
      status: "submitted",
      head: pull.head.sha,
      pull_request: { number: 1, url: pull.html_url, state: "open" },
    });
    pull.body = `Mine, above.\n${pull.body.replace("Done.", "Scribbled")}\nMine, below.`;
    await submit(name);
    expect(pull.body).toMatch(
      /^Mine, above\.\n<!-- lazy:start -->.*Done\.\n<!-- lazy:end -->\nMine, below\.$/s,
    );
    expect([repo.pulls.length, repo.comments.length, repo.statuses[0].state]).toEqual([1, 1, "success"]);

    await poll();
    await poll();
    github.requests.length = 0;
    await poll();
    const paid = github.requests.filter(
      ({ status, route }) => status !== 304 && !route.endsWith("access_tokens"),
    );
    expect([paid, github.requests.length > 5]).toEqual([[], true]);
  });

  test("adopts one that was opened by hand, and keeps its text", async () => {
    const { repo, project } = await addProject();
    const name = await startWork(project);
    await repo.git("branch", "lazy/work", "main");
    await repo.push("lazy/work", { "theirs.txt": "by hand" });
    await repo.openPull("ben", { head: "lazy/work", base: "main", body: "My own words." });
    await submit(name);
    await settle();
    expect(repo.pulls).toMatchObject([
      { title: "By hand", body: expect.stringMatching(/^My own words\.\n\n<!-- lazy:start/) },
    ]);
    expect(await repo.git("diff", "--name-only", "main", "lazy/work")).toBe("theirs.txt\nwork.txt");
  });

  test("syncs a task that was moved, so that its pull request holds only its own work", async () => {
    const { repo, project } = await addProject();
    await bench.start(project, committing({ "parent.txt": "p" }), { code: "parent" });
    const name = await startWork(project, { parent: "parent" });
    expect(await refusalOf(submit(name))).toMatchObject({ message: expect.stringContaining("is a subtask") });
    await api.tasks.reparent.mutate({ ...name, parent: "main" });
    await submit(name);
    expect(await repo.git("diff", "--name-only", "main...lazy/work")).toBe("work.txt");
  });

  test("gives GitHub's words when that refuses", async () => {
    const name = await startWork((await addProject()).project);
    github.interfere = (method, path) =>
      method === "POST" && path.endsWith("/pulls") && Response.json({ message: "Archived" }, { status: 403 });
    expect(await refusalOf(submit(name))).toMatchObject({
      code: "forge_refused",
      message: expect.stringContaining("Archived"),
    });
    github.interfere = null;
    expect(await submit(name)).toMatchObject({ status: "submitted" });
  });

  test("follows a final as a draft under auto_submit, which no accept merges", async () => {
    const { repo, project } = await addProject({}, "[forge]\nauto_submit = true\n");
    const name = await bench.start(project, async (worktree) => {
      await committing({ "work.txt": "one\n" })(worktree);
      await mcpClient(server.url, worktree.token).call("lazy_final");
    });
    await settle();
    expect(repo.pulls).toMatchObject([{ draft: true }]);
    expect(await whyNot(name)).toEqual(["pull_held"]);
  });
});

describe("the branch on GitHub", () => {
  test("follows an amend when the turn has ended, though the token expired in mid-turn", async () => {
    const { repo, name, show } = await submitted();
    const before = await repo.tip("lazy/work");
    await api.tasks.resume.mutate(name);
    await turn(async ({ folder }) => {
      await git(folder, "commit", "-q", "--amend", "-m", "Better words");
      await settle();
      expect([await repo.tip("lazy/work"), repo.statuses[0].state]).toEqual([before, "pending"]);
      github.expireInstallationTokens();
    });
    const { head, pull_request } = await show();
    expect([await repo.tip("lazy/work"), pull_request.problem]).toEqual([head, null]);
    expect(head).not.toBe(before);
  });

  test("keeps what a person pushed during a turn, also when the agent later rewrites its history", async () => {
    const { repo, name } = await submitted();
    await api.tasks.resume.mutate(name);
    let theirs: string;
    await turn(async (worktree) => {
      theirs = await repo.push("lazy/work", { "theirs.txt": "by hand" });
      await settle();
      await committing({ "work.txt": "two\n" })(worktree);
    });
    expect(await repo.git("show", "lazy/work:work.txt", "lazy/work:theirs.txt")).toBe("two\nby hand");
    await api.tasks.resume.mutate(name);
    await turn(async (worktree) => {
      await git(worktree.folder, "reset", "-q", "--hard", "HEAD~1");
      await committing({ "more.txt": "m" })(worktree);
    });
    expect(await repo.git("branch", "--contains", theirs)).toContain("lazy/work");
    expect(await repo.git("show", "lazy/work:more.txt")).toBe("m");
  });

  test("is left alone when a person's push conflicts, and the conflict gets one turn by itself", async () => {
    const { repo, name, show } = await submitted();
    await api.tasks.resume.mutate(name);
    const theirs = await repo.push("lazy/work", { "work.txt": "theirs\n" });
    await turn(committing({ "work.txt": "ours\n" }));
    expect(await turn()).toContain("origin/lazy/work");
    await poll();
    const task = await show();
    expect(task.turns.map(({ kind }) => kind)).toEqual(["work", "work", "sync"]);
    expect(task.pull_request.problem).toContain("conflicts with origin/lazy/work");
    expect([await repo.tip("lazy/work"), repo.statuses[0].state]).toEqual([theirs, "failure"]);
  });

  test("may refuse a push, and comments still reach the agent", async () => {
    const { repo, name, show } = await submitted();
    repo.protection.set("lazy/work", []);
    await api.tasks.resume.mutate(name);
    await turn(committing({ "work.txt": "two\n" }));
    repo.comment("ben", 1, "Nothing came.");
    await pass(6);
    expect(await show()).toMatchObject({
      status: "working",
      pull_request: { problem: expect.stringContaining("refused the push") },
    });
  });

  test("gets the task's new target, and is let go once its number is another branch's", async () => {
    const { repo, name, show } = await submitted();
    await repo.git("branch", "release", "main");
    await api.tasks.reparent.mutate({ ...name, parent: "release" });
    await settle();
    expect(repo.pulls[0].base.ref).toBe("release");
    repo.pulls[0].head.ref = "main";
    repo.close(1);
    await settle();
    expect(await show()).toMatchObject({ status: "blocked", pull_request: { state: "refused" } });
  });

  test("turns red when the poll finds that the target has moved into conflict", async () => {
    const { repo, show } = await submitted();
    await repo.push("main", { "work.txt": "main's\n" });
    await poll();
    expect(repo.statuses[0]).toMatchObject({
      state: "failure",
      description: expect.stringContaining("conflicts with main"),
    });
    expect((await show()).accept_blockers).toMatchObject([{ code: "merge_conflict" }]);
  });
});

describe("the end", () => {
  test("of a task on a protected branch is a merge through the API, once GitHub's required checks allow it", async () => {
    const { repo, project } = await addProject();
    repo.protection.set("main", ["test", "lazy/accept"]);
    const name = await startWork(project, { goal: "Count" });
    await settle();
    expect(await whyNot(name)).toEqual(["target_protected"]);
    const { head } = await submit(name);
    expect(await whyNot(name)).toEqual(["pull_held"]);
    repo.check(head, "test", "success");
    const { commit } = await accept(name, { head });
    await settle();
    expect(await repo.git("log", "-1", "--format=%H %B", "main")).toBe(
      `${commit} Count (#1)\n\nDone.\n\nLazy-Task: work\n`,
    );
    expect(await api.tasks.show.query(name)).toMatchObject({
      status: "complete",
      pull_request: { state: "merged" },
    });
    expect(repo.comments[0].body).toContain("Merged.");
    const { deliveries } = await api.github.connection.query({ project });
    expect(deliveries.filter(({ outcome }) => outcome === null)).toEqual([]);
  });

  test("is no merge when GitHub says that the head has moved, or that it cannot merge", async () => {
    const { name, show } = await submitted();
    for (const [status, reason] of [
      [409, "head_moved"],
      [405, "merge_refused"],
    ] as const) {
      github.interfere = (method) => method === "PUT" && Response.json({ message: "No" }, { status });
      expect([await whyNot(name), (await show()).status]).toEqual([[reason], "submitted"]);
    }
  });

  test("is one merge when GitHub's answer to it is lost", async () => {
    const { repo, name } = await submitted();
    let merges = 0;
    github.interfere = (method) => {
      if (method !== "PUT") return null;
      merges++;
      return repo.merge("lazy-test[bot]", 1).then(outage);
    };
    expect(await accept(name)).toMatchObject({ state: "landed", commit: expect.any(String) });
    expect([merges, await repo.git("rev-list", "--count", "main")]).toEqual([1, "2"]);
  });

  test("is found by the poll when the merge came while Lazy was down, and a reopen stays open", async () => {
    const { repo, name, show } = await submitted();
    hub.onTheWay = () => [];
    const commit = await repo.merge("ana", 1);
    await poll();
    expect(await show()).toMatchObject({ status: "complete", last_accept: { commit } });
    await api.tasks.reopen.mutate(name);
    await poll();
    expect((await show()).status).toBe("blocked");
    await bench.resume(name, committing({ "more.txt": "m" }));
    expect((await submit(name)).pull_request.number).toBe(2);
    expect(await repo.git("diff", "--name-only", "main...lazy/work")).toBe("more.txt");
  });

  test("by a merge in mid-turn stops the turn, and its commits are there after a reopen", async () => {
    const { repo, name, show } = await submitted();
    await api.tasks.resume.mutate(name);
    await turn(async (worktree) => {
      await committing({ "late.txt": "l" })(worktree);
      await repo.merge("ben", 1);
      await settle();
    });
    expect(await show()).toMatchObject({
      status: "complete",
      ending: "stopped",
      journal: [{ content: expect.stringContaining("Reopen") }],
    });
    await api.tasks.reopen.mutate(name);
    expect((await api.tasks.changes.query(name)).files).toMatchObject([{ path: "late.txt" }]);
  });

  test("by a merge just before a push leaves that push's commits to a reopen", async () => {
    const { repo, name, show } = await submitted();
    await api.tasks.resume.mutate(name);
    github.interfere = (_, path) => {
      if (path.endsWith("/git-receive-pack"))
        Object.assign(repo.pulls[0], { state: "closed", merged: true, merged_by: github.user("ben") });
      return null;
    };
    await turn(committing({ "late.txt": "l" }));
    await poll();
    expect((await show()).status).toBe("complete");
    await api.tasks.reopen.mutate(name);
    expect((await api.tasks.changes.query(name)).files).toMatchObject([{ path: "late.txt" }]);
  });

  test("by a close on either side reaches the other", async () => {
    const there = await submitted();
    there.repo.close(1);
    const here = await submitted();
    await api.tasks.reject.mutate(here.name);
    await settle();
    expect(await there.show()).toMatchObject({
      status: "abandoned",
      close_reason: "Pull request #1 was closed on GitHub.",
    });
    expect([here.repo.pulls[0].state, (await here.show()).pull_request.state]).toEqual(["closed", "closed"]);
  });
});

describe("when GitHub", () => {
  test("is down, the page says so, and the submit and a comment go through afterwards", async () => {
    const { repo, project } = await addProject();
    const name = await startWork(project);
    github.interfere = outage;
    expect(await submit(name)).toMatchObject({
      status: "blocked",
      pull_request: { state: "opening", problem: expect.stringContaining("status 503") },
    });
    await poll();
    expect((await api.github.connection.query({ project })).connection.problem).toContain("Nothing is lost");
    github.interfere = null;
    await poll();

    github.interfere = (_, path) => path.endsWith("/permission") && outage();
    repo.comment("ben", 1, "Still there?");
    await poll();
    expect(await api.tasks.show.query(name)).toMatchObject({
      status: "submitted",
      pull_request: { comments: [] },
    });
    github.interfere = null;
    await poll();
    await pass(6);
    expect(await turn()).toContain("Still there?");
    expect((await api.tasks.show.query(name)).pull_request.problem).toBeNull();
  });

  test("refuses to list checks, the page says so and the status is still kept", async () => {
    const { repo, name, show } = await submitted();
    github.interfere = (_, path) =>
      path.endsWith("/check-runs") && Response.json({ message: "Not accessible" }, { status: 403 });
    await api.tasks.resume.mutate(name);
    await settle();
    expect(repo.statuses[0].state).toBe("pending");
    expect((await show()).pull_request.problem).toContain("Not accessible");
  });

  test("is asked by a look that meets an error of Lazy's own, the page says so and jobs do not pile up", async () => {
    const { show } = await submitted();
    const { pullComment } = server.engine.db;
    const spy = vi.spyOn(pullComment, "findMany").mockRejectedValue(new Error("A bug"));
    const log = vi.spyOn(server.engine.log, "error").mockReturnValue();
    await poll();
    await poll();
    for (const one of [spy, log]) one.mockRestore();
    expect(await server.engine.db.outbox.count({ where: { job: "pull.reconcile" } })).toBe(1);
    expect((await show()).pull_request.problem).toContain("error of its own");
  });

  test("is gone for good, an accept ends, a closed task can be reopened, and the project disconnected", async () => {
    const { project, name, show } = await submitted();
    const other = await startWork(project, { code: "other" });
    await submit(other);
    let isGone = false;
    github.interfere = (method) => {
      isGone ||= method === "PUT";
      return isGone && outage();
    };
    await api.tasks.accept.mutate(name);
    while (!isGone) await pass(1);
    expect((await show()).status).toBe("merging");
    await api.tasks.reject.mutate(other);
    await pass(3601);
    expect(await api.tasks.reopen.mutate(other)).toMatchObject({ status: "blocked" });
    await api.github.disconnect.mutate({ project });
    expect(await show()).toMatchObject({
      status: "blocked",
      pull_request: { problem: expect.stringContaining("left it as it was") },
    });
  });

  test.each([
    [429, () => ({ "retry-after": "600" })],
    [
      403,
      () => ({
        "x-ratelimit-remaining": "0",
        "x-ratelimit-reset": String(Math.ceil(Date.now() / 1000) + 600),
      }),
    ],
  ])("answers %i with a rate limit, it is asked nothing until that ends", async (status, headers) => {
    const { repo, show } = await submitted();
    let asked = 0;
    github.interfere = () =>
      ++asked && Response.json({ message: "Slow down" }, { status, headers: headers() });
    repo.comment("ben", 1, "One more thing.");
    await settle();
    // A rate limit ends by the real clock, which the bench's has fallen behind.
    await pass(Math.max(0, Date.now() - server.engine.now().getTime()) / 1000);
    repo.comment("ben", 1, "And another.");
    await pass(300);
    await pass(240);
    expect([asked, (await show()).pull_request.problem]).toEqual([
      1,
      expect.stringContaining("rate limit holds until"),
    ]);
    github.interfere = null;
    await pass(70);
    await pass(6);
    expect(await turn()).toMatch(/One more thing.*And another/s);
  });
});

test.each([
  ["lands the files that it saw", null, "passed"],
  ["lands others", { "other.txt": "x\n" }, "outdated"],
])(
  "a check shows on the pull request, and says what it is worth once GitHub's button %s",
  async (_name, moved, state) => {
    const { repo, name, show } = await submitted('[automation]\naccept_check = "true"\n');
    const shown = () => [repo.statuses[0].state, repo.comments[0].body];
    expect(shown()).toEqual(["success", expect.stringMatching(/skip accept_check.*not run yet/s)]);
    await api.checks.start.mutate(name);
    await settle();
    expect(shown()).toEqual(["pending", expect.stringContaining("running")]);
    await bench.claim();
    await settle();
    expect(shown()).toEqual(["success", expect.stringMatching(/Ready to accept\..*Check:\*\* passed/s)]);

    if (moved) await repo.push("main", moved);
    await repo.merge("ana", 1);
    await poll();
    expect(await show()).toMatchObject({ status: "complete", check: { state } });
  },
);
