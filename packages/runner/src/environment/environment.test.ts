// @module-tag long
import { createProject } from "@lazy/testkit/projects";
import type { Files } from "@lazy/testkit/repositories";
import {
  markedSleep,
  startTask,
  startTestRunner,
  stepsAgent,
  type TestRunner,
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

async function start(
  automation: Record<string, unknown>,
  scripts: Record<string, string>,
  files: Files = {},
) {
  const lines = Object.entries(automation).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const agent = stepsAgent(scripts, ["[automation]", ...lines].join("\n"));
  const { project } = await createProject(server, { ...agent, ...files });
  return startTask(server, project);
}
const listen = (port: number, handler: string) =>
  `node -e 'require("http").createServer((request, response) => { ${handler} }).listen(${port})'`;

test("setup runs once in a worktree and again when a lock file changes, with a cache that only its project shares", async () => {
  const automation = { setup: "echo ran >> /lazy/cache/log" };
  const count = "wc -l < /lazy/cache/log";
  const scripts = {
    "1.work": `${count}; echo more >> README.md`,
    "2.work": `${count}; echo 2 > api/uv.lock`,
    "3.work": count,
  };
  const task = await start(automation, scripts, { "api/uv.lock": "1" });
  const reports = [await task.settled(), await task.unblock(), await task.unblock()];
  expect(reports.map(({ turn }) => turn.report)).toEqual(["1", "1", "2"]);
  const [sibling, stranger] = [await startTask(server, task.ref.project), await start(automation, scripts)];
  expect((await sibling.settled()).turn.report).toBe("3");
  expect((await stranger.settled()).turn.report).toBe("1");
});

test("hooks run in order around the agent, with the services up; what post_turn does is saved, and its failure only warns", async () => {
  const [left, worker] = [markedSleep(), markedSleep()];
  const task = await start(
    {
      setup: `mkdir -p ~/.local/bin; printf '#!/bin/sh\\necho "$1 $(curl -s web:8000)"' > ~/.local/bin/say; chmod +x ~/.local/bin/say; echo setup`,
      "services.web": `${worker.command} & ${listen(8000, 'response.end("served")')}`,
      pre_turn: `say pre_turn; ${left.command} &`,
      post_turn: "say post_turn; git commit -q --allow-empty -m Formatted; exit 3",
    },
    { "1.work": "say work; touch loose", "1.loose_files": "say loose_files; rm loose" },
  );
  const { turn, commits } = await task.settled();
  expect(await task.printed()).toBe(
    "setup\npre_turn served\nwork served\nloose_files served\npost_turn served\n",
  );
  expect([turn.ending, commits.length]).toEqual(["undeclared", 1]);
  expect(await task.notices()).toContain("automation.post_turn exited with code 3.\npost_turn served");
  expect(left.isRunning()).toBe(false);
  await expect.poll(worker.isRunning).toBe(false);
});

test.concurrent.for([
  [
    "a setup that fails",
    { setup: "echo No such package >&2; exit 7" },
    /setup exited with code 7.\nNo such package/,
  ],
  [
    "a pre_turn that overruns",
    { pre_turn: "sleep 600", pre_turn_timeout: 1 },
    /in 1 s \(automation.pre_turn_timeout/,
  ],
  ["a service that will not start", { "services.db": "echo Bad port; false" }, /db .* stays down.*Bad port/s],
] as const)(
  "%s parks the task with the cause, and no agent runs",
  async ([, automation, problem], { expect }) => {
    const task = await start(automation, { "1.work": "echo The agent" });
    expect(await task.settled()).toMatchObject({
      status: "blocked",
      turns: [{ ending: "failed", problem: expect.stringMatching(problem) }],
    });
    expect(await task.printed()).not.toContain("The agent");
  },
);

test("an agent whose own work broke setup starts all the same, and is told what to mend", async () => {
  const task = await start(
    { setup: "cat yarn.lock; grep -q sound yarn.lock" },
    { "1.work": "echo Garbled > yarn.lock; git commit -qam Break", "2.work": "cat" },
    { "yarn.lock": "sound" },
  );
  await task.settled();
  expect((await task.unblock()).turn.report).toMatch(/repair it first.*setup exited with code 1.\nGarbled/s);
});

test("a service that dies under the agent is started again", async () => {
  const task = await start(
    {
      "services.web": listen(
        8000,
        'response.end(String(process.pid), () => request.url === "/die" && process.exit(9))',
      ),
    },
    {
      "1.work":
        "old=$(curl -s web:8000/die); until new=$(curl -s web:8000) && [ $new != $old ]; do sleep 0.1; done",
    },
  );
  expect((await task.settled()).turn.ending).toBe("undeclared");
  expect(await task.notices()).toContainEqual(expect.stringMatching(/web .* is being restarted.*code 9/));
});

test("a stop ends a setup that hangs, and the next turn runs it again", async () => {
  const sleep = markedSleep();
  const task = await start({ setup: `[ $LAZY_TURN = 2 ] || ${sleep.command}; echo set up` }, {});
  await expect.poll(sleep.isRunning).toBe(true);
  await server.api.tasks.stop.mutate(task.ref);
  expect([(await task.settled()).turn.ending, sleep.isRunning()]).toEqual(["stopped", false]);
  await task.unblock();
  expect(await task.printed()).toBe("set up\n");
});

test("a post_turn that a shutdown cuts short runs again on the next runner, and the agent does not", async () => {
  const sleep = markedSleep();
  const task = await start(
    { post_turn: `[ -e begun ] || { touch begun; ${sleep.command}; }; rm begun; echo post_turn` },
    { "1.work": "echo work" },
  );
  await expect.poll(sleep.isRunning).toBe(true);
  await runner.stop();
  runner = startTestRunner(server);
  expect((await task.settled()).turns).toMatchObject([{ ending: "undeclared", uncommitted: [] }]);
  expect(await task.printed()).toBe("work\npost_turn\n");
});
