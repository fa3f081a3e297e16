// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { BEA, personsClone } from "@lazy/testkit/persons-clone";
import { acceptTask, createProject, newProjectName } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git, writeFiles } from "@lazy/testkit/repositories";
import { afterAll, afterEach, expect, test } from "vitest";

const hub = await startGithubBench();
const { server, github, bench, begun, pass, poll, settle, through, turn } = hub;
const { api } = server;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const SECRET = "deploy-7Hq2Lw9Xc4Vb";
const work = (name, change) => bench.resume(name, change).then(settle);
const adding =
  (file) =>
  ({ folder }) =>
    commitFiles(folder, { [file]: `${file}\n` }, `Add ${file}`);
const filesOf = async (repo, ref = "topic") =>
  (await repo.git("diff", "--name-only", `main...${ref}`)).split("\n");
const subjects = async (repo) =>
  (await repo.git("log", "--reverse", "--format=%s", "main..topic")).split("\n");

/** An adopted pull request. Git's own log of the branch shows each move that was no fast-forward. */
async function adopted(options = {}) {
  const made = await begun(options);
  const { repo } = made;
  await repo.git("config", "core.logAllRefUpdates", "always");
  await made.adopt();
  async function forcePushes(): Promise<number> {
    const tips = (await repo.git("log", "-g", "--format=%H", "topic")).split("\n").filter(Boolean);
    const lost = await Promise.all(
      tips.map((tip, at) => repo.git("rev-list", tips[at + 1] ?? made.first, `^${tip}`)),
    );
    return lost.filter(Boolean).length;
  }
  return { ...made, forcePushes };
}

test("pushes during a turn, a sync and the agent's amends and rebases only add to the branch", async () => {
  const { repo, name, clone, push, show, forcePushes } = await adopted();
  await work(name, async (worktree) => {
    await adding("a.txt")(worktree);
    await clone.commit({ "meanwhile.txt": "mine\n" }, "Go on meanwhile");
    await push();
  });
  await repo.push("main", { "other.txt": "other\n" });
  await api.tasks.sync.mutate(name);
  await work(name, adding("b.txt"));
  await work(name, async ({ folder }) => {
    await writeFiles(folder, { "c.txt": "c\n" });
    await git(folder, "add", "c.txt");
    await git(folder, "commit", "-q", "--amend", "-m", "Amend what was pushed");
  });
  await work(name, async ({ folder, targetHead }) => {
    await git(folder, "reset", "-q", "--soft", targetHead);
    await commitFiles(folder, { "d.txt": "d\n" }, "Squash the person's commits");
  });
  expect(await filesOf(repo)).toEqual(["a.txt", "b.txt", "c.txt", "d.txt", "meanwhile.txt", "topic.txt"]);
  expect([await repo.tip("topic"), await forcePushes()]).toEqual([(await show()).head, 0]);
});

test("rewording, signing and squashing away a secret touch only the commits that are not pushed", async () => {
  const files = { "fixture.txt": SECRET };
  const { repo, project, name, first, clone, push, show, forcePushes } = await adopted({
    files,
    settings: "[git]\nsign = true\n",
  });
  await api.projects.setVariable.mutate({ project, name: "DEPLOY_KEY", value: SECRET });
  await work(name, ({ folder }) => commitFiles(folder, { "a.txt": "a\n" }, "Fixes #7"));
  expect(await repo.git("log", "-1", "--format=%s %P", "topic")).toBe(`Refs #7 ${first}`);

  await work(name, committing({ ".env": SECRET }));
  await clone.pull();
  const second = await clone.commit({ "more.txt": "more\n" }, "Add more");
  await push();
  expect(await repo.tip("topic")).toBe(second);
  await work(name, committing({ ".env": "none\n" }));
  expect(await repo.git("rev-parse", "topic", "topic^")).toBe(`${(await show()).head}\n${second}`);
  expect(await repo.git("log", "--patch", `${first}..topic`)).not.toContain(SECRET);
  expect(await forcePushes()).toBe(0);
});

test("the person's CI definitions hold no push and need no excuse, but the agent's do", async () => {
  const { repo, name, clone, push, show } = await adopted({
    files: { ".github/workflows/ci.yml": "on: push\n" },
  });
  await clone.commit({ ".github/workflows/lint.yml": "on: push\n" }, "Lint");
  await push();
  await work(name, adding("a.txt"));
  const pushed = await repo.tip("topic");
  expect(await show()).toMatchObject({ head: pushed, status: "conflict", protected_justification: null });
  await work(name, committing({ ".github/workflows/ci.yml": "on: pull_request\n" }));
  expect(await repo.tip("topic")).toBe(pushed);
  expect((await show()).pull_request.problem).toContain("ci.yml");
});

test("undoing the person's CI definition holds the push until it is put back or approved", async () => {
  const path = ".github/workflows/ci.yml";
  const { repo, name, first, show } = await adopted({
    files: { [path]: "on: push\n", "topic.txt": "one\n" },
  });
  await work(name, committing({ [path]: null }));
  expect(await repo.tip("topic")).toBe(first);
  expect((await show()).pull_request.problem).toContain(path);
  await work(name, committing({ [path]: "on: push\n", "a.txt": "a\n" }));
  expect(await filesOf(repo)).toEqual([path, "a.txt", "topic.txt"]);

  await work(name, committing({ [path]: null }));
  const { protected_files: files } = await show();
  expect(files).toMatchObject([{ path, change: "deleted", approved: false }]);
  await api.tasks.approve.mutate({ ...name, files });
  await settle();
  expect(await filesOf(repo)).toEqual(["a.txt", "topic.txt"]);
});

test.each([
  ["amends it", (folder) => git(folder, "commit", "-q", "--amend", "--no-edit")],
  [
    "squashes it on a newer target",
    async (folder, targetHead) => {
      await git(folder, "commit", "-q", "-m", "Add a.txt");
      await git(folder, "rebase", "-q", targetHead);
      await git(folder, "reset", "-q", "--soft", targetHead);
      await git(folder, "commit", "-q", "-m", "All in one");
    },
  ],
])("what the person drops from their commit stays dropped, although the agent %s", async (_, rewrite) => {
  const { repo, name, clone, push } = await adopted({
    files: { "topic.txt": "one\n", "oops.txt": "oops\n" },
  });
  await repo.push("main", { "other.txt": "other\n" });
  await poll();
  await work(name, async ({ folder, targetHead }) => {
    await writeFiles(folder, { "a.txt": "a\n" });
    await git(folder, "add", "a.txt");
    await rewrite(folder, targetHead);
  });
  expect(await filesOf(repo)).toEqual(["a.txt", "oops.txt", "topic.txt"]);
  await clone.commit({ "oops.txt": null }, "Begin the topic", "--amend", "--author=Bea <bea@work.test>");
  await push("--force");
  expect(await filesOf(repo)).toEqual(["a.txt", "topic.txt"]);
  expect(await repo.git("log", "--patch", "main..topic")).not.toMatch(/oops|bea@example/);
});

test("the person's squash of the agent's commits is no conflict", async () => {
  const { repo, name, clone, push, show } = await adopted();
  await work(name, async ({ folder }) => {
    await commitFiles(folder, { "topic.txt": "two\n" }, "Two");
    await commitFiles(folder, { "topic.txt": "three\n" }, "Three");
  });
  await clone.pull();
  await work(name, adding("late.txt"));
  await clone.git("reset", "-q", "--soft", "main");
  await clone.commit({}, "All in one");
  await push("--force");
  await pass(6);
  expect(await subjects(repo)).toEqual(["All in one", "Add late.txt"]);
  expect(await show()).toMatchObject({ status: "submitted", rescued_work: [], turns: [{}, {}] });
});

const amend = (clone) =>
  clone.commit({ "topic.txt": null, "better.txt": "better\n" }, "Begin better", "--amend");
test.each([
  [
    "amends in a clone that lacks the agent's commit",
    amend,
    ["Begin better", "Add a.txt", "Add b.txt"],
    ["a.txt", "b.txt", "better.txt"],
  ],
  [
    "pulls, and rebases onto a newer target without their own commit",
    async (clone, repo, first) => {
      await clone.pull();
      await repo.push("main", { "other.txt": "other\n" });
      await clone.git("rebase", "-q", "--onto", await clone.remoteTip("main"), first);
    },
    ["Add a.txt", "Add b.txt"],
    ["a.txt", "b.txt"],
  ],
  [
    "pulls, and amends the agent's commit",
    async (clone) => {
      await clone.pull();
      await clone.commit({ "a.txt": null, "A.md": "a\n" }, "Add a.txt", "--amend");
    },
    ["Begin the topic", "Add a.txt", "Add b.txt"],
    ["A.md", "b.txt", "topic.txt"],
  ],
  [
    "takes only the agent's commit off",
    async () => {},
    ["Begin the topic", "Add b.txt"],
    ["b.txt", "topic.txt"],
  ],
])("during a turn the person %s, and force-pushes", async (_, rewrite, wantedSubjects, wantedFiles) => {
  const { repo, name, first, clone, push, show, forcePushes } = await adopted();
  await work(name, adding("a.txt"));
  await work(name, async (worktree) => {
    await adding("b.txt")(worktree);
    await rewrite(clone, repo, first);
    await push("--force");
  });
  expect([await subjects(repo), await filesOf(repo), await forcePushes()]).toEqual([
    wantedSubjects,
    wantedFiles,
    1,
  ]);
  expect(await show()).toMatchObject({
    head: await repo.tip("topic"),
    diff_stat: { files: wantedFiles.length },
  });
});

test("the agent's commits that conflict with a force-push are kept, without the dropped history, for a turn", async () => {
  const { repo, name, first, clone, push, show } = await adopted({
    files: { "topic.txt": "one\n", "oops.txt": "oops\n" },
  });
  await work(name, committing({ "topic.txt": "the agent's\n" }));
  const rewritten = await clone.commit({ "topic.txt": "two\n", "oops.txt": null }, "Begin again", "--amend");
  await push("--force");
  const { head, rescued_work } = await show();
  expect([head, await repo.tip("topic")]).toEqual([rewritten, rewritten]);
  expect(rescued_work).toMatchObject([{ paths: ["topic.txt"] }]);
  await pass(6);
  expect(await turn(({ folder }) => git(folder, "merge", "-q", rescued_work[0].commit))).toContain(
    rescued_work[0].ref,
  );
  expect([await filesOf(repo), await repo.git("show", "topic:topic.txt")]).toEqual([
    ["topic.txt"],
    "the agent's",
  ]);
  expect(await repo.git("rev-list", "topic")).not.toContain(first);
});

test("an accept credits the person and leaves their branch, and a reopened task goes on with its own", async () => {
  const { repo, name, show } = await adopted();
  await work(name, adding("a.txt"));
  const pushed = await repo.tip("topic");
  await through(acceptTask(server, name));
  await poll();
  expect(await repo.git("log", "-1", "--format=%B", "main")).toContain(`Co-authored-by: ${BEA}`);

  await api.tasks.reopen.mutate(name);
  await work(name, adding("b.txt"));
  await through(api.tasks.submit.mutate(name));
  expect(await show()).toMatchObject({ adopted: { followed: false }, pull_request: { number: 2 } });
  expect([await repo.tip("topic"), await filesOf(repo, "lazy/work")]).toEqual([pushed, ["b.txt"]]);
});

test("a force-push that is merged before Lazy sees it leaves nothing for a reopen to bring back", async () => {
  const { repo, name, clone, push } = await adopted();
  hub.onTheWay = () => [];
  await amend(clone);
  await push("--force");
  await repo.merge("ben", 1);
  await poll();
  expect(await api.tasks.reopen.mutate(name)).toMatchObject({ diff_stat: { files: 0 }, journal: [] });
});

async function withoutForge(kind, settings) {
  const files = { "lazy.toml": commandAgent("true") + settings };
  if (kind === "an origin") {
    const { project, origin } = await createProject(server, files);
    return { project, clone: await personsClone(server.scratch, origin, "topic") };
  }
  const project = await createHostedProject(server, newProjectName(), files);
  const signed = [`http.extraHeader=Authorization: Bearer ${server.token}`];
  return {
    project,
    clone: await personsClone(server.scratch, `${server.url}/git/${project}.git`, "topic", signed),
  };
}

test.each([
  ["an origin", "squash"],
  ["a hosted project", "merge"],
])(
  "on %s with no forge, a submit pushes to the person's branch, and a %s keeps their authorship",
  async (kind, landing) => {
    const { project, clone } = await withoutForge(kind, `[git]\nlanding = "${landing}"\n`);
    const name = { project, task: "begin" };
    const adopt = () => api.tasks.adopt.mutate({ project, source: "topic" });
    const first = await clone.commit({ "topic.txt": "one\n" }, "Begin");
    await clone.push();
    expect(await adopt()).toMatchObject({ code: "begin", status: "blocked", turns: [] });
    await api.tasks.close.mutate(name);
    expect(await api.tasks.reopen.mutate(name)).toMatchObject({ status: "blocked" });
    await clone.git("push", "-q", "origin", "main:release");
    expect((await refusalOf(api.tasks.reparent.mutate({ ...name, parent: "topic" }))).code).toBe(
      "wrong_status",
    );
    for (const parent of ["release", "main"])
      expect(await api.tasks.reparent.mutate({ ...name, parent })).toMatchObject({
        target: parent,
        head: first,
      });

    await work(name, async (worktree) => {
      await adding("a.txt")(worktree);
      await clone.commit({ "more.txt": "more\n" }, "Add more", "--author=Cy Other <cy@example.test>");
      await clone.push();
    });
    expect(await api.tasks.show.query(name)).toMatchObject({
      diff_stat: { files: 3 },
      adopted: { unpushed: true },
    });
    expect((await api.tasks.submit.mutate(name)).head).toBe(await clone.remoteTip());

    await clone.pull();
    const last = await clone.commit({ "last.txt": "last\n" }, "Add the last");
    await clone.push();
    expect((await api.tasks.show.query(name)).accept_blockers).toMatchObject([{ code: "unsynced" }]);
    await api.tasks.sync.mutate(name);
    await through(acceptTask(server, name));
    const landed = await clone.remoteTip("main");
    const credit = await clone.git("log", "-1", "--format=%an <%ae>%n%(trailers:key=Co-authored-by)", landed);
    expect(credit).toMatch(new RegExp(`^${BEA}\\n[^]*Co-authored-by: Cy Other`));
    expect((await clone.git("rev-list", landed)).includes(first)).toBe(landing === "merge");
    expect(await clone.remoteTip()).toBe(last);
    expect(await adopt()).toMatchObject({ code: "begin", status: "complete" });

    // The name is free for other work.
    await clone.git("reset", "-q", "--hard", landed);
    await clone.commit({ "next.txt": "next\n" }, "Next");
    await clone.push("--force");
    expect(await adopt()).toMatchObject({ code: "next", diff_stat: { files: 1 } });
    await clone.push("--delete");
    const gone = await refusalOf(api.tasks.submit.mutate({ project, task: "next" }));
    expect(gone.message).toContain("no longer has the branch topic");
    await expect(clone.remoteTip()).rejects.toThrow();
  },
);

test("a branch that tasks land on is neither adopted nor pushed to", async () => {
  const { project, clone } = await withoutForge("an origin", "");
  const first = await clone.commit({ "topic.txt": "one\n" }, "Begin");
  await clone.git("push", "-q", "origin", "topic", "topic:release", "topic:nightly");
  const adopt = (source) => api.tasks.adopt.mutate({ project, source });
  const refusal = async (call) => (await refusalOf(call)).message;
  const landing = await bench.start(project, adding("r.txt"), { code: "fix", parent: "release" });
  expect(await refusal(adopt("release"))).toMatch(/release is the target of the task fix.*Create a task/);
  await through(acceptTask(server, landing));
  expect(await refusal(adopt("release"))).toContain("tasks have landed on");
  await api.schedules.save.mutate({
    project,
    name: "tidy",
    cron: "0 0 1 1 *",
    goal: "Tidy",
    parent: "nightly",
  });
  expect(await refusal(adopt("nightly"))).toContain("the schedule tidy");

  const name = { project, task: (await adopt("topic")).code };
  await work(name, adding("a.txt"));
  const later = await bench.create(project, { code: "later", parent: "topic" });
  expect(await refusal(api.tasks.submit.mutate(name))).toContain("topic is the target of the task later");
  expect(await clone.remoteTip()).toBe(first);
  await api.tasks.close.mutate(later);
  expect((await api.tasks.submit.mutate(name)).head).toBe(await clone.remoteTip());
});

test("with no forge, the agent's protected changes hold the push, and the landing names today's author", async () => {
  const { project, clone } = await withoutForge("an origin", "# A comment\n");
  const name = { project, task: "begin" };
  await clone.commit({ "topic.txt": "one\n" }, "Begin");
  await clone.push();
  await api.tasks.adopt.mutate({ project, source: "topic" });
  const amended = await clone.commit({}, "Begin", "--amend", "--author=Bea <bea@work.test>");
  await clone.push("--force");
  await api.tasks.sync.mutate(name);

  await work(name, committing({ "lazy.toml": commandAgent("true") }));
  expect((await refusalOf(api.tasks.submit.mutate(name))).message).toMatch(/protected file.*lazy.toml/);
  expect(await clone.remoteTip()).toBe(amended);
  await api.tasks.approve.mutate({ ...name, files: [{ path: "lazy.toml" }] });
  expect((await api.tasks.submit.mutate(name)).head).toBe(await clone.remoteTip());

  await through(acceptTask(server, name));
  const landed = await clone.git("log", "-1", await clone.remoteTip("main"));
  expect(landed).toContain("Author: Bea <bea@work.test>");
  expect(landed).not.toContain("bea@example.test");
});
