// @module-tag long
import { takeTurn } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { project } = await createProject(server);
const env = { LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project };
const lazy = lazyCommand({ ...env, XDG_STATE_HOME: server.scratch, TZ: "Asia/Tokyo" });
const json = async (...args) => JSON.parse((await lazy([...args, "--json"])).stdout);

test("a bad cron expression is refused by name, and the prompt is kept", async () => {
  const refused = await lazy([
    "schedule",
    "create",
    "deps",
    "--cron",
    "0 25 * * *",
    "--goal",
    "Update",
    "--prompt",
    "Mine",
  ]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/"0 25 \* \* \*" is no cron.*kept/s),
  });
});

test("a schedule is made in this machine's zone and run by hand, and its plan is corrected and approved", async () => {
  const made = await lazy([
    "schedule",
    "create",
    "deps",
    "--cron",
    "0 5 * * mon",
    "--goal",
    "Update",
    "--plan",
  ]);
  expect(made.stdout).toMatch(/^deps: At 05:00, only on Monday \(Asia\/Tokyo\)\.\nNext: \S+ 05:00,/);
  await lazy([
    "schedule",
    "edit",
    "deps",
    "--prompt",
    "Details",
    "--timezone",
    "Europe/Berlin",
    "--tag",
    "night",
  ]);
  expect(await json("schedule", "edit", "deps", "--cron", "0 6 * * mon")).toMatchObject({
    timezone: "Europe/Berlin",
    task: { goal: "Update", prompt: "Details", plan: true, tags: ["night"] },
  });
  expect((await lazy(["schedule", "show", "deps"])).stdout).toMatch(/At 06:00.*plan +true.*Details/s);
  const { code } = await json("schedule", "run", "deps");

  const early = await lazy(["unblock", code, "-m", "Only patches"]);
  expect(early.stderr).toContain(`lazy unblock ${code} --draft`);
  await (await takeTurn(server)).run.finish("All of them.");
  expect((await lazy(["show", code])).stdout).toMatch(/plan ready.*Schedule +deps.*Approve the plan/s);
  await lazy(["unblock", code, "--draft"]);
  await (await takeTurn(server)).run.finish("The patches.");
  expect((await lazy(["unblock", code])).stderr).toContain("The plan is approved");
  expect((await json("show", code)).turns.map(({ kind, feedback }) => [kind, feedback])).toEqual([
    ["plan", null],
    ["plan", "Only patches"],
    ["work", null],
  ]);

  expect((await lazy(["schedule", "run", "deps"])).code).toBe(3);
  await lazy(["schedule", "pause", "deps"]);
  expect((await lazy(["schedule"])).stdout).toMatch(new RegExp(`deps .* paused +${code}: working`));
  await lazy(["schedule", "delete", "deps"]);
  expect(await json("schedule", "list")).toEqual([]);
});
