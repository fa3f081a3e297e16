import { claimByHand, finishedTask, startByHand } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, test } from "vitest";
import { resumeSuspended } from "./resume-suspended";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ control: false });
});
afterAll(() => server.close());

/** A driver that is suspended in a wait for its one child, which a runner holds. */
async function suspendDriver(wait = {}) {
  const { project } = await createProject(server, { "lazy.toml": commandAgent("true") });
  const { name, run } = await startByHand(server, project, { type: "cluster", code: "driver" });
  const child = await startByHand(server, project, { parent: "driver", code: "child" });
  await run.callTool("lazy_wait", { task_ids: ["child"], ...wait }, { "idempotency-key": "first" });
  // The arrival of the child has answered that one.
  await run.callTool("lazy_wait", { task_ids: ["child"], ...wait }, { "idempotency-key": "wait" });
  const waiting_calls = [{ key: "wait", body: "{}" }];
  expect(await run.next({ kind: "handed_back", waiting_calls })).toBeNull();
  return { project, name, child, waiting_calls };
}

async function resumed() {
  await resumeSuspended(server.engine);
  return claimByHand(server).catch(() => null);
}

test("a suspended turn goes to no runner until its child has settled, and then with its waiting calls", async () => {
  const { child, waiting_calls } = await suspendDriver();
  expect(await resumed()).toBeNull();
  while (await child.run.finish());
  expect(await resumed()).toMatchObject({ turn: { sequence: 1 }, suspended_calls: waiting_calls });
});

test("it goes on when its wait times out", async () => {
  await suspendDriver({ timeout: 1 });
  await expect.poll(resumed).toMatchObject({ task: { code: "driver" } });
});

test("it goes on when someone adds a child, and its wait tells of that child", async () => {
  const { project } = await suspendDriver();
  await server.api.tasks.create.mutate({ project, goal: "More", parent: "driver" });
  const run = await resumed();
  expect((await run.next()).prompt).not.toContain("More");
  const answer = await run.callTool("lazy_wait", { task_ids: ["child"] }, { "idempotency-key": "wait" });
  expect(JSON.stringify(answer.result)).toMatch(/arrived.*More/);
});

test("a note that came while it was suspended is in the prompt that it goes on with", async () => {
  const { name, child } = await suspendDriver();
  await server.api.tasks.comment.mutate({ ...name, message: "Mind the docs" });
  while (await child.run.finish());
  expect((await (await resumed()).next()).prompt).toContain("Mind the docs");
});

test("a new child does not wake a driver that waits for an answer, which it would not end", async () => {
  const { project } = await createProject(server, { "lazy.toml": commandAgent("true") });
  const { run } = await startByHand(server, project, { type: "cluster", code: "driver" });
  await finishedTask(server, project, {}, { parent: "driver", code: "child" });
  await run.callTool("lazy_ask", { task_id: "child", question: "Why?" }, { "idempotency-key": "ask" });
  await run.next({ kind: "handed_back", waiting_calls: [{ key: "ask", body: "{}" }] });
  expect((await claimByHand(server)).task.code).toBe("child");
  await server.api.tasks.create.mutate({ project, goal: "More", parent: "driver" });
  expect(await resumed()).toBeNull();
});

test("a stop ends it at once", async () => {
  const { name } = await suspendDriver();
  await server.api.tasks.stop.mutate(name);
  expect((await server.api.tasks.show.query(name)).turns).toMatchObject([{ ending: "stopped" }]);
});
