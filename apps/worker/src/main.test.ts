import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createProject } from "@lazy/testkit/projects";
import { markedSleep, shellAgent, startTask } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ env: { LAZY_LEASE_MS: "3000" } });
});
afterAll(() => server.close());

const newFolder = () => join(server.scratch, randomUUID());
const PATH = process.env.PATH ?? "";

/** The built worker in the turns role. It has no database unless `env` gives it one. */
function startWorker(dir = newFolder(), env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "../dist/main.js")], {
    env: {
      PATH,
      LAZY_ROLES: "turns",
      LAZY_URL: server.url,
      LAZY_RUNNER_TOKEN: server.runnerToken,
      LAZY_DATA_DIR: dir,
      ...env,
    },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const logs: { level: number; msg: string; name: string }[] = [];
  createInterface(child.stdout).on("line", (line) => logs.push(JSON.parse(line)));
  const exited = once(child, "close");
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => end("SIGKILL"));
  const connected = () => expect.poll(() => logs.map(({ msg }) => msg)).toContain("Connected to the server");
  return { child, dir, logs, end, connected };
}

/** Starts a worker, and a task on it. */
async function start(turns: string[]) {
  const worker = startWorker(newFolder(), { DATABASE_URL: server.env.DATABASE_URL });
  const { project } = await createProject(server, shellAgent(...turns));
  await worker.connected();
  return { worker, task: await startTask(server, project) };
}

/** Leaves a file that is not saved yet, because only a commit or half a minute would save it. */
const leaveUnsaved = (then: string) =>
  `until [ -e .git/go ]; do sleep 0.05; done; echo precious > unsaved; ${then}`;
async function letGo({ worker, task }: Awaited<ReturnType<typeof start>>) {
  await expect.poll(async () => (await task.show()).commits).toHaveLength(1);
  writeFileSync(join(task.worktree(worker.dir), ".git/go"), "");
}
const COMMIT = "git commit -q --allow-empty -m Early";

test("SIGTERM kills the agent, saves its work and reports why", async () => {
  const sleep = markedSleep();
  const { worker, task } = await start([`${COMMIT}; touch loose; ${sleep.command}`]);
  await expect.poll(sleep.isRunning).toBe(true);
  expect(await worker.end("SIGTERM")).toBe(0);
  const { turns, commits } = await task.show();
  expect(turns).toMatchObject([
    { ending: "crashed", problem: expect.stringContaining("shut down"), uncommitted: ["loose"] },
  ]);
  expect([commits.length, sleep.isRunning()]).toEqual([1, false]);
});

test("after kill -9 no agent is left, and the next turn there has what was not saved", async () => {
  const sleep = markedSleep();
  const turn = await start([
    `${COMMIT}; ${leaveUnsaved(`touch .git/index.lock; ${sleep.command}`)}`,
    "git add .; git commit -qm Late; cat unsaved",
  ]);
  await letGo(turn);
  await expect.poll(sleep.isRunning).toBe(true);
  await turn.worker.end("SIGKILL");
  await expect.poll(sleep.isRunning).toBe(false);
  expect((await turn.task.settled()).turn).toMatchObject({ ending: "crashed", uncommitted: [] });

  await server.api.tasks.unblock.mutate({ ...turn.task.ref, feedback: "Go on" });
  startWorker(turn.worker.dir);
  expect(await turn.task.settled()).toMatchObject({ turn: { report: "precious" }, commits: [{}, {}] });
});

test("what a killed worker left in a task that has since been closed is rescued before the worktree goes", async () => {
  const sleep = markedSleep();
  const { worker, task } = await start([`${COMMIT}; ${leaveUnsaved(sleep.command)}`]);
  await letGo({ worker, task });
  await expect.poll(sleep.isRunning).toBe(true);
  await worker.end("SIGKILL");
  await server.api.tasks.close.mutate(task.ref);
  startWorker(worker.dir);
  await expect.poll(() => existsSync(task.worktree(worker.dir))).toBe(false);
  const { commit } = await server.engine.db.rescue.findFirstOrThrow({ where: { taskId: task.id } });
  expect(await task.git("show", `${commit}:unsaved`)).toBe("precious");
});

test("a worker that was frozen past its lease kills its agent, and the next turn is offered the unsaved work", async () => {
  const sleep = markedSleep();
  const { worker, task } = await start([
    `${COMMIT}; ${leaveUnsaved(sleep.command)}`,
    "git show $(grep -o 'refs/lazy/[a-z0-9/-]*'):unsaved",
  ]);
  await letGo({ worker, task });
  await expect.poll(sleep.isRunning).toBe(true);
  worker.child.kill("SIGSTOP");
  expect((await task.settled()).turn.ending).toBe("crashed");
  worker.child.kill("SIGCONT");
  await expect.poll(() => server.engine.db.rescue.count({ where: { taskId: task.id } })).toBe(1);
  expect(sleep.isRunning()).toBe(false);
  expect((await task.unblock()).turn.report).toBe("precious");
});

test("a turn rides out an outage of the server, with its commit, its output and its tool call", async () => {
  const final = `node -e 'fetch(process.env.LAZY_MCP_URL, { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_final" } }) })'`;
  const { worker, task } = await start([
    `${COMMIT}; echo before; ${leaveUnsaved(`git add .; git commit -qm During; echo during; ${final}`)}`,
  ]);
  await expect.poll(async () => (await task.show()).commits).toHaveLength(1);
  const comeBack = await server.goDown();
  writeFileSync(join(task.worktree(worker.dir), ".git/go"), "");
  await expect
    .poll(() => readFileSync(join(task.worktree(worker.dir), ".git/logs/HEAD"), "utf8"))
    .toContain("During");
  await expect.poll(() => worker.logs.at(-1)?.msg).toContain("Waiting for the server");
  await comeBack();
  expect(await task.settled()).toMatchObject({ turn: { ending: "final" }, commits: [{}, {}] });
  expect(await task.printed()).toBe("before\nduring\n");
});

test("500 MB of output on one line is not held, and the transcript says once that it is full", async () => {
  const { worker, task } = await start(["head -c 500000000 /dev/zero | tr '\\0' x; echo The end"]);
  expect((await task.settled()).turn.report).toMatch(/^\[\d+ characters cut\] …x+The end$/);
  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${worker.child.pid}/status`, "utf8"))?.[1];
  expect(Number(peak) / 1024).toBeLessThan(400);
  const last = await server.api.tasks.transcript.query({ ...task.ref, limit: 2 });
  expect(last.map(({ event }) => event.type)).toEqual(["output", "notice"]);
});

test("a missing bubblewrap is logged once, and installing it needs no restart", async () => {
  const find = (name: string) =>
    PATH.split(":")
      .map((folder) => join(folder, name))
      .find(existsSync) ?? name;
  const bin = newFolder();
  mkdirSync(bin);
  symlinkSync(find("git"), join(bin, "git"));
  const worker = startWorker(newFolder(), { PATH: bin });
  await worker.connected();
  symlinkSync(find("bwrap"), join(bin, "bwrap"));
  await expect.poll(() => worker.logs.at(-1)?.msg).toBe("The sandbox works now");
  expect(worker.logs.filter(({ level }) => level >= 50)).toMatchObject([
    { name: "worker", msg: expect.stringContaining("apt-get install bubblewrap") },
  ]);
});
