// @module-tag long
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles } from "@lazy/testkit/repositories";
import { markedSleep, startTask, startTestRunner, stepsAgent } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readBounds } from "../bounds";
import { setAside } from "../worktree/folder";
import { measure, readFreeSpace } from "./measure";

const MB = 2 ** 20;

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

function useRunner(variables: Record<string, string> = {}, options = {}) {
  const runner = startTestRunner(server, { bounds: readBounds(variables), ...options });
  onTestFinished(() => runner.stop());
  return runner;
}

const projectWith = async (scripts: Record<string, string>, settings = "") =>
  (await createProject(server, stepsAgent(scripts, settings))).project;
const noise = (megabytes: number, path: string) => `head -c ${megabytes * MB} /dev/urandom > ${path}`;
const COMMIT = "git add .; git commit -qm Work";
const CACHE = "$(dirname $npm_config_cache)";

describe("a sandbox that writes too much", () => {
  const LIMIT = { LAZY_SANDBOX_DISK_MB: "8" };
  const stopped = { ending: "failed", problem: expect.stringContaining("LAZY_SANDBOX_DISK_MB allows 8 MB") };

  test.each([
    ["its worktree", ".", "bubblewrap"],
    ["its home, with no sandbox", "~", "none"],
    ["/tmp", "/tmp", "bubblewrap"],
  ])("to %s is stopped with its work, and goes on to delete that", async (_, folder, name) => {
    const runner = useRunner(LIMIT, { sandbox: { name } });
    const project = await projectWith({
      "1.work": `touch kept; ${COMMIT}; touch loose; ${noise(12, `${folder}/dump`)}; sleep 600`,
      "2.work": `grep -c LAZY_SANDBOX_DISK_MB; sleep 1; rm -f ${folder}/dump; ${COMMIT}`,
    });
    const task = await startTask(server, project);
    const first = await task.settled();
    expect(first).toMatchObject({ status: "blocked", turn: stopped, commits: [{}] });
    expect(first.turn.uncommitted).toContain("loose");
    expect((await task.unblock()).turn).toMatchObject({ ending: "undeclared", report: "1", uncommitted: [] });
    expect(await measure(dirname(task.worktree(runner.dir)))).toBeLessThan(MB);
  });

  test("goes on with another runner, though its saved files alone are over the limit", async () => {
    const first = useRunner(LIMIT);
    const scripts = { "1.work": `${noise(12, "dump")}; sleep 600`, "2.work": "sleep 1; rm dump" };
    const task = await startTask(server, await projectWith(scripts));
    expect((await task.settled()).turn).toMatchObject(stopped);
    await first.stop();
    useRunner(LIMIT);
    expect((await task.unblock()).turn).toMatchObject({ ending: "undeclared", uncommitted: [] });
  });

  test("little by little, over several turns, is stopped all the same", async () => {
    useRunner({ LAZY_SANDBOX_DISK_MB: "100" });
    const write = (megabytes: number) => `fallocate -l ${megabytes}M ~/$LAZY_TURN`;
    const scripts = { "1.work": write(95), "2.work": `${write(8)}; sleep 600` };
    const task = await startTask(server, await projectWith(scripts));
    expect((await task.settled()).turn.problem).toBeNull();
    expect((await task.unblock()).turn.problem).toContain("LAZY_SANDBOX_DISK_MB allows 100 MB");
  });

  test("to the shared cache is told from the others that use it, which go on", async () => {
    const runner = useRunner(LIMIT);
    const project = await projectWith({
      "filler.work": `${noise(12, `${CACHE}/dump`)}; sleep 600`,
      "other.work": "echo began; until [ -e .git/go ]; do sleep 0.1; done",
    });
    const other = await startTask(server, project, { code: "other" });
    await expect.poll(other.printed).toContain("began");
    const filler = await startTask(server, project, { code: "filler" });
    expect((await filler.settled()).turn).toMatchObject(stopped);
    writeFileSync(join(other.worktree(runner.dir), ".git/go"), "");
    expect((await other.settled()).turns).toMatchObject([{ ending: "undeclared" }]);
    await expect.poll(() => measure(join(runner.dir, "caches"))).toBeLessThan(MB);
  });

  test("in a check refuses the accept", async () => {
    useRunner(LIMIT);
    const check = `[automation]\naccept_check = "${noise(40, "dump")}; sleep 0.6"`;
    const task = await startTask(server, await projectWith({ "1.work": `touch made; ${COMMIT}` }, check));
    await task.settled();
    const { id } = await server.api.tasks.accept.mutate(task.ref);
    await expect(server.api.tasks.awaitAccept.query({ ...task.ref, accept_id: id })).rejects.toThrow(
      "LAZY_SANDBOX_DISK_MB",
    );
  });

  test("is stopped below its limit when the disk is nearly full", async () => {
    const reserve = Math.ceil(readFreeSpace(server.scratch).usable / MB);
    useRunner({ LAZY_DISK_RESERVE_MB: String(reserve + 10_000) });
    const fill = "for n in $(seq 100); do head -c 10000000 /dev/zero > /tmp/$n; sleep 0.1; done";
    const task = await startTask(server, await projectWith({ "1.work": fill }));
    expect((await task.settled()).turn.problem).toContain("LAZY_DISK_RESERVE_MB");
  });
});

test("a loose file that is too large to save is named, stays on its runner, and holds no other back", async () => {
  const first = useRunner({ LAZY_WORKER_DISK_MB: "1" });
  const project = await projectWith({
    "1.work": `mkdir out; truncate -s 101M out/dump staged; git add staged; ${noise(2, "~/kept")}; echo small > note`,
    "1.loose_files": "grep 'too large'",
    "2.work": "grep 'too large'; ls",
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn.uncommitted).toEqual(["out/dump", "staged", "note"]);
  expect(await task.printed()).toMatch(/too large to save.*out\/dump, staged.*100 MB/);
  expect((await task.notices()).join()).toMatch(/Too large to save.*out\/dump, staged/);
  await expect.poll(() => existsSync(join(first.dir, "caches", task.worktree("").split("/")[1]))).toBe(false);
  expect(existsSync(join(task.worktree(first.dir), "out/dump"))).toBe(true);

  await first.stop();
  useRunner();
  expect((await task.unblock()).turn.report).toMatch(/out\/dump, staged.*\nREADME.md\nlazy.toml\nnote$/);
});

test("files too large to save outlast a sync, beside any new version, and are saved once the limit is raised", async () => {
  const small = useRunner({ LAZY_LOOSE_FILE_MB: "1" });
  const scripts = {
    "1.work": "truncate -s 2M staged edited both untracked; git add staged",
    "large.work": "cat both untracked; find * -size 2M | sort",
  };
  const files = { ...stepsAgent(scripts), edited: "one\n", both: "one\n" };
  const { project, origin } = await createProject(server, files);
  const task = await startTask(server, project, { code: "large" });
  await task.settled();
  await commitFiles(origin, { both: "two\n", untracked: "theirs\n" });
  await server.api.tasks.sync.mutate(task.ref);
  const whole = "two theirs both.unsaved edited staged untracked.unsaved".replaceAll(" ", "\n");
  expect((await task.unblock()).turn.report).toBe(whole);

  await small.stop();
  const raised = useRunner({ LAZY_LOOSE_FILE_MB: "3" }, { dir: small.dir });
  await task.unblock();
  await raised.stop();
  useRunner();
  expect((await task.unblock()).turn.report).toBe(whole);
});

describe("a worker over its budget", () => {
  test("evicts the oldest saved worktree and not one in use, and its task goes on from its save", async () => {
    const runner = useRunner({ LAZY_WORKER_DISK_MB: "8" });
    const sleep = markedSleep();
    const project = await projectWith({
      "live.work": sleep.command,
      "1.work": `${noise(5, "~/built")}; echo draft > loose`,
      "2.work": "cat loose",
    });
    const live = await startTask(server, project, { code: "live" });
    await expect.poll(sleep.isRunning).toBe(true);
    const older = await startTask(server, project);
    await older.settled();
    const newer = await startTask(server, project);
    await newer.settled();
    await expect
      .poll(() => [live, older, newer].map((task) => existsSync(task.worktree(runner.dir))))
      .toEqual([true, false, true]);
    expect((await older.unblock()).turn).toMatchObject({ report: "draft", uncommitted: ["loose"] });
    await server.api.tasks.stop.mutate(live.ref);
  });

  test("prunes a rejected commit from the mirror, and a worktree that borrowed from it is made anew", async () => {
    const runner = useRunner();
    const big =
      "node -e 'process.stdout.write(crypto.createHash(`shake256`, { outputLength: 6e6 }).digest())'";
    const project = await projectWith({
      "rejected.work": `${big} > big; ${COMMIT}`,
      "parked.work": `[ $LAZY_TURN = 2 ] || git update-index --add --cacheinfo 100644 $(${big} | git hash-object --stdin) big; git fsck; git status --short`,
    });
    const rejected = await startTask(server, project, { code: "rejected" });
    await rejected.settled();
    await rejected.ask();
    const mirrors = join(runner.dir, "mirrors");
    expect(await measure(mirrors)).toBeGreaterThan(5 * MB);
    const parked = await startTask(server, project, { code: "parked" });
    await parked.settled();
    await server.api.tasks.reject.mutate({ ...rejected.ref, reason: "Too large" });
    await runner.stop();
    useRunner({ LAZY_WORKER_DISK_MB: "5" }, { dir: runner.dir });

    await expect.poll(() => measure(mirrors)).toBeLessThan(MB);
    expect(existsSync(parked.worktree(runner.dir))).toBe(true);
    expect((await parked.unblock()).turn).toMatchObject({ ending: "undeclared", report: "" });
  });

  test("keeps the mirror that a worktree which was set aside borrows from", async () => {
    const before = useRunner();
    const task = await startTask(server, await projectWith({ "1.work": noise(2, `${CACHE}/package`) }));
    await task.settled();
    await before.stop();
    const aside = join(before.dir, await setAside(before.dir, dirname(task.worktree(before.dir))));
    const id = task.worktree("").split("/")[1];
    writeFileSync(join(before.dir, `mirrors/${id}.git/ballast`), Buffer.alloc(2 * MB, 1));
    const after = useRunner({ LAZY_WORKER_DISK_MB: "1" }, { dir: before.dir });
    await expect.poll(() => existsSync(join(before.dir, "caches", id))).toBe(false);
    const other = await startTask(server, await projectWith({ "1.work": "sleep 1" }));
    await other.settled();
    await after.stop();
    expect([aside, join(before.dir, `mirrors/${id}.git/objects`)].map(existsSync)).toEqual([true, true]);
  });

  test("gives up a project's tools, LFS copies, cache and submodule mirrors, and sets it up again", async () => {
    const before = useRunner();
    const setup = `[automation]\nsetup = "echo SETUP"`;
    const task = await startTask(
      server,
      await projectWith({ "1.work": noise(2, `${CACHE}/package`) }, setup),
    );
    await task.settled();
    await before.stop();
    const id = task.worktree("").split("/")[1];
    for (const folder of [`tools/${id}`, `mirrors/${id}.git/large-files`, `mirrors/${id}.git/modules`]) {
      mkdirSync(join(before.dir, folder), { recursive: true });
      writeFileSync(join(before.dir, folder, "copy"), Buffer.alloc(2 * MB, 1));
    }
    useRunner({ LAZY_WORKER_DISK_MB: "1" }, { dir: before.dir });
    await expect.poll(() => measure(before.dir)).toBeLessThan(MB);
    expect((await task.unblock()).turn.ending).toBe("undeclared");
    expect(await task.printed()).toBe("SETUP\nSETUP\n");
  });
});
