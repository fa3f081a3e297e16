// @module-tag long
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@lazy/core/limits";
import { startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { noisePicture } from "@lazy/testkit/uploads";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { project } = await createProject(server);
const cwd = join(server.scratch, "files");
const command = lazyCommand({
  LAZY_URL: server.url,
  LAZY_TOKEN: server.token,
  LAZY_PROJECT: project,
  HOME: server.scratch,
});
const lazy = (args, input?) => command(args, { cwd, input });
const json = async (...args) => JSON.parse((await lazy([...args, "--json"])).stdout);

const log = "A line of a long log.\n".repeat(120_000);
mkdirSync(join(cwd, "folder"), { recursive: true });
for (const [name, content] of Object.entries({
  "run.log": log,
  "shot.png": await noisePicture(),
  "empty.txt": "",
  "huge.bin": "",
}))
  writeFileSync(join(cwd, name), content);
truncateSync(join(cwd, "huge.bin"), 2 * LIMITS.attachmentBytes);

test("a long log and a picture are refused as a prompt, and go as attachments, which show lists and download gets", async () => {
  for (const file of ["run.log", "shot.png"])
    expect(await lazy(["create", "--goal", "Fix", "-f", file])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--attach"),
    });
  const { code } = await json("create", "--goal", "Fix", "--attach", "run.log", "--attach", "shot.png");
  await lazy(["comment", code, "--attach", "shot.png"]);
  expect((await lazy(["edit", code, "--detach", "shot.png"])).stdout).toContain("shot-2.png");
  expect((await lazy(["show", code])).stdout).toMatch(
    /Attachments.*\n {2}run.log \(2.5 MB, .*with the task\)\n {2}shot-2.png .*with a note/,
  );
  await lazy(["download", code, "run.log", "-o", "saved.log"]);
  expect(readFileSync(join(cwd, "saved.log"), "utf8")).toBe(log);
});

test.for([
  ["huge.bin", "huge.bin is 50 MB"],
  ["empty.txt", "empty.txt is empty"],
  ["folder", "folder is a folder"],
  ["missing.png", "missing.png cannot be attached: there is no such file"],
])("%s is refused before any file is sent, and the prompt is kept", async ([file, message]) => {
  const before = await server.engine.db.upload.count();
  const { error } = await json(
    "create",
    "--goal",
    "Fix",
    "--prompt",
    "Typed words",
    "--attach",
    "shot.png",
    "--attach",
    file,
  );
  expect([error.message, readFileSync(error.kept_in, "utf8")]).toEqual([
    expect.stringContaining(message),
    "Typed words",
  ]);
  expect(await server.engine.db.upload.count()).toBe(before);
});

test("feedback to a busy task keeps its files with the draft", async () => {
  const { name, run } = await startByHand(server, project);
  expect((await lazy(["unblock", name.task, "-m", "Like this", "--attach", "shot.png"])).code).toBe(3);
  while (await run.finish());
  await lazy(["unblock", name.task, "--draft", "--attach", "run.log"]);
  expect((await takeTurn(server)).step.prompt).toContain('Like this\n\nAttached: "shot.png", "run.log"');
});

test("through lazy mcp, a builder uploads a file by its path", async () => {
  const call = async (path) => {
    const message = {
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "lazy_upload", arguments: { path } },
    };
    return JSON.parse((await lazy(["mcp"], JSON.stringify(message))).stdout).result;
  };
  const { id } = (await call("shot.png")).structuredContent;
  const task = await server.api.tasks.create.mutate({ project, goal: "Look", attachments: [id] });
  expect(task.attachments).toMatchObject([{ name: "shot.png", kind: "image" }]);
  expect(await call("folder")).toMatchObject({
    isError: true,
    structuredContent: { error: { code: "invalid" } },
  });
});
