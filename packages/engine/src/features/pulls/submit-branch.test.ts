import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { newProjectName } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, createRepository, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { followSubmitted } from "./follow-submitted";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { api, engine, scratch } = server;
const bench = await engineBench(server);
const FILES = { "lazy.toml": commandAgent("true") };
const BRANCH = "lazy/work";
const long = { tags: ["long"] };

/** A task with two commits, on an origin that takes no push to main. A person works in its checkout. */
async function protectedMain() {
  const origin = await createRepository(scratch, FILES);
  const hook = '#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo "main is protected"; exit 1; }\n';
  await writeFile(join(origin, ".git/hooks/update"), hook, { mode: 0o755 });
  const project = newProjectName();
  await api.projects.create.mutate({ project, origin });
  const { id } = await engine.db.project.findFirst({ where: { origin } });
  const twoCommits = async ({ folder }) => {
    await commitFiles(folder, { "a.txt": "a\n" });
    await commitFiles(folder, { "b.txt": "b\n" });
  };
  const name = await bench.start(project, twoCommits, { code: "work" });
  const there = (...args) => git(origin, ...args);
  const show = () => api.tasks.show.query(name);
  return {
    ...{ project, origin, name, there, show },
    submit: (more = {}) => api.tasks.submit.mutate({ ...name, ...more }),
    poll: () => followSubmitted(engine, id).then(show),
    polls: () => engine.db.outbox.count({ where: { subjectId: id, job: "submitted.follow" } }),
    async pushByHand(files) {
      await there("switch", "--quiet", BRANCH);
      const commit = await commitFiles(origin, files);
      await there("switch", "--quiet", "main");
      return commit;
    },
    async merge(way = "squash", from = BRANCH) {
      await commitFiles(origin, { "other.txt": "other\n" });
      if (way === "rebase") await there("cherry-pick", `main..${from}`);
      else await there("merge", way === "merge" ? "--no-commit" : "--squash", from);
      if (way !== "rebase") await there("commit", "--message", "Merge the work");
      return there("rev-parse", "main");
    },
  };
}

test("a refused accept offers a submit, which pushes the branch, and later commits with people's kept", async () => {
  const { name, there, show, submit, polls, pushByHand } = await protectedMain();
  await expect(bench.accept(name)).rejects.toThrow(/main is protected.*lazy submit/);
  const { head, submitted_branch } = await submit();
  expect(submitted_branch).toEqual({ name: BRANCH, head, unpushed: false });
  expect(await there("rev-parse", BRANCH)).toBe(head);

  await bench.resume(name, committing({ "c.txt": "c\n" }));
  expect((await show()).submitted_branch).toMatchObject({ head, unpushed: true });
  const theirs = await pushByHand({ "theirs.txt": "theirs\n" });
  expect((await submit()).submitted_branch.unpushed).toBe(false);
  expect(await there("rev-list", BRANCH)).toContain(theirs);
  expect(await there("diff", "--name-only", "main", BRANCH)).toBe("a.txt\nb.txt\nc.txt\ntheirs.txt");
  expect(await polls()).toBe(1);
});

test.each(["merge", "squash", "rebase"])(
  "a %s on the origin completes the task, though its branch is gone and its lines have changed since",
  async (way) => {
    const { origin, there, submit, poll, merge } = await protectedMain();
    await submit();
    expect((await poll()).status).toBe("blocked");
    const commit = await merge(way);
    await there("branch", "-D", BRANCH);
    await commitFiles(origin, { "a.txt": "changed since\n" });
    expect(await poll()).toMatchObject({ status: "complete", last_accept: { state: "landed", commit } });
  },
);

test.each(["accept", "submit", "sync"])(
  "a merged branch does not land again by a later %s",
  long,
  async (action) => {
    const { name, there, submit, poll, merge } = await protectedMain();
    await submit();
    const commit = await merge();
    await there("branch", "-D", BRANCH);
    await (action === "accept" ? bench.accept(name) : api.tasks[action].mutate(name));
    const task = await (action === "sync" ? poll() : api.tasks.show.query(name));
    expect(task).toMatchObject({ status: "complete", last_accept: { commit } });
    expect(await there("for-each-ref", "--format=%(objectname)", "refs/heads")).toBe(commit);
    await api.tasks.reopen.mutate(name);
    expect(await poll()).toMatchObject({ status: "blocked", submitted_branch: null });
  },
);

test("a branch that a person mended before the squash completes its task", long, async () => {
  const { submit, poll, merge, pushByHand } = await protectedMain();
  await submit();
  await pushByHand({ "a.txt": "mended\n" });
  expect((await poll()).status).toBe("blocked");
  const commit = await merge();
  expect((await poll()).last_accept).toMatchObject({ commit });
});

test("commits that missed the merge keep the task open, and are submitted in turn", long, async () => {
  const { name, there, submit, poll, merge } = await protectedMain();
  await submit();
  await bench.resume(name, committing({ "a.txt": "mended\n" }));
  await merge();
  await there("branch", "-D", BRANCH);
  expect(await poll()).toMatchObject({ status: "blocked", submitted_branch: { head: null, unpushed: true } });
  await submit();
  expect(await there("diff", "--name-only", `main...${BRANCH}`)).toBe("a.txt");
  await there("merge", "--ff-only", BRANCH);
  expect((await poll()).last_accept.commit).toBe(await there("rev-parse", "main"));
});

test.each(["poll", "sync", "accept"])(
  "a removal that missed the merge outlives the next %s, and lands",
  long,
  async (first) => {
    const { origin, name, there, submit, poll, merge } = await protectedMain();
    await submit();
    await bench.resume(name, committing({ "b.txt": null }));
    await merge();
    await rm(join(origin, ".git/hooks/update"));
    if (first === "poll") expect((await poll()).status).toBe("blocked");
    if (first === "sync") await api.tasks.sync.mutate(name);
    await bench.accept(name);
    expect(await there("show", "--format=", "--name-status", "main")).toBe("D\tb.txt");
  },
);

/** Each leaves b.txt on main, although the task has removed it since its first submit. */
const MISSED_REMOVALS = {
  async "an amend"({ name, merge }, way) {
    await bench.resume(name, async ({ folder }) => {
      await git(folder, "reset", "--quiet", "--hard", "HEAD^");
      await git(folder, "commit", "--amend", "--message", "Add only a.txt");
    });
    await merge(way);
  },
  async "a sync"({ origin, name, merge }, way) {
    await commitFiles(origin, { "early.txt": "early\n" });
    await api.tasks.sync.mutate(name);
    await bench.resume(name, committing({ "b.txt": null }));
    await merge(way);
  },
  async "a second submit"({ name, there, submit, merge }, way) {
    const stale = await there("rev-parse", BRANCH);
    await bench.resume(name, committing({ "b.txt": null }));
    await submit();
    await merge(way, stale);
  },
  async "a person's mend"({ name, merge, pushByHand }, way) {
    await bench.resume(name, committing({ "b.txt": null }));
    await pushByHand({ "a.txt": "mended\n" });
    await merge(way);
  },
};

test.each([
  ["an amend", "squash", "accept"],
  ["an amend", "merge", "submit"],
  ["a sync", "squash", "submit"],
  ["a sync", "merge", "accept"],
  ["a second submit", "squash", "accept"],
  ["a person's mend", "squash", "submit"],
])("with %s, a removal that missed the %s still lands by %s", long, async (cause, way, action) => {
  const place = await protectedMain();
  const { origin, name, there, submit, poll } = place;
  await submit();
  await MISSED_REMOVALS[cause](place, way);
  const merged = await there("rev-parse", "main");
  expect(await poll()).toMatchObject({ status: "blocked", diff_stat: { files: 1, additions: 0 } });
  if (action === "accept") {
    await rm(join(origin, ".git/hooks/update"));
    await bench.accept(name);
  } else {
    await submit();
    expect((await poll()).status).toBe("blocked");
    await there("merge", "--no-edit", BRANCH);
  }
  expect((await poll()).status).toBe("complete");
  expect(await there("diff", "--name-status", merged, "main")).toBe("D\tb.txt");
});

test("a removal that missed the merge of an adopted branch lands", long, async () => {
  const { origin, project, there } = await protectedMain();
  await there("switch", "--quiet", "--create", "topic");
  await commitFiles(origin, { "topic.txt": "topic\n" });
  await there("switch", "--quiet", "main");
  const name = { project, task: (await api.tasks.adopt.mutate({ project, source: "topic" })).code };
  await bench.resume(name, committing({ "b.txt": "b\n" }));
  await api.tasks.submit.mutate(name);
  await bench.resume(name, committing({ "b.txt": null }));
  await there("merge", "--squash", "topic");
  await there("commit", "--message", "Merge the topic");
  await rm(join(origin, ".git/hooks/update"));
  await bench.accept(name);
  expect(await there("show", "--format=", "--name-status", "main")).toBe("D\tb.txt");
});

test.each(["squash", "rebase"])(
  "a task that was submitted twice and then synced is completed by a %s",
  long,
  async (way) => {
    const { origin, name, submit, poll, merge } = await protectedMain();
    await submit();
    await bench.resume(name, committing({ "a.txt": "mended\n", "b.txt": null }));
    await submit();
    await commitFiles(origin, { "early.txt": "early\n" });
    await api.tasks.sync.mutate(name);
    const commit = await merge(way);
    expect(await poll()).toMatchObject({ status: "complete", last_accept: { commit } });
  },
);

test("where the merge changed the work, an accept completes a task that has none left", long, async () => {
  const { origin, name, there, submit, poll } = await protectedMain();
  await submit();
  const commit = await commitFiles(origin, { "merged.txt": "a and b\n" });
  await bench.resume(name, committing({ "a.txt": null, "b.txt": null }));
  expect(await poll()).toMatchObject({
    status: "blocked",
    accept_blockers: [],
    accept_warnings: [{ code: "already_merged" }],
  });
  expect(await bench.accept(name)).toMatchObject({ state: "landed", commit });
  expect(await there("rev-parse", "main")).toBe(commit);
});

test("a secret and an unapproved CI definition are not pushed", long, async () => {
  const { project, name, there, submit } = await protectedMain();
  const value = "deploy-7Hq2Lw9Xc4Vb";
  await api.projects.setVariable.mutate({ project, name: "DEPLOY_KEY", value });
  await bench.resume(name, committing({ ".env": value, ".github/workflows/ci.yml": "on: push\n" }));
  expect((await refusalOf(submit())).message).toMatch(/DEPLOY_KEY.*ci\.yml/s);
  expect((await refusalOf(submit({ override_secret: true }))).message).toContain("ci.yml");
  expect(await there("branch", "--list", BRANCH)).toBe("");
});

test("a neighbour's branch of the same name is left alone", long, async () => {
  const { origin, there, submit } = await protectedMain();
  const neighbour = newProjectName();
  await api.projects.create.mutate({ project: neighbour, origin });
  const twin = await bench.start(neighbour, committing({ "twin.txt": "twin\n" }), { code: "work" });
  const { head } = await submit();
  expect((await refusalOf(api.tasks.submit.mutate(twin))).message).toContain("A task outside this project");
  expect(await there("rev-parse", BRANCH)).toBe(head);
});

test("a hosted project has no origin to submit to", async () => {
  const project = await createHostedProject(server, newProjectName(), FILES);
  const name = await bench.start(project, committing({ "a.txt": "a\n" }));
  expect((await api.tasks.show.query(name)).actions).not.toContain("submit");
  expect((await refusalOf(api.tasks.submit.mutate(name))).message).toContain("no origin to submit to");
});
