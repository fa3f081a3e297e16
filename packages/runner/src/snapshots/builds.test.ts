// @module-tag long
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { acceptTask } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import {
  COMMIT,
  INSTALL,
  installingProject,
  large,
  snapshotsOf,
  VERSIONS,
} from "@lazy/testkit/snapshot-projects";
import { markedSleep, startTask, startTestRunner, type TestTask } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { readBounds } from "../bounds";
import { surveyed } from "./is-intact";

const server = await startTestServer();
afterAll(() => server.close());
const { projects, settings, tasks } = server.api;

function useRunner(variables = {}, options = {}) {
  const runner = startTestRunner(server, { bounds: readBounds(variables), ...options });
  onTestFinished(() => runner.stop());
  return runner;
}

const start = async (scripts, automation = {}, files = {}) =>
  startTask(server, (await installingProject(server, scripts, automation, files)).project);
const inEveryTurn = (script: string) =>
  Object.fromEntries([1, 2, 3, 4, 5].map((turn) => [`${turn}.work`, script]));
const AWAIT_GO = "echo Waiting; until [ -e /tmp/go ]; do sleep 0.1; done";
const untilWaiting = (task: TestTask) => expect.poll(task.printed).toContain("Waiting");
const go = (folder: string) => writeFileSync(join(folder, "tmp/go"), "");

test("runs that need one snapshot wait for a single install, which outlives the run that began it", async () => {
  const runner = useRunner();
  const first = await start(inEveryTurn("cat deps/build"), { install: `${AWAIT_GO}; ${INSTALL}` });
  await untilWaiting(first);
  const others = [await startTask(server, first.ref.project), await startTask(server, first.ref.project)];
  for (const task of others) await untilWaiting(task);
  await tasks.stop.mutate(first.ref);
  expect((await first.settled()).turn.ending).toBe("stopped");
  expect(snapshotsOf(runner, first)).toHaveLength(1);
  go(snapshotsOf(runner, first)[0]);

  const turns = [await others[0].settled(), await others[1].settled(), await first.unblock()].map(
    ({ turn }) => turn,
  );
  expect(turns.map(({ snapshot }) => snapshot.warm)).toEqual([false, false, true]);
  expect(new Set(turns.map(({ report }) => report))).toEqual(
    new Set([expect.stringMatching(/^[0-9a-f]{16}$/)]),
  );
});

test("an install sees its files and the variables, and no other file, no .git and no task", async () => {
  useRunner();
  const install = 'find . ! -type d | sort; cat api/link.lock; ./tools/run; echo "$TOKEN $LAZY_TASK."';
  const { project } = await installingProject(
    server,
    {
      "1.work": "ln -s ../deps.lock api/link.lock; ln deps.lock same.lock; chmod +x tools/run; touch .npmrc",
    },
    { install: `[ -x tools/run ] || exit 0; ${install}`, install_inputs: ["/tools/", "!fixtures/"] },
    {
      "api/go.mod": "",
      "api/main.go": "",
      "tools/run": "echo Ran",
      "fixtures/package.json": "",
      ".gitignore": ".npmrc",
    },
  );
  await projects.setVariable.mutate({ project, name: "TOKEN", value: "hunter2-hunter2" });
  const task = await startTask(server, project);
  await task.settled();
  const { turn } = await task.unblock();
  expect(await task.printed()).toBe(
    "./api/go.mod\n./api/link.lock\n./deps.lock\n./same.lock\n./tools/run\nv1\nRan\n*** .\n",
  );
  expect(turn.snapshot).toMatchObject({
    reason: "files",
    paths: ["api/link.lock", "same.lock", "tools/run"],
  });
});

test("a project that changes its install or drops it keeps nothing of the old one", async () => {
  useRunner();
  const task = await start(inEveryTurn("ls; ls ~/.local/bin || true"));
  await task.settled();
  const { project } = task.ref;
  await settings.save.mutate({ project, toml: 'automation.install = "touch other"' });
  expect((await task.unblock()).turn).toMatchObject({
    report: "README.md\ndeps.lock\nlazy.toml\nother",
    snapshot: { reason: "command" },
  });
  await settings.save.mutate({ project, toml: 'automation.install = ""' });
  expect((await task.unblock()).turn).toMatchObject({
    report: "README.md\ndeps.lock\nlazy.toml",
    snapshot: null,
  });
});

describe("an install", () => {
  test.for([
    [
      "fails",
      { install: `${INSTALL}; echo No such package; exit 7` },
      /install exited with code 7.*No such package/s,
    ],
    ["hangs", { install: "sleep 600", install_timeout: 1 }, /in 1 s \(automation.install_timeout\)/],
    [
      "needs a source file",
      { install: "cat ./README.md" },
      /so not README.md.*install_inputs.*automation.setup/,
    ],
    [
      "writes too much",
      { install: "head -c 40000000 /dev/zero > a; sleep 600" },
      /LAZY_SANDBOX_DISK_MB allows 32 MB/,
    ],
    ["makes what .gitignore lets in", { install: "touch wanted" }, /made wanted, which a `!` line/],
  ] as const)(
    "that %s parks the task with the cause, and leaves nothing in it",
    async ([how, automation, problem]) => {
      const runner = useRunner({ LAZY_SANDBOX_DISK_MB: "32" });
      const task = await start({ "1.work": "echo The agent", "2.work": "ls" }, automation, {
        ".gitignore": "!wanted\n",
      });
      expect(await task.settled()).toMatchObject({
        status: "blocked",
        turn: { ending: "failed", problem: expect.stringMatching(problem) },
      });
      expect(await task.printed()).not.toContain("The agent");
      expect(snapshotsOf(runner, task)).toHaveLength(how.startsWith("makes") ? 1 : 0);
      await settings.save.mutate({ project: task.ref.project, toml: 'automation.install = "true"' });
      expect((await task.unblock()).turn.report).toBe("README.md\ndeps.lock\nlazy.toml");
    },
  );

  test("ends with the last run that waits for it", async () => {
    const [runner, sleep] = [useRunner(), markedSleep()];
    const task = await start({}, { install: sleep.command, install_timeout: 0 });
    await expect.poll(sleep.isRunning).toBe(true);
    await tasks.stop.mutate(task.ref);
    expect((await task.settled()).turn.ending).toBe("stopped");
    expect([sleep.isRunning(), snapshotsOf(runner, task)]).toEqual([false, []]);
  });

  test("that the task's own work broke fails its check, and its agent starts with no old snapshot and is told", async () => {
    useRunner();
    const task = await start(
      { "1.work": `echo broken > deps.lock; ${COMMIT}`, "2.work": "ls; cat" },
      { install: `! grep broken deps.lock || { seq 5000; exit 3; }; ${INSTALL}`, accept_check: "true" },
    );
    await task.settled();
    await expect(acceptTask(server, task.ref)).rejects.toThrow(/install exited with code 3/);
    const { report, snapshot } = (await task.unblock()).turn;
    expect(report).toMatch(
      /^README.md\ndeps.lock\nlazy.toml\n.*repair it first.*exited with code 3.\nbroken\n1\n.*\n5000/s,
    );
    expect(snapshot.summary).toBe("Started cold: deps.lock changed. The install failed.");
  });

  test("that changes tracked files changes none of the task's or of a check's, and the turn says so", async () => {
    useRunner();
    const look = "cat deps.lock go.mod README.md vendor/kept";
    const { project, origin } = await installingProject(
      server,
      { "1.work": `${look}; rm vendor/kept; ${COMMIT}; git checkout -q HEAD~ vendor; touch new; ${COMMIT}` },
      {
        install: `echo x | tee deps.lock README.md; rm go.mod; mkdir vendor; ${large("vendor/kept")}; touch vendor/more`,
        accept_check: `[ "$(${look} | xargs)" = "v1 module # Test kept" ] && ls vendor/more`,
      },
      { "go.mod": "module\n", "vendor/kept": "kept\n" },
    );
    const task = await startTask(server, project);
    expect((await task.settled()).turn).toMatchObject({
      report: "v1\nmodule\n# Test\nkept",
      uncommitted: [],
    });
    expect(await task.notices()).toContainEqual(
      expect.stringContaining("deps.lock, go.mod, README.md, vendor/kept. Those changes were dropped."),
    );
    await acceptTask(server, task.ref);
    expect(await git(origin, "diff", "--name-only", "main~", "main")).toBe("new");
  });

  test("that would see too much is refused, and the agent that added it can mend that", async () => {
    useRunner();
    const task = await start({
      "1.work": "seq -f %g.lock 20001 | xargs touch",
      "2.work": "cat; rm [0-9]*.lock",
      "3.work": VERSIONS,
    });
    await task.settled();
    expect((await task.unblock()).turn.report).toContain("may see 20,000 files and 1024 MB at most");
    expect((await task.unblock()).turn.report).toBe("v1 v1 v1");
  });
});

describe("a snapshot", () => {
  test("that was changed, cut short or deleted is built again, also under a parked worktree", async () => {
    const runner = useRunner();
    const task = await start(inEveryTurn(`${VERSIONS}; echo work >> loose; wc -l < loose`));
    await task.settled();
    // The file is empty, no time shows it, and the worker has started anew.
    function cutPower(folder) {
      writeFileSync(join(folder, "layers/work/deps/lib/version"), "");
      writeFileSync(join(folder, "seal"), readFileSync(join(folder, "seal")));
      surveyed.clear();
    }
    const damages = [
      ["damaged", (folder) => writeFileSync(join(folder, "layers/work/deps/lib/version"), "v9\n")],
      ["damaged", (folder) => rmSync(join(folder, "layers/cache/packages/large"))],
      ["damaged", cutPower],
      ["evicted", (folder) => rmSync(folder, { recursive: true })],
    ];
    for (const [at, [reason, damage]] of damages.entries()) {
      await expect.poll(() => snapshotsOf(runner, task)).toHaveLength(1);
      damage(snapshotsOf(runner, task)[0]);
      expect((await task.unblock()).turn).toMatchObject({
        report: `v1 v1 v1\n${at + 2}`,
        snapshot: { reason },
      });
    }
  });

  test("that is deleted under a running agent costs none of its work", async () => {
    const runner = useRunner();
    const task = await start({
      "1.work": `echo work > done; ${AWAIT_GO}`,
      "2.work": `${VERSIONS}; cat done`,
    });
    await untilWaiting(task);
    rmSync(snapshotsOf(runner, task)[0], { recursive: true });
    go(dirname(task.worktree(runner.dir)));
    expect(await task.settled()).toMatchObject({ turn: { problem: null, uncommitted: ["done"] } });
    expect((await task.unblock()).turn.report).toBe("v1 v1 v1\nwork");
  });

  test("that is deleted under a check gives no result, and the check runs again", async () => {
    const runner = useRunner();
    const task = await start(
      { "1.work": `touch done; ${COMMIT}` },
      {
        accept_check: `build=$(cat deps/build); echo "Built $build"; until [ -e /tmp/go ]; do sleep 0.1; done`,
      },
    );
    await task.settled();
    await server.api.checks.start.mutate(task.ref);
    const check = async () => (await task.show()).evidence.check;
    const built = async () => /.*Built +(\w+)\n/s.exec((await check()).output)?.[1];
    const worktrees = dirname(dirname(task.worktree(runner.dir)));
    const goOn = () =>
      go(
        join(
          worktrees,
          readdirSync(worktrees).find((id) => id !== task.id),
        ),
      );
    await expect.poll(built).toBeDefined();
    const first = await built();
    rmSync(snapshotsOf(runner, task)[0], { recursive: true });
    goOn();
    await expect.poll(async () => (await built()) ?? first).not.toBe(first);
    goOn();
    await expect.poll(check).toMatchObject({ state: "passed", earlier_failures: 0 });
  });

  test("is evicted for the disk's budget, but not while a run uses it", async () => {
    const runner = useRunner({ LAZY_WORKER_DISK_MB: "20" });
    const { project, origin } = await installingProject(server, {
      "busy.work": `${AWAIT_GO}; ${VERSIONS}`,
      "other.work": VERSIONS,
    });
    const busy = await startTask(server, project, { code: "busy" });
    await untilWaiting(busy);
    const inUse = snapshotsOf(runner, busy);
    await commitFiles(origin, { "deps.lock": "v2\n" });
    const other = await startTask(server, project, { code: "other" });
    expect((await other.settled()).turn.report).toBe("v2 v2 v2");
    await expect.poll(() => snapshotsOf(runner, busy)).toEqual(inUse);
    go(dirname(busy.worktree(runner.dir)));
    expect((await busy.settled()).turn.report).toBe("Waiting\nv1 v1 v1");
    expect((await other.unblock()).turn).toMatchObject({
      report: "v2 v2 v2",
      snapshot: { reason: "evicted" },
    });
  });

  test("outlasts its runner's restart, and goes with its project", async () => {
    const before = useRunner();
    const task = await start(inEveryTurn(VERSIONS));
    await task.settled();
    await before.stop();
    const runner = useRunner({}, { dir: before.dir, sandbox: { name: "bubblewrap", noOverlays: true } });
    expect((await task.unblock()).turn).toMatchObject({ report: "v1 v1 v1", snapshot: { warm: true } });
    expect(statSync(join(task.worktree(runner.dir), "deps/lib/large")).nlink).toBe(1);
    const kept = dirname(snapshotsOf(runner, task)[0]);
    await projects.delete.mutate({ project: task.ref.project, confirm: task.ref.project });
    await expect.poll(() => existsSync(kept)).toBe(false);
  });
});
