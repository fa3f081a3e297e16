// @module-tag long
import { finishedTask, startByHand } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { project } = await createProject(server);
const { PATH } = process.env;
const lazy = lazyCommand({ PATH, HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token });

test("a token is printed alone and once, is held to its limits, and is revoked by its name", async () => {
  const made = await lazy([
    "token",
    "create",
    "ci",
    "--scope",
    "read",
    "--only",
    project,
    "--expires",
    "30d",
  ]);
  expect(made).toMatchObject({ code: 0, stdout: expect.stringMatching(/^lazy\S+\n$/) });
  const env = { LAZY_TOKEN: made.stdout };
  const { stdout } = await lazy(["token", "list"]);
  expect(stdout).toMatch(new RegExp(`\\nci +read +${project} +\\d{4}-`));
  expect(stdout).not.toContain(made.stdout.trim());
  expect(await lazy(["create", "--goal", "More"], { env })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("lazy token create NAME --scope steer"),
  });
  expect((await lazy(["token", "revoke", "ci"])).stdout).toBe("Revoked ci.\n");
  expect((await lazy(["list"], { env })).stderr).toContain("LAZY_TOKEN is not, or no longer, valid");
});

test("an expired token is told when it expired", async () => {
  const { id, token } = JSON.parse(
    (await lazy(["token", "create", "old", "--expires", "1h", "--json"])).stdout,
  );
  await server.engine.db.apiToken.update({
    where: { id },
    data: { expiresAt: new Date("2026-03-04T05:06Z") },
  });
  const told = { code: 1, stderr: expect.stringContaining('The token "old" expired on 2026-03-04') };
  expect(await lazy(["list"], { env: { LAZY_TOKEN: token } })).toMatchObject(told);
  expect(await lazy(["login", "--with-token"], { input: token })).toMatchObject(told);
});

test("no token is made, or revoked, by a command that does not say which", async () => {
  for (const name of ["twin", "twin"]) await server.api.tokens.create.mutate({ name });
  const before = (await server.api.tokens.list.query()).length;
  for (const [args, said] of [
    [["create", "a", "--expires", "30"], "such as 12h or 30d"],
    [["create", "a", "--only", ""], "cannot be empty"],
    [["create", "a", "--project", project], "--only TEAM/PROJECT"],
    [["create", "a", "--only", project, "--only", "default"], "make two tokens"],
    [["revoke", "twin"], "Give an id"],
  ])
    expect(await lazy(["token", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  expect(await server.api.tokens.list.query()).toHaveLength(before);
});

test("wait --exit-status fails if any task's last turn failed, and plain wait does not", async () => {
  const { task: good } = await finishedTask(server, project, { "a.txt": "a" });
  const { name, run } = await startByHand(server, project, { code: "bad" });
  while (await run.next({ kind: "failed", cause: "bad_key", detail: "401" }));
  expect((await lazy(["wait", good, "--exit-status"])).code).toBe(0);
  expect((await lazy(["wait", good, name.task])).code).toBe(0);
  const { code, stdout } = await lazy(["wait", good, name.task, "--exit-status", "--json"]);
  expect([code, JSON.parse(stdout).error]).toMatchObject([
    1,
    {
      code: "turn_failed",
      message: expect.stringMatching(/^The last turn of bad failed\./),
      settled: { length: 2 },
    },
  ]);
});
