// @module-tag long
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { markedSleep, shellAgent, startTask, type TestTask, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { startTestWorker, type TestWorker } from "@lazy/testkit/test-worker";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ env: { LAZY_LEASE_MS: "3000" } });
});
afterAll(() => server.close());

/** With the queue's bell, so that it takes a turn at once. */
const startWorker = (dir?: string) =>
  startTestWorker(server, { dir, env: { DATABASE_URL: server.env.DATABASE_URL } });

async function start(...turns: string[]) {
  const worker = startWorker();
  const { project } = await createProject(server, shellAgent(...turns));
  await server.api.settings.save.mutate({ project, toml: "[daemon]\nauto_resume = true" });
  return { worker, task: await startTask(server, project) };
}

const EARLY = "git commit -q --allow-empty -m Early";
const FINAL = `${toolCall("lazy_final")} > /dev/null`;
const subjects = async (task: TestTask) =>
  (await task.show()).commits.map(({ message }) => message.trim()).sort();
const savedEarly = (task: TestTask) => expect.poll(() => subjects(task)).toEqual(["Early"]);
const rescues = (task: TestTask) => server.engine.db.rescue.findMany({ where: { taskId: task.id } });

const UNTIL_LET_GO = "until [ -e .git/go ]; do sleep 0.05; done";
const letGo = (task: TestTask, worker: TestWorker) =>
  writeFileSync(join(task.worktree(worker.dir), ".git/go"), "");

/** Kills a worker whose agent has a file that is not saved, because only a commit or half a minute would save it. */
async function killWithUnsavedFile(...laterTurns: string[]) {
  const sleep = markedSleep();
  const { worker, task } = await start(
    `${EARLY}; ${UNTIL_LET_GO}; echo precious > unsaved; touch .git/index.lock; ${sleep.command}`,
    ...laterTurns,
  );
  await savedEarly(task);
  letGo(task, worker);
  await expect.poll(sleep.isRunning).toBe(true);
  await worker.end("SIGKILL");
  await expect.poll(sleep.isRunning).toBe(false);
  return { task, dir: worker.dir };
}

test("after kill -9, a worker with its own disk finishes the task, with the commits, loose files and feedback", async () => {
  const feedback = "Use tabs 🙂, and\nkeep the old name.";
  const { worker, task } = await start(
    "true",
    `echo draft > loose; ${EARLY}; sleep 600`,
    `git log -1 --format=%s; git status --short; cat loose -; git add .; git commit -qm Late; ${FINAL}`,
  );
  await task.settled();
  await server.api.tasks.unblock.mutate({ ...task.ref, feedback });
  await savedEarly(task);
  await worker.end("SIGKILL");
  startWorker();

  const { turns, turn, status } = await task.settled();
  expect(turns.slice(1)).toMatchObject([
    { ending: "crashed", prompt: expect.stringContaining(feedback), uncommitted: ["loose"] },
    { ending: "final", actor: "system", cause: "crash", uncommitted: [] },
  ]);
  expect(turn.report).toMatch(/^Early\n\?\? loose\ndraft\n/);
  expect(turn.report?.split(feedback)).toHaveLength(2);
  expect([status, await subjects(task)]).toEqual(["blocked", ["Early", "Late"]]);
});

test("a worker that is frozen past its lease changes nothing once thawed, and its work is only offered", async () => {
  const sleep = markedSleep();
  const { worker, task } = await start(
    `${EARLY}; ${UNTIL_LET_GO}; git commit -q --allow-empty -m Stale; echo precious > unsaved; echo Stale
    ${toolCall("lazy_raise", { title: "Stale", blocking: true })} & ${sleep.command}`,
    `git commit -q --allow-empty -m Late; ${FINAL}`,
    "git show $(grep -o 'refs/lazy/[a-z0-9/-]*'):unsaved",
  );
  await savedEarly(task);
  worker.child.kill("SIGSTOP");
  letGo(task, worker);
  await expect.poll(sleep.isRunning).toBe(true);
  startWorker();
  const { turns, branch } = await task.settled();
  expect(turns).toMatchObject([{ ending: "crashed" }, { ending: "final" }]);
  const look = () => Promise.all([task.show(), task.events(), task.git("rev-parse", `${branch}`)]);
  const [shown, ...rest] = await look();

  worker.child.kill("SIGCONT");
  await worker.hasLogged("Run ended");
  expect(sleep.isRunning()).toBe(false);
  const offered = {
    rescued_work: [expect.objectContaining({ paths: ["unsaved"] })],
    accept_warnings: ["rescued_work", "no_check"].map((code) => expect.objectContaining({ code })),
  };
  expect(await look()).toEqual([{ ...shown, ...offered }, ...rest]);
  expect((await task.unblock()).turn.report).toBe("precious");
  expect(await subjects(task)).toEqual(["Early", "Late"]);
});

test.each([
  ["SIGTERM hands a turn back", "SIGTERM", [{ ending: "undeclared", usage: { requests: 4 } }]],
  [
    "kill -9 ends a turn",
    "SIGKILL",
    [{ ending: "crashed", usage: { requests: 1 } }, { usage: { requests: 3 } }],
  ],
] as const)(
  "%s, another worker goes on in its conversation, and usage counts once",
  async (_, signal, expected) => {
    const sleep = markedSleep();
    const key = "sk-test-recovery-0123456789";
    const replies = [
      // An agent's CLI writes its conversation down a moment after it starts a tool.
      `until grep -rqs 'First words of the agent' ~/.claude/projects; do sleep 0.05; done; echo draft > loose; ${EARLY}; ${sleep.command}`,
      "git add loose; git commit -qm Late",
      "true",
    ].map((command, at) => ({
      text: at ? "" : "First words of the agent",
      calls: [{ name: "Bash", input: { command } }],
    }));
    const model = await startModelServer({ key, script: () => replies.shift() ?? { text: "Done." } });
    onTestFinished(model.close);
    await server.api.teams.setModelKey.mutate({ team: "default", key, endpoint: model.url });
    const worker = startWorker();
    const { project } = await createProject(server, { "lazy.toml": "" });
    const task = await startTask(server, project, { prompt: "Only said once" });
    await savedEarly(task);
    await expect.poll(async () => (await task.show()).turns[0].usage?.requests).toBe(1);

    expect(await worker.end(signal)).toBe(signal === "SIGTERM" ? 0 : null);
    await expect.poll(sleep.isRunning).toBe(false);
    startWorker();
    expect((await task.settled()).turns).toMatchObject(expected);
    expect(await subjects(task)).toEqual(["Early", "Late"]);
    const { body } = model.requests[model.requests.length - 1];
    expect(body).toContain("First words of the agent");
    expect(body.split("Only said once")).toHaveLength(2);
  },
);

test("SIGTERM saves what nothing had saved yet, and puts the turn back in the queue", async () => {
  const sleep = markedSleep();
  const { worker, task } = await start(`cat unsaved || { echo precious > unsaved; ${sleep.command}; }`);
  await expect.poll(sleep.isRunning).toBe(true);
  expect([await worker.end("SIGTERM"), sleep.isRunning()]).toEqual([0, false]);
  expect(await task.show()).toMatchObject({ status: "working", turns: [{ ending: null }] });
  startWorker();
  expect((await task.settled()).turns).toMatchObject([{ ending: "undeclared", report: "precious" }]);
});

test("after kill -9 no agent is left, and the next turn on that disk has what was not saved", async () => {
  const { task, dir } = await killWithUnsavedFile("git add .; git commit -qm Late; cat unsaved");
  startWorker(dir);
  expect((await task.settled()).turns).toMatchObject([
    { ending: "crashed", uncommitted: [] },
    { report: "precious" },
  ]);
  expect(await subjects(task)).toEqual(["Early", "Late"]);
});

test("what a killed worker left in a task that has since been closed is rescued before the worktree goes", async () => {
  const { task, dir } = await killWithUnsavedFile();
  await server.api.tasks.close.mutate(task.ref);
  startWorker(dir);
  await expect.poll(() => existsSync(task.worktree(dir))).toBe(false);
  const [{ commit }] = await rescues(task);
  expect(await task.git("show", `${commit}:unsaved`)).toBe("precious");
});
