// @module-tag long
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles } from "@lazy/testkit/repositories";
import { startTask, startTestRunner, stepsAgent } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer();
const runner = startTestRunner(server);
afterAll(async () => {
  await runner.stop();
  await server.close();
});

test("lazy check prints the check as it runs, exits 3 if it fails, and lands nothing", async () => {
  const work = { "1.work": "echo a > a.txt; git add -A; git commit -qm Work" };
  const { project, origin } = await createProject(
    server,
    stepsAgent(work, '[automation]\naccept_check = "cat b.txt"'),
  );
  const lazy = lazyCommand({ LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project });
  const task = await startTask(server, project, { code: "work" });
  const { head } = await task.settled();
  expect(await lazy(["check", "work", "--last"])).toMatchObject({
    code: 1,
    stderr: "work has had no check yet.\n",
  });

  const failed = await lazy(["check", "work"]);
  expect(failed).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/b\.txt: No such file.*merged with main.*failed after/s),
  });
  expect(await lazy(["check", "work", "--last"])).toMatchObject({ code: 3, stdout: failed.stdout });
  expect((await lazy(["list"])).stdout).toMatch(/CHECK.*\nwork .* failed /);
  expect((await lazy(["unblock", "work", "-m", ""])).code).toBe(0);
  expect((await task.settled()).turn.prompt).toContain("b.txt: No such file");

  await commitFiles(origin, { "b.txt": "from main\n" });
  const passed = await lazy(["check", "work", "--json"]);
  expect([passed.code, JSON.parse(passed.stdout)]).toMatchObject([
    0,
    { state: "passed", head, output: expect.stringContaining("from main"), seconds: expect.any(Number) },
  ]);
  expect((await task.show()).status).toBe("blocked");
  expect((await lazy(["show", "work"])).stdout).toMatch(/^Check +passed in \d+ s$/m);
});
