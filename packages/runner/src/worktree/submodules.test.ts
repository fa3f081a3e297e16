// @module-tag long
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, createRepository, git } from "@lazy/testkit/repositories";
import { gitmodules, pin } from "@lazy/testkit/submodules";
import { startTask, stepsAgent } from "@lazy/testkit/test-runner";
import { commit, useWorkers } from "@lazy/testkit/workers";
import { afterAll, expect, test } from "vitest";

const allowed = mkdtempSync(join(tmpdir(), "lazy-submodules-"));
const bench = useWorkers({ env: { LAZY_ALLOW_LOCAL_PATHS: allowed } });
afterAll(() => rmSync(allowed, { recursive: true }));

const codes = (reasons) => reasons.map(({ code }) => code);
const sync = (task) => bench.server.api.tasks.sync.mutate(task.ref);

/** A project with `vendor/lib`, which has `deep` by a relative address. */
async function withSubmodules(scripts: Record<string, string>, settings = "") {
  const deep = await createRepository(allowed, { "deep.c": "deep 1\n" });
  const lib = await createRepository(allowed, { "lib.c": "lib 1\n" });
  await pin(lib, "deep", await git(deep, "rev-parse", "HEAD"));
  await commitFiles(lib, gitmodules({ deep: `../${deep.split("/").at(-1)}` }));
  await git(lib, "tag", "v1");
  const made = await createProject(bench.server, { ...stepsAgent(scripts, settings), both: "old\n" });
  await pin(made.origin, "vendor/lib", await git(lib, "rev-parse", "HEAD"));
  await commitFiles(made.origin, gitmodules({ "vendor/lib": lib }));
  const start = () => startTask(bench.server, made.project);
  const bump = async () => pin(made.origin, "vendor/lib", await commitFiles(lib, { "lib.c": "lib 2\n" }));
  return { ...made, lib, deep, start, bump };
}

const READ = "cat vendor/lib/lib.c vendor/lib/deep/deep.c";

test("nested submodules are checked out for turns and the check, follow a sync, and an accept lands only the edit", async () => {
  const { start, origin, bump } = await withSubmodules(
    {
      "1.work": `git submodule -q update --init --recursive; ${READ}; git -C vendor/lib describe --tags; echo a > a; git add -A; git commit -qm A`,
      "2.work": `${READ}; git status --short`,
    },
    `[automation]\naccept_check = "grep 'lib 2' vendor/lib/lib.c && test -f vendor/lib/deep/deep.c"`,
  );
  const task = await start();
  expect((await task.settled()).turn).toMatchObject({ report: "lib 1\ndeep 1\nv1", uncommitted: [] });
  await bump();
  await commitFiles(origin, { other: "" });
  await sync(task);
  expect((await task.unblock()).turn).toMatchObject({ report: "lib 2\ndeep 1", uncommitted: [] });
  await acceptTask(bench.server, task.ref);
  expect(await git(origin, "show", "--format=", "--name-only", "main")).toBe("a");
});

test("work inside a submodule is loose, is saved, and stops holding the accept once it is undone", async () => {
  const { start } = await withSubmodules({
    "1.work": `(cd vendor/lib; ${commit("new.c", "new")}); git commit -qam Bump; echo edited > vendor/lib/deep/deep.c`,
    "1.loose_files": "cat",
    "2.work": `${READ}; git -C vendor/lib log -1 --format=%s`,
    "3.work": `git checkout -q main -- vendor/lib; git submodule -q update --force --recursive; ${commit("a", "a")}`,
  });
  const task = await start();
  const loose = ["vendor/lib/new.c", "vendor/lib/deep/deep.c"];
  const first = await task.settled();
  expect(first.turn.uncommitted).toEqual(loose);
  // The unpublished commit is listed too, if the submodule's origin answers in time.
  expect(first.accept_blockers.filter(({ code }) => code !== "unknown_submodule_commit")).toEqual([
    { code: "loose_files", message: expect.stringContaining("It has work inside a submodule") },
  ]);
  expect(await task.printed()).toContain("These are submodules: vendor/lib, vendor/lib/deep.");

  await bench.changeWorker();
  expect((await task.unblock()).turn).toMatchObject({ report: "lib 1\nedited\nnew.c", uncommitted: loose });
  expect(await task.unblock()).toMatchObject({ accept_blockers: [], diff_stat: { files: 1 } });
});

test("a branch or a stash in a submodule is loose too, and an unpublished commit cannot be pinned by hiding it", async () => {
  const { start } = await withSubmodules({
    "1.work": `cd vendor/lib; git checkout -qb fix; ${commit("new.c", "new")}; cd ../..; git submodule -q update`,
    "2.work":
      "cd vendor/lib; git checkout -q --detach fix; git branch -qD fix; cd ../..; git commit -qam Bump; git submodule -q deinit -f vendor/lib",
  });
  const task = await start();
  expect((await task.settled()).turn.uncommitted).toEqual(["vendor/lib/new.c"]);
  await task.unblock();
  await expect(acceptTask(bench.server, task.ref)).rejects.toThrow(
    "moves the submodule vendor/lib where no clone",
  );
});

test("a submodule that the target turns into a plain folder keeps its files through a sync's conflict", async () => {
  const { start, origin } = await withSubmodules({
    "1.work": commit("both", "task"),
    "2.sync": "echo resolved > both; git commit -qam Resolve",
  });
  const task = await start();
  await task.settled();
  await git(origin, "update-index", "--force-remove", "vendor/lib");
  await commitFiles(origin, { ".gitmodules": null, "vendor/lib/lib.c": "lib 1\n", both: "main\n" });
  await sync(task);
  expect(await task.settled()).toMatchObject({
    diff_stat: { files: 1 },
    turn: { uncommitted: ["vendor/lib/.gitmodules", "vendor/lib/deep/deep.c"] },
  });
});

test("edits in a submodule follow it when a sync moves it", async () => {
  const { start, origin, bump } = await withSubmodules({
    "1.work": "echo mine > vendor/lib/mine.c",
    "2.work": "cat vendor/lib/lib.c",
  });
  const task = await start();
  await task.settled();
  await bump();
  await commitFiles(origin, { other: "" });
  await sync(task);
  expect((await task.unblock()).turn).toMatchObject({ report: "lib 2", uncommitted: ["vendor/lib/mine.c"] });
});

test("a task may move a submodule to a commit that its repository has gained since the last turn", async () => {
  const { start, origin, lib } = await withSubmodules({
    "2.work": "git submodule -q update --remote; git commit -qam Bump",
  });
  const task = await start();
  await task.settled();
  const newer = await commitFiles(lib, { "lib.c": "lib 2\n" });
  expect((await task.unblock()).accept_blockers).toEqual([]);
  await acceptTask(bench.server, task.ref);
  expect(await git(origin, "rev-parse", "main:vendor/lib")).toBe(newer);
});

test("a sync that conflicts brings the submodule along, so that committing everything does not undo its move", async () => {
  const { start, origin, bump } = await withSubmodules({
    "1.work": commit("both", "task"),
    "2.sync": `${READ}; echo resolved > both; git add -A; git commit -qm Resolve`,
  });
  const task = await start();
  await task.settled();
  await bump();
  await commitFiles(origin, { both: "main\n" });
  await sync(task);
  expect(await task.settled()).toMatchObject({
    turn: { report: "lib 2\ndeep 1", uncommitted: [] },
    diff_stat: { files: 1 },
  });
});

test("a submodule that the target has removed leaves the worktree, and what setup built in one is not loose", async () => {
  const { start, origin } = await withSubmodules(
    { "1.work": commit("a", "a"), "2.work": "ls" },
    `[automation]\nsetup = "touch vendor/lib/built || true"`,
  );
  const task = await start();
  expect((await task.settled()).accept_blockers).toEqual([]);
  await git(origin, "update-index", "--force-remove", "vendor/lib");
  await commitFiles(origin, { ".gitmodules": null });
  await sync(task);
  expect((await task.unblock()).turn).toMatchObject({
    report: "README.md\na\nboth\nlazy.toml",
    uncommitted: [],
  });
});

test("a submodule that cannot be had is named to the agent and by doctor, and the task runs, and gets it once it can", async () => {
  const { start, project, origin, lib } = await withSubmodules({
    "1.work": `cat; ${commit("a", "a")}`,
    "2.work": "cat vendor/lib/lib.c",
  });
  await git(lib, "checkout", "-qb", "unpushed");
  const elsewhere = await createRepository(allowed, {});
  await git(elsewhere, "pull", "-q", lib, "unpushed");
  const unpushed = await commitFiles(elsewhere, { "lib.c": "lib 2\n" });
  await pin(origin, "vendor/lib", unpushed);
  await pin(origin, "data", unpushed);
  await commitFiles(origin, gitmodules({ "vendor/lib": lib, data: bench.server.env.LAZY_DATA_DIR }));

  const task = await start();
  const { turn, accept_blockers } = await task.settled();
  const causes = [
    `has no commit ${unpushed}. Push that commit`,
    "no repository in a folder of LAZY_ALLOW_LOCAL_PATHS",
  ];
  const { checks } = await bench.server.api.projects.doctor.query({ project });
  for (const cause of causes) {
    expect(turn.report).toContain(cause);
    expect((await task.notices()).join()).toContain(cause);
    expect(checks.find(({ name }) => name === "Submodules")?.message).toContain(cause);
  }
  expect(accept_blockers).toEqual([]);

  await git(elsewhere, "push", "-q", lib, "HEAD:refs/pull/1/head");
  expect((await task.unblock()).turn.report).toBe("lib 2");
});

test("files that the agent writes into an empty submodule's folder are loose", async () => {
  const { project, origin } = await createProject(bench.server, stepsAgent({ "1.work": "echo x > gone/x" }));
  await pin(origin, "gone", "1".repeat(40));
  await commitFiles(origin, gitmodules({ gone: join(allowed, "nothing") }));
  const task = await startTask(bench.server, project);
  expect((await task.settled()).turn.uncommitted).toContain("gone/x");
});

test("a task's own .gitmodules is protected, and Lazy fetches nothing that only it names", async () => {
  const other = await createRepository(allowed, { secret: "not for this project\n" });
  const link = `160000,${await git(other, "rev-parse", "HEAD")},other`;
  const { task } = await bench.start({
    "1.work": `printf '[submodule "other"]\\npath = other\\nurl = ${other}\\n' > .gitmodules; mkdir other
      git update-index --add --cacheinfo ${link}; git add .gitmodules; git commit -qm Add`,
    "2.work": "ls other",
  });
  expect(codes((await task.settled()).accept_blockers)).toEqual(["protected_files"]);
  expect((await task.unblock()).turn.report).toBe("");
  expect((await task.notices()).join()).toContain("Lazy fetches only the submodules that main names");
});

test("gitlinks are carried through a turn, a sync's conflict and an accept, whichever side moves them", async () => {
  const link = (digit, path) => `160000,${digit.repeat(40)},${path}`;
  const agent = stepsAgent({
    "1.work": `git update-index --cacheinfo ${link("2", "ours")}; echo task > both; git add -A; git commit -qm Work`,
    "2.sync": "echo resolved > both; git add -A; git commit -qm Resolve",
  });
  const { project, origin } = await createProject(bench.server, agent);
  for (const path of ["kept", "ours", "theirs"]) await pin(origin, path, "1".repeat(40));
  await commitFiles(origin, { both: "old\n", ...gitmodules({ ours: join(allowed, "nothing") }) });
  const task = await startTask(bench.server, project);
  await task.settled();
  for (const path of ["theirs", "added"]) await pin(origin, path, "3".repeat(40));
  await commitFiles(origin, { both: "main\n" });

  await sync(task);
  expect((await task.settled()).turn).toMatchObject({ kind: "sync", ending: "undeclared", uncommitted: [] });
  await acceptTask(bench.server, task.ref);

  const entries = await git(origin, "ls-tree", "--format=%(objectmode),%(objectname),%(path)", "main");
  expect(entries.split("\n").filter((entry) => entry.startsWith("160000"))).toEqual([
    link("3", "added"),
    link("1", "kept"),
    link("2", "ours"),
    link("3", "theirs"),
  ]);
});

test("an install sees the files of submodules, and what it adds there is not loose", async () => {
  const { start } = await withSubmodules(
    { "1.work": "cat vendor/lib/deep/built/deep.c; git status --short" },
    `[automation]\ninstall = "cd vendor/lib/deep; mkdir built; cp deep.c built"\ninstall_inputs = ["*.c"]`,
  );
  expect((await (await start()).settled()).turn).toMatchObject({ report: "deep 1", uncommitted: [] });
});
