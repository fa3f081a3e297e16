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
