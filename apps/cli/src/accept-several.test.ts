// @module-tag long
import { landingBench } from "@lazy/testkit/landing-bench";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const openQueue = await landingBench(server);

const commandIn = ({ project }) =>
  lazyCommand({
    HOME: server.scratch,
    LAZY_URL: server.url,
    LAZY_TOKEN: server.token,
    LAZY_PROJECT: project,
  });

/** Works the queue once a call has joined it, and gives that call's answer. */
async function whileLanding(queue, call) {
  await expect.poll(async () => (await queue.jobs()).length, { timeout: 60_000 }).toBeGreaterThan(0);
  await queue.drain();
  return call;
}

test("`lazy accept` lands several tasks, names the one that it refuses and why, and exits 3", async () => {
  const queue = await openQueue(["left-1", "bb", "right-1"]);
  const lazy = commandIn(queue);
  const { code, stdout, stderr } = await whileLanding(queue, lazy(["accept", "left-1", "bb", "right-1"]));
  expect(stdout).toMatch(/^Accepted left-1: \w{8} is on main.\nAccepted bb: \w{8} is on main.\n$/);
  expect(stderr).toMatch(
    /right-1 cannot be accepted.* The work passes alone, and fails together with left-1/,
  );
  expect(code).toBe(3);
  expect((await lazy(["show", "right-1"])).stdout).toContain("| lazy sync right-1");

  const again = await lazy(["accept", "left-1", "bb", "--json"]);
  expect(JSON.parse(again.stdout)).toMatchObject({
    accepted: [],
    refused: [{ code: "left-1" }, { code: "bb" }],
  });
  expect(await lazy(["accept", "bb", "right-1", "-m", "One message"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("-m takes one task"),
  });
});

test("`lazy show` gives a task's place in the queue, and `--cancel` takes it out", async () => {
  const queue = await openQueue(["aa", "bb", "cc"]);
  const lazy = commandIn(queue);
  await queue.accept();
  await queue.work();
  expect((await lazy(["show", "bb"])).stdout).toContain(
    "2 of 3 in the queue for main, checked together with aa, cc",
  );
  expect((await lazy(["accept", "bb", "--cancel"])).stdout).toBe("Took bb out of the landing queue.\n");
  expect(await lazy(["accept", "cc", "bb", "--cancel"])).toMatchObject({
    code: 3,
    stderr: "bb is not in a landing queue.\nTook cc out of the landing queue.\n",
  });
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa"]);
});

test("lazy_accept with task_ids says which were accepted and which refused, and is no error", async () => {
  const queue = await openQueue(["aa", "bad-1"]);
  const tools = mcpClient(server.url, server.token, { "lazy-project": queue.project });
  expect(await whileLanding(queue, tools.call("lazy_accept", { task_ids: ["aa", "bad-1"] }))).toMatchObject({
    accepted: ["aa"],
    refused: [{ code: "bad-1", reasons: [{ code: "check_failed" }] }],
  });
  expect(await tools.call("lazy_accept", { task_ids: ["aa"] })).toMatchObject({
    accepted: [],
    refused: [{ code: "aa" }],
  });
  expect((await tools.call("lazy_accept", {})).error.message).toContain("either task_id or task_ids");
  const overBoth = await tools.call("lazy_accept", {
    task_ids: ["aa", "bad-1"],
    reason: "Its review stalled.",
  });
  expect(overBoth.error.message).toContain("for one task");

  await queue.accept(["bad-1"]);
  expect((await tools.call("lazy_close", { task_id: "bad-1" })).error.code).toBe("busy");
});
