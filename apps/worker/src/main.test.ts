import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createProject } from "@lazy/testkit/projects";
import { startTask, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { startTestWorker } from "@lazy/testkit/test-worker";
import { afterAll, beforeAll, expect, test } from "vitest";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ env: { LAZY_LEASE_MS: "12000" } });
});
afterAll(() => server.close());

/** Starts a worker, and a task on it. */
async function start(work: string, settings?: string) {
  const worker = startTestWorker(server, { env: { DATABASE_URL: server.env.DATABASE_URL } });
  const { project } = await createProject(server, stepsAgent({ "1.work": work }, settings));
  await worker.hasLogged("Connected to the server");
  return { worker, task: await startTask(server, project) };
}

test("a turn rides out an outage of the server, with its commit, its output and its tool call", async () => {
  const { worker, task } = await start(
    `git commit -q --allow-empty -m Early; echo before; until [ -e .git/go ]; do sleep 0.05; done
    git commit -q --allow-empty -m During; echo during; ${toolCall("lazy_final")} > /dev/null`,
  );
  await expect.poll(async () => (await task.show()).commits).toHaveLength(1);
  const comeBack = await server.goDown();
  writeFileSync(join(task.worktree(worker.dir), ".git/go"), "");
  await expect
    .poll(() => readFileSync(join(task.worktree(worker.dir), ".git/logs/HEAD"), "utf8"))
    .toContain("During");
  await worker.hasLogged(`Waiting for the server at ${server.url}`);
  await comeBack();
  expect(await task.settled()).toMatchObject({ turn: { ending: "final" }, commits: [{}, {}] });
  expect(await task.printed()).toBe("before\nduring\n");
});

test("500 MB from the agent and a 50 MB line from a hook are not held, and the transcript says what it cut", {
  tags: "long",
}, async () => {
  const { worker, task } = await start(
    "head -c 250000000 /dev/zero | tr '\\0' x; yes 'A line' | head -c 249999995; echo The end",
    `[automation]\npre_turn = "head -c 50000000 /dev/zero | tr -c x x"`,
  );
  expect((await task.settled()).turn.report).toMatch(/^\[\d+ characters cut\] ….*A line\nThe end$/s);
  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${worker.child.pid}/status`, "utf8"))?.[1];
  expect(Number(peak) / 1024).toBeLessThan(400);
  const last = await server.api.tasks.transcript.query({ ...task.ref, limit: 2 });
  expect(last.map(({ event }) => event.type)).toEqual(["output", "notice"]);
  const first = await server.api.tasks.transcript.query({ ...task.ref, before: 100, limit: 100 });
  expect(JSON.stringify(first)).toContain("The rest of the output of pre_turn is not shown");
});

test("a missing bubblewrap is logged once, and installing it needs no restart", async () => {
  const find = (name: string) =>
    (process.env.PATH ?? "")
      .split(":")
      .map((folder) => join(folder, name))
      .find(existsSync) ?? name;
  const bin = join(server.scratch, "bin");
  mkdirSync(bin);
  symlinkSync(find("git"), join(bin, "git"));
  const worker = startTestWorker(server, { env: { PATH: bin } });
  await worker.hasLogged("Connected to the server");
  symlinkSync(find("bwrap"), join(bin, "bwrap"));
  await worker.hasLogged("The sandbox works now");
  expect(worker.logs.filter(({ level }) => level >= 50)).toMatchObject([
    { name: "worker", msg: expect.stringContaining("apt-get install bubblewrap") },
  ]);
});
