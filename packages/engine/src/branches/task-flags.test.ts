// @module-tag long
import { Prisma } from "@lazy/db/client";
import { finishedTask, takeTurn } from "@lazy/testkit/hand-runner";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { tasks, settings } = server.api;

const ODD = 'tests/we ird\n"é".test.js';
const cases = (...titles) =>
  titles.map((title) => `test("${title}", () => {\r\n  run("${title}!");\r\n});\r\n`).join("");
const flagsOf = async (name) => (await tasks.show.query(name)).evidence.flags;
const listed = async ({ project, task }) =>
  (await tasks.list.query({ project })).find(({ code }) => code === task).flags;

async function worked(project, task, parent, files) {
  await tasks.create.mutate({ project, code: task, goal: task, parent });
  await tasks.start.mutate({ project, task });
  const { run } = await takeTurn(server);
  if (files) await run.commit(files);
  while (await run.finish());
  return { project, task };
}

test("a task's flags follow its branch, whatever a file's name, line ends or encoding, and hold no accept", async () => {
  const { project } = await createProject(server, { [ODD]: cases("adds tax", "rounds") });
  const name = await finishedTask(server, project, {
    [ODD]: Buffer.from(`\uFEFF${cases("rounds")}`, "utf16le"),
    "film.bin": Buffer.alloc(2 * 1024 ** 2),
  });
  expect(await flagsOf(name)).toEqual([
    { code: "tests_removed", paths: [ODD], detail: '1 test removed: "adds tax"', children: [] },
    { code: "large_file", paths: ["film.bin"], detail: "Adds 2.0 MB to git: film.bin", children: [] },
  ]);
  expect(await listed(name)).toEqual(["tests_removed", "large_file"]);
  await acceptTask(server, name);
  expect(await flagsOf(name)).toHaveLength(2);
  await tasks.reopen.mutate(name);
  expect(await flagsOf(name)).toEqual([]);
});

test("flags are computed again when the check changes", async () => {
  const { project } = await createProject(server, { "verify.sh": "npm test\n" });
  const name = await finishedTask(server, project, { "verify.sh": "true\n" });
  expect(await flagsOf(name)).toEqual([]);
  await settings.save.mutate({ project, toml: 'automation.accept_check = "sh verify.sh"' });
  expect(await flagsOf(name)).toMatchObject([{ code: "check_changed", paths: ["verify.sh"] }]);
  await expect.poll(() => listed(name)).toEqual(["check_changed"]);
});

test("a parent names the child that raised a flag which its own diff hides, until that child is reverted", async () => {
  const { project } = await createProject(server);
  const top = await worked(project, "top");
  await acceptTask(server, await worked(project, "adds", "top", { "a.test.js": cases("one", "two") }));
  const middle = await worked(project, "middle", "top");
  await acceptTask(server, await worked(project, "drops", "middle", { "a.test.js": cases("one") }));
  expect(await flagsOf(middle)).toMatchObject([{ code: "tests_removed", children: ["drops"] }]);
  await acceptTask(server, middle);
  const raised = [
    { code: "tests_removed", paths: ["a.test.js"], detail: '1 test removed: "two"', children: ["middle"] },
  ];
  expect(await flagsOf(top)).toEqual(raised);
  expect(await listed(top)).toEqual(["tests_removed"]);

  // As an earlier version left its rows.
  await server.engine.db.branch.updateMany({ data: { flags: [], flagsKey: "", childFlags: Prisma.DbNull } });
  expect(await flagsOf(top)).toEqual(raised);
  await tasks.revert.mutate(middle);
  expect(await flagsOf(top)).toEqual([]);

  await acceptTask(server, middle);
  await tasks.reopen.mutate(middle);
  expect(await flagsOf(middle)).toEqual([]);
  expect(await flagsOf(top)).toEqual(raised);
});
