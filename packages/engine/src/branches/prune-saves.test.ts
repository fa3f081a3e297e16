// @module-tag long
import { randomBytes } from "node:crypto";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { takeSharedLock } from "@lazy/git/object-lock";
import { listObjects, removeObjects } from "@lazy/git/remove-objects";
import { repositoryBytes } from "@lazy/git/repository";
import { packRepository, readRefs, unpackRepository } from "@lazy/git/snapshot";
import { refusalOf } from "@lazy/testkit/api-client";
import { startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { LFS_RULE, objectOf } from "@lazy/testkit/lfs";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { tidyTask } from "../features/tasks/tidy-task";
import { BACKUP_LOCK } from "../kernel/backup-lock";
import { findFile } from "../kernel/files/file-store";
import { requireRoom } from "../kernel/files/repository-room";
import { repoOf } from "../kernel/places";
import { pruneSaves } from "./prune-saves";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { api, engine } = server;

const MB = 1024 ** 2;

async function startSaving(files = {}) {
  const { project } = await createProject(server, files);
  const { run, name } = await startByHand(server, project);
  const { id } = run.project;
  const repo = repoOf(engine, id);
  return {
    project,
    id,
    repo,
    run,
    name,
    save: (written) => run.write(written).then(() => run.save()),
    async end(ending = run) {
      while (await ending.finish());
      await tidyTask(engine, run.task.id);
    },
    /** Gives the megabytes that are left. It leaves alone what was written in the last second. */
    async prune() {
      await expect.poll(() => pruneSaves(engine, id), { interval: 500 }).toBe("done");
      await git(repo, "fsck", "--full", "--no-dangling");
      return Math.floor((await repositoryBytes(repo)) / MB);
    },
  };
}

test("only the last of a log's saves stays, a deleted dump goes, and the next turn gets its files", async () => {
  const { id, name, save, end, prune } = await startSaving();
  await save({ dump: randomBytes(3 * MB), steady: randomBytes(MB) });
  await save({ dump: null });
  for (const _ of [1, 2, 3]) await save({ log: randomBytes(MB) });
  expect(await engine.db.outbox.count({ where: { job: "project.prune", subjectId: id } })).toBeGreaterThan(0);
  expect(await prune()).toBe(2);
  await end();
  expect(await prune()).toBe(2);

  await api.tasks.resume.mutate(name);
  const { run } = await takeTurn(server);
  await run.git("fetch", "--quiet", "origin", run.loose.ref);
  expect(await run.git("ls-tree", "--name-only", "FETCH_HEAD")).toMatch(/log\nsteady/);
  await end(run);
  expect(await prune()).toBe(0);
});

test("what a commit, another branch or a commit with no ref yet shares with a save stays, packed or not", async () => {
  const { repo, run, project, save, end, prune } = await startSaving();
  const [committed, elsewhere, unnamed] = [1, 2, 3].map(() => randomBytes(MB));
  await save({ committed, elsewhere, unnamed, junk: randomBytes(2 * MB) });
  await git(repo, "gc", "--quiet");
  const blob = await run.git("hash-object", "unnamed");
  await git(repo, "update-index", "--add", "--cacheinfo", `100644,${blob},unnamed`);
  const accepted = await git(repo, "commit-tree", "-m", "An accept's", await git(repo, "write-tree"));

  const other = (await startByHand(server, project)).run;
  await other.commit({ elsewhere });
  await other.commit({ elsewhere: null });
  await end(other);
  await run.commit({ committed });
  await run.write({ elsewhere: null, unnamed: null, junk: null });
  await end();
  expect(await prune()).toBe(3);
  expect(await git(repo, "cat-file", "-s", `${accepted}:unnamed`)).toBe(String(MB));
});

test("nothing goes while a transfer or a backup runs, yet no quota counts it; a save from before the list is found", async () => {
  const { id, repo, run, end, prune } = await startSaving();
  await run.commit({ dump: randomBytes(2 * MB) }, "Uncommitted files, but for huge");
  await run.push();
  await run.git("reset", "--quiet", "--hard", "HEAD^");
  await end();
  await rm(join(repo, "lazy-saves"), { recursive: true });
  const isLeft = async () =>
    (await pruneSaves(engine, id)) !== "done" && (await repositoryBytes(repo)) > 2 * MB;

  const release = await takeSharedLock(repo);
  expect(await isLeft()).toBe(true);
  await release();
  await engine.db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock_shared(${BACKUP_LOCK}::bigint)`;
    expect(await isLeft()).toBe(true);
  });
  engine.env.repositoryMb = 1;
  onTestFinished(() => {
    engine.env.repositoryMb = null;
  });
  expect(await requireRoom(engine, id)).toBeGreaterThan(MB / 2);
  expect(await prune()).toBe(0);
});

test("a removal that was cut off holds nothing up, and is done again", async () => {
  const { id, repo, run, save, end, prune } = await startSaving();
  await save({ dump: randomBytes(2 * MB) });
  const { looseCommit } = await engine.db.branch.findUniqueOrThrow({ where: { taskId: run.task.id } });
  const tree = await git(repo, "rev-parse", `${looseCommit}^{tree}`);
  await run.write({ dump: null });
  await end();
  const file = `objects/${tree.slice(0, 2)}/${tree.slice(2)}`;
  await mkdir(join(repo, "objects/lazy-aside"));
  await rename(join(repo, file), join(repo, "objects/lazy-aside", encodeURIComponent(file)));
  engine.env.repositoryMb = 10;
  onTestFinished(() => {
    engine.env.repositoryMb = null;
  });
  expect(await requireRoom(engine, id)).toBeGreaterThan(7 * MB);
  expect(await prune()).toBe(0);
});

test.each(["loose", "packed"])("a %s save that gains a ref at the last moment stays, once", async (kind) => {
  const { repo, run, save, end } = await startSaving();
  await save({ dump: randomBytes(MB) });
  const { looseCommit } = await engine.db.branch.findUniqueOrThrow({ where: { taskId: run.task.id } });
  if (kind === "packed") await git(repo, "gc", "--quiet");
  await run.write({ dump: null });
  await end();
  await sleep(1100);
  const files = () => readdir(join(repo, "objects/pack"));
  const before = await files();
  const isRemoved = await removeObjects(repo, {
    candidates: await listObjects(repo, [looseCommit, `^${looseCommit}^`]),
    extraRoots: async () => [],
    canProceed: () => git(repo, "update-ref", "refs/heads/late", looseCommit).then(() => true),
    afterRemoval: async () => {},
  });
  expect(isRemoved).toBe(false);
  expect(await git(repo, "cat-file", "-s", "late:dump")).toBe(String(MB));
  expect(await files()).toEqual(before);
});

test("a backup leaves out a superseded save, and keeps the current one and a commit with no ref", async () => {
  const { repo, run, save, end } = await startSaving();
  await save({ log: randomBytes(3 * MB) });
  await save({ log: randomBytes(MB) });
  await end();
  const unnamed = await git(repo, "commit-tree", "-m", "An accept's", `${run.branch.name}^{tree}`);
  const [refs, pack, copy] = [await readRefs(repo), `${run.folder}.pack`, `${run.folder}.git`];
  await packRepository(repo, refs, pack);
  await unpackRepository(copy, refs, pack);
  expect(Math.floor((await repositoryBytes(copy)) / MB)).toBe(1);
  expect(await git(copy, "cat-file", "-t", unnamed)).toBe("commit");
});

test("an LFS object that only superseded saves point to goes when the turn ends, unless a push has been told that Lazy has it", async () => {
  const { id, project, run, save, end, prune } = await startSaving(LFS_RULE);
  await run.git("lfs", "install", "--local");
  const [first, promised, last] = [1, 2, 3].map(() => randomBytes(100_000));
  for (const content of [first, promised, last]) await save({ "art.bin": content });
  const stored = () =>
    Promise.all(
      [first, promised, last].map(async (one) => Boolean(await findFile(engine.env, id, objectOf(one)))),
    );
  await prune();
  expect(await stored()).toEqual([true, true, true]);

  await fetch(`${server.url}/git/${project}.git/info/lfs/objects/batch`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${server.runnerToken}`,
      "lazy-lease": `${(await startByHand(server, project)).run.lease.run_id}.1`,
    },
    body: JSON.stringify({ operation: "upload", objects: [objectOf(promised)] }),
  });
  await end();
  await prune();
  expect(await stored()).toEqual([false, true, true]);
});

test("a team past LAZY_TEAM_DISK_MB starts nothing in any project until it is raised, and other teams go on", async () => {
  await api.teams.create.mutate({ team: "large" });
  const { origin } = await createProject(server, { "large.dat": randomBytes(600_000) });
  for (const project of ["large/one", "large/two"]) await api.projects.create.mutate({ project, origin });
  await api.tasks.create.mutate({ project: "large/one", goal: "Work" });
  const start = () => api.tasks.start.mutate({ project: "large/one", task: "work" });
  engine.env.teamDiskMb = 1;
  onTestFinished(() => {
    engine.env.teamDiskMb = null;
  });
  expect(await refusalOf(start())).toMatchObject({
    code: "over_limit",
    message: expect.stringContaining("LAZY_TEAM_DISK_MB"),
  });
  await api.teams.create.mutate({ team: "small" });
  await api.projects.create.mutate({ project: "small/one", origin });
  engine.env.teamDiskMb = 0;
  expect(await start()).toMatchObject({ status: "working" });
});
