// @module-tag long
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTask, stepsAgent } from "@lazy/testkit/test-runner";
import { commit, useWorkers } from "@lazy/testkit/workers";
import { describe, expect, test } from "vitest";

const bench = useWorkers();
const setUpWith = (command: string) => ({ settings: `[automation]\nsetup = ${JSON.stringify(command)}` });
const sync = (task) => bench.server.api.tasks.sync.mutate(task.ref);
const landed = (origin: string) => git(origin, "show", "--format=", "--name-only", "main");

describe("what setup leaves", () => {
  const INSTALL = `echo ran >> ~/runs; mkdir -p "venv/odd [dir]"; echo tool > venv/tool; echo x > 'a *b'; echo rewritten > deps.lock`;

  test("outlasts a clean sync, which writes only the file that changed", async () => {
    const many = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`src/${at}`, `${at}\n`]));
    const hooks = `${INSTALL}; git config core.hooksPath .husky; cp hook .git/hooks/pre-commit; echo mine >> .git/info/exclude; touch mine`;
    const { task, origin } = await bench.start(
      {
        "1.work": commit("own", "own"),
        "2.work":
          "git config core.hooksPath; cat .git/hooks/pre-commit venv/tool deps.lock src/7 ~/runs; ls mine",
      },
      { ...many, hook: "a hook\n", "deps.lock": "old\n" },
      setUpWith(hooks),
    );
    expect((await task.settled()).turn).toMatchObject({ ending: "undeclared", uncommitted: [] });
    const folder = task.worktree(bench.runner.dir);
    const stamps = () =>
      readdirSync(folder, { recursive: true })
        .filter((path) => !path.startsWith(".git") && statSync(join(folder, path)).isFile())
        .map((path) => `${path} ${statSync(join(folder, path)).ctimeMs}`);
    const before = stamps();

    await commitFiles(origin, { "src/7": "seven\n" });
    await sync(task);
    expect((await task.unblock()).turn).toMatchObject({
      report: ".husky\na hook\ntool\nrewritten\nseven\nran\nmine",
      uncommitted: [],
    });
    expect(stamps().filter((stamp) => !before.includes(stamp))).toEqual([expect.stringMatching(/^src\/7 /)]);
    await acceptTask(bench.server, task.ref);
    expect(await landed(origin)).toBe("own");
  });

  test("is not swept up by git add -A, and is rebuilt once it has been deleted", async () => {
    const { task } = await bench.start(
      {
        "1.work": "echo a > a; git add -A; git commit -qm A; rm -r venv",
        "2.work": "cat venv/tool ~/runs",
      },
      { "deps.lock": "old\n" },
      setUpWith(INSTALL),
    );
    expect(await task.settled()).toMatchObject({ diff_stat: { files: 1 }, accept_blockers: [] });
    expect((await task.unblock()).turn).toMatchObject({ report: "tool\nran\nran", uncommitted: [] });
  });

  test("is loose where the agent has touched it, on any worker and after setup has run again", async () => {
    const { task } = await bench.start(
      {
        "1.work": "echo mine > venv/mine; echo x > venv/a.pyc; echo edited >> deps.lock",
        "1.loose_files": "cat; git status --short",
        "2.work": "cat venv/mine ~/runs",
        "3.work": "cat venv/mine",
      },
      { "deps.lock": "old\n", ".gitignore": "*.pyc\n" },
      setUpWith(INSTALL),
    );
    const loose = ["deps.lock", "venv/mine"];
    expect((await task.settled()).turn.uncommitted).toEqual(loose);
    expect(await task.printed()).toMatch(/git add --force.* M deps.lock\n$/s);
    expect((await task.unblock()).turn).toMatchObject({ report: "mine\nran\nran", uncommitted: loose });
    await bench.changeWorker();
    expect((await task.unblock()).turn).toMatchObject({ report: "mine", uncommitted: loose });
  });

  test("gives way to a sync that brings a new version of the file, and to its conflict", async () => {
    const { task, origin } = await bench.start(
      {
        "1.work": commit("both", "task"),
        "2.sync": "git status --short; echo resolved > both; git commit -qam Resolve",
      },
      { "deps.lock": "old\n", both: "old\n" },
      setUpWith(INSTALL),
    );
    await task.settled();
    await commitFiles(origin, { "deps.lock": "new\n", both: "main\n" });
    await sync(task);
    expect(await task.settled()).toMatchObject({
      turn: { report: "UU both\nM  deps.lock", uncommitted: [] },
      diff_stat: { files: 1 },
    });
  });
});

test("files that are older than their eol rule are never loose, and no commit takes them along", async () => {
  const agent = stepsAgent({
    "1.work": "touch *.txt *.bat; echo a > a; git add -A; git commit -qm A; sleep 1; git status",
    "2.work": "touch *.txt *.bat; git add -A; git status --short; printf 'more\\r\\n' >> 'old one.txt'",
  });
  const files = { "old one.txt": "one\r\ntwo\r\n", "mixed.bat": "one\r\ntwo\n" };
  const { project, origin } = await createProject(bench.server, { ...agent, ...files });
  await commitFiles(origin, { ".gitattributes": "*.txt text eol=lf\n*.bat text eol=crlf\n" });
  const task = await startTask(bench.server, project);
  expect(await task.settled()).toMatchObject({ diff_stat: { files: 1 }, accept_blockers: [] });

  await commitFiles(origin, { other: "" });
  await sync(task);
  expect((await task.unblock()).turn).toMatchObject({ report: "", uncommitted: ["old one.txt"] });
});

test("a worktree has the origin's tags and branches, follows them, and sees no other task's branch", async () => {
  const look = `git describe --tags; git diff --name-only main...; git symbolic-ref refs/remotes/origin/HEAD
    git fetch -q --prune; git for-each-ref --format='%(refname:lstrip=1)'`;
  const agent = stepsAgent({
    "1.work": `${commit("own", "own")}; git tag mine main; ${look}`,
    "2.work": look,
  });
  const { project, origin } = await createProject(bench.server, agent);
  await git(origin, "tag", "-a", "-m", "First", "v1.0");
  await git(origin, "branch", "release");
  await (await startTask(bench.server, project, { code: "other" })).settled();
  const task = await startTask(bench.server, project, { code: "own" });
  const head = [
    expect.stringMatching(/^v1\.0-1-g/),
    "own",
    "refs/remotes/origin/main",
    "heads/lazy/own",
    "heads/main",
  ];
  const refs = (...more) => [...head, "remotes/origin/HEAD", "remotes/origin/main", ...more];
  expect((await task.settled()).turn.report?.split("\n")).toEqual(
    refs("remotes/origin/release", "tags/mine", "tags/v1.0"),
  );

  await git(origin, "branch", "-m", "release", "release/2.0");
  await commitFiles(origin, { newer: "" });
  await git(origin, "tag", "v2.0");
  const later = await task.unblock();
  expect(later.turn.report?.split("\n")).toEqual(
    refs("remotes/origin/release/2.0", "tags/mine", "tags/v1.0", "tags/v2.0"),
  );
  expect(later.rescued_work).toEqual([]);
});

test("an agent that ends on another of the origin's branches has only looked at it", async () => {
  const agent = stepsAgent({ "1.work": `${commit("own", "own")}; git checkout -q feature` });
  const { project, origin } = await createProject(bench.server, agent);
  await git(origin, "checkout", "-qb", "feature");
  await commitFiles(origin, { unfinished: "" });
  await git(origin, "checkout", "-q", "main");
  const task = await startTask(bench.server, project);
  expect(await task.settled()).toMatchObject({
    diff_stat: { files: 1 },
    accept_blockers: [],
    accept_warnings: [{ code: "no_check" }],
  });
});

test("a subtask sees its parent's branch as its target, also after git fetch", async () => {
  const { task, project } = await bench.start({
    "do-the-work.work": commit("parent", "parent"),
    "child.work":
      "git fetch -q --prune; git log -1 --format=%s origin/lazy/do-the-work; git diff --name-only main",
  });
  await task.settled();
  const child = await startTask(bench.server, project, { code: "child", parent: task.id });
  expect((await child.settled()).turn.report).toBe("parent\nparent");
});

test("a worktree follows a renamed default branch, and keeps no stale copy of the old one", async () => {
  const agent = stepsAgent({ "2.work": "git for-each-ref --format='%(refname:lstrip=1) %(symref)' | xargs" });
  const { project, origin } = await createProject(bench.server, agent, "master");
  const task = await startTask(bench.server, project, { code: "own" });
  await task.settled();
  await git(origin, "branch", "-m", "main");
  expect((await task.unblock()).turn.report).toBe(
    "heads/lazy/own heads/main remotes/origin/HEAD refs/remotes/origin/main remotes/origin/main",
  );
});

test("git works in a worktree that seems to be another user's, as under Docker Desktop", async () => {
  const { task } = await bench.start({
    "1.work": "GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git rev-parse --show-toplevel",
  });
  expect((await task.settled()).turn.report).toBe("/workspace");
});
