// @module-tag long
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { leaseRefs } from "@lazy/core/runner/lease-refs";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles, type Files, git } from "@lazy/testkit/repositories";
import {
  shellAgent,
  startTask,
  startTestRunner,
  type TestRunner,
  type TestTask,
} from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, test } from "vitest";

let server: TestServer;
let runner: TestRunner;
beforeAll(async () => {
  server = await startTestServer();
  runner = startTestRunner(server);
});
afterAll(async () => {
  await runner.stop();
  await server.close();
});

async function start(turns: string[], files: Files = {}, branch?: string) {
  const { project } = await createProject(server, { ...shellAgent(...turns), ...files }, branch);
  return startTask(server, project);
}
async function changeRunner(dir?: string) {
  await runner.stop();
  runner = startTestRunner(server, { dir, slots: 20 });
}
const add = (name: string) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`;
const changed = async (task: TestTask) => {
  const { base, head } = await task.settled();
  return (await task.git("diff", "--name-only", `${base}`, `${head}`)).split("\n");
};

test("the worktree is on the task's branch, with the target beside it, whatever that is called", async () => {
  const task = await start(
    ["pwd; git branch --show-current; git status --short; git rev-parse origin/rel/é#2"],
    {},
    "rel/é#2",
  );
  const { turn, branch, base } = await task.settled();
  expect(turn.report).toBe(`/workspace\n${branch}\n${base}`);
});

test("loose files stay off the branch and come back uncommitted on another runner; ignored ones stay only on the same", async () => {
  const leave = `${add("kept")}; printf '\\0\\377' > '日本 "語"'; ln -s /etc/passwd link; chmod +x tool; rm README.md; touch cache`;
  const look = `git -c core.quotePath=false status --short --ignored; od -An -tx1 日本*; readlink link`;
  const task = await start([leave, look, look], { ".gitignore": "cache\n", tool: "" });
  const first = await task.settled();
  expect(first.turn.uncommitted).toEqual(["README.md", "link", "tool", '日本 "語"']);
  expect(await changed(task)).toEqual(["kept"]);

  const warm = (await task.unblock()).turn.report;
  await changeRunner();
  const cold = await task.unblock();
  expect(warm).toMatch(/D README.md\n M tool\n\?\? link\n.*!! cache\n 00 ff\n\/etc\/passwd$/s);
  expect(cold.turn.report).toBe(warm?.replace("!! cache\n", ""));
  expect(cold.head).toBe(first.head);
});

test("a worktree that another runner has overtaken catches up, and keeps its ignored files", async () => {
  const task = await start(
    [`${add("one")}; touch cache old`, `${add("two")}; mv old new`, "ls; git status --short"],
    { ".gitignore": "cache\n" },
  );
  await task.settled();
  const { dir } = runner;
  await changeRunner();
  await task.unblock();
  await changeRunner(dir);
  expect((await task.unblock()).turn.report).toBe("README.md\ncache\nlazy.toml\nnew\none\ntwo\n?? new");
});

test("loose files are carried over when the server has merged the head that they were made on", async () => {
  const turns = [
    `git reset -q --hard HEAD~; ${add("own")}; echo more >> README.md`,
    "ls; git status --short",
  ];
  const { project, origin } = await createProject(server, shellAgent(...turns));
  await commitFiles(origin, { theirs: "" });
  const task = await startTask(server, project);
  await task.settled();
  expect((await task.unblock()).turn.report).toBe("README.md\nlazy.toml\nown\ntheirs\n M README.md");
});

test.each([
  ["amends", `${add("a")}; touch b; git add b; git commit -q --amend -m ab`],
  ["rebases", `${add("a")}; ${add("b")}; git rebase -q --force-rebase origin/main`],
  ["detaches HEAD", `${add("a")}; git checkout -q --detach; ${add("b")}`],
  ["switches to a new branch", `${add("a")}; git checkout -qb other; ${add("b")}`],
  ["commits on the target", `${add("a")}; git checkout -q main; ${add("b")}`],
  ["renames its branch", `${add("a")}; git branch -m other; ${add("b")}`],
  ["looks at an old commit", `${add("a")}; ${add("b")}; git checkout -q HEAD~2`],
])("an agent that %s keeps its commits, and is on its branch in the next turn", async (_, script) => {
  const task = await start([script, "git branch --show-current; git status --short; ls a b"]);
  expect(await changed(task)).toEqual(["a", "b"]);
  const { turn, branch, base } = await task.unblock();
  expect(turn.report).toBe(`${branch}\na\nb`);
  expect(await task.git("rev-parse", "main")).toBe(base);
});

test("commits left on a side branch or a detached HEAD are offered to the next turn, on any runner", async () => {
  const wander = `own=$(git branch --show-current); git checkout -qb side; ${add("aside")}; git checkout -q --detach $own; ${add("adrift")}; git checkout -q $own; ${add("own")}`;
  const task = await start([wander, "git log --format=%s $(grep -o 'refs/lazy/[a-z0-9/-]*')"]);
  expect(await changed(task)).toEqual(["own"]);
  await changeRunner();
  expect((await task.unblock()).turn.report?.split("\n")).toEqual(
    expect.arrayContaining(["aside", "adrift"]),
  );
});

test("hooks, monitors and filters that the agent plants do not run for Lazy's own git", async () => {
  const plant = `${add("a")}; git checkout -q --detach
    printf '#!/bin/sh\\ntouch /workspace/ran; cat\\n' > .git/trap; chmod +x .git/trap
    for hook in reference-transaction post-index-change post-checkout pre-push; do cp .git/trap .git/hooks/$hook; done
    for scope in --local --global; do git config $scope core.fsmonitor .git/trap; git config $scope filter.trap.clean .git/trap; done
    echo '* filter=trap' > .gitattributes; touch .git/index.lock`;
  const task = await start([
    plant,
    "ls ran .git/index.lock 2>&1 | grep -c 'No such'; git status > /dev/null; ls ran",
  ]);
  expect((await task.settled()).turn).toMatchObject({
    ending: "undeclared",
    uncommitted: [".gitattributes"],
  });
  expect((await task.unblock()).turn.report).toBe("2\nran");
});

test("a malformed commit never reaches the server, and the turn says why", async () => {
  const forge = `git update-ref HEAD $(printf 'tree %s\\nparent %s\\nauthor nobody\\ncommitter nobody\\n\\nBad\\n' $(git write-tree) $(git rev-parse HEAD) | git hash-object -w -t commit --literally --stdin)`;
  const { turn, commits } = await (await start([forge])).settled();
  expect(turn).toMatchObject({
    ending: "crashed",
    problem: expect.stringMatching(/could not be saved.*missingEmail/s),
  });
  expect(commits).toEqual([]);
});

test("a first commit stores only what changed, and sees a change that keeps a file's size", async () => {
  const files = Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`file-${at}`, `old ${at}\n`]));
  const task = await start(["echo new 7 > file-7; git commit -qam Change; git count-objects"], files);
  // The file, its folder and the commit.
  expect((await task.settled()).turn.report).toMatch(/^3 objects/);
  expect(await changed(task)).toEqual(["file-7"]);
});

test("a push that meets the lock of a killed git waits until the server clears it", async () => {
  const task = await start([`echo waiting; until [ -e .git/go ]; do sleep 0.1; done; ${add("kept")}`]);
  await expect.poll(task.printed, { timeout: 60_000 }).toContain("waiting");
  const run = await server.engine.db.run.findFirstOrThrow({ where: { taskId: task.id } });
  const ref = leaseRefs({ run_id: run.id, attempt: run.attempt }).head;
  const lock = join(await task.git("rev-parse", "--absolute-git-dir"), `${ref}.lock`);
  mkdirSync(dirname(lock), { recursive: true });
  writeFileSync(lock, "");
  const nearlyStale = new Date(Date.now() - 27_000);
  utimesSync(lock, nearlyStale, nearlyStale);
  writeFileSync(join(task.worktree(runner.dir), ".git/go"), "");
  expect((await task.settled()).turn.ending).toBe("undeclared");
  expect(await changed(task)).toEqual(["kept"]);
});

test("a worktree whose repository the agent removed is set aside with its files, and the task goes on", async () => {
  const task = await start(["echo precious > note; rm -rf .git", "git status --short --branch"]);
  expect((await task.settled()).turn.ending).toBe("crashed");
  const { turn, branch } = await task.unblock();
  expect(turn.report).toBe(`## ${branch}`);
  const [aside] = readdirSync(join(runner.dir, "set-aside"));
  expect(readFileSync(join(runner.dir, "set-aside", aside, "work/note"), "utf8")).toBe("precious\n");
});

test("a turn that finds the worker's disk full says so, and its worktree stays in place", async () => {
  const task = await start(["mkdir cache; touch cache/kept", "", "ls cache"], { ".gitignore": "cache\n" });
  await task.settled();
  const nextState = join(task.worktree(runner.dir), "../state.json.new");
  symlinkSync("/dev/full", nextState);
  expect((await task.unblock()).turn).toMatchObject({
    ending: "crashed",
    problem: expect.stringContaining("A disk is full"),
  });
  rmSync(nextState);
  expect((await task.unblock()).turn.report).toBe("kept");
});

test("a submodule's gitlink survives a commit of everything", async () => {
  const { project, origin } = await createProject(
    server,
    shellAgent("touch a; git add -A; git commit -qm a"),
  );
  await git(origin, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
  await git(origin, "commit", "-m", "Add a submodule");
  const task = await startTask(server, project);
  expect(await changed(task)).toEqual(["a"]);
  expect((await task.show()).turns[0].uncommitted).toEqual([]);
});

test("twenty tasks start at once on a cold runner, and a finished one's worktree is removed", {
  tags: "long",
}, async () => {
  const { project } = await createProject(server, shellAgent(add("$LAZY_TASK")));
  await runner.stop();
  const tasks: TestTask[] = [];
  for (let count = 0; count < 20; count++) tasks.push(await startTask(server, project));
  await changeRunner();
  for (const task of tasks) expect(await changed(task)).toEqual([(await task.show()).code]);

  await server.api.tasks.close.mutate(tasks[0].ref);
  await expect.poll(() => existsSync(tasks[0].worktree(runner.dir))).toBe(false);
  expect(existsSync(tasks[1].worktree(runner.dir))).toBe(true);
});
