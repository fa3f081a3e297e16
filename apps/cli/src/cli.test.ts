import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { finishedTask } from "@lazy/testkit/hand-runner";
import { type Lazy, lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { createRepository, git } from "@lazy/testkit/repositories";
import { startSshServer } from "@lazy/testkit/ssh-server";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

let server: TestServer;
let lazy: Lazy;

beforeAll(async () => {
  server = await startTestServer();
  lazy = lazyCommand({ HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token });
});
afterAll(() => server.close());

const json = async (...[args, options]: Parameters<Lazy>) => {
  const { code, stdout } = await lazy([...args, "--json"], options);
  return { exit: code, body: JSON.parse(stdout) };
};

test("a project is made from a relative path, and is the default only while it is the only one", async () => {
  await server.api.teams.create.mutate({ team: "solo" });
  const env = { LAZY_TOKEN: (await server.addMember("solo", "admin")).token };
  expect((await lazy(["list"], { env })).stderr).toContain("lazy project create");
  const origin = await createRepository(server.scratch, { "a.txt": "a" }, "trunk");
  const made = await json(["project", "create", "solo/one", "--origin", basename(origin)], {
    cwd: dirname(origin),
  });
  expect(made).toMatchObject({ exit: 0, body: { origin, default_branch: "trunk" } });
  expect(await json(["list"], { env })).toEqual({ exit: 0, body: [] });

  expect((await lazy(["project", "create", "solo/two"], { env })).stdout).toContain("/git/solo/two.git");
  expect(await lazy(["list"], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("solo/one, solo/two"),
  });
  expect((await lazy(["project", "list"], { env })).stdout).toMatch(
    /PROJECT {3}BRANCH.*\nsolo\/one {2}trunk/,
  );
});

test("a deploy key is handed out, and then opens the origin", async () => {
  const ssh = await startSshServer(await createRepository(server.scratch, { "a.txt": "a" }));
  onTestFinished(ssh.close);
  const args = ["project", "create", newProjectName(), "--origin", ssh.url];
  const { exit, body } = await json([...args, "--deploy-key"]);
  expect([exit, body.error.code]).toEqual([1, "deploy_key_needed"]);
  ssh.authorised.push(body.error.deploy_key.public_key);
  const made = await json([...args, "--deploy-key-id", body.error.deploy_key.id]);
  expect(made).toMatchObject({ exit: 0, body: { default_branch: "main" } });
});

test("an access token is read from standard input", async () => {
  const { project } = await createProject(server);
  const args = ["project", "create", newProjectName(), "--origin", `${server.url}/git/${project}.git`];
  const withToken = (input: string) => json([...args, "--origin-token-file", "-"], { input });
  expect(await withToken("wrong")).toMatchObject({
    exit: 1,
    body: { error: { code: "origin_unreachable" } },
  });
  expect(await withToken(`${server.token}\r\n`)).toMatchObject({ exit: 0, body: { default_branch: "main" } });
});

test.each([
  [["frobnicate"], {}, 2, "invalid", "unknown command"],
  [["project"], {}, 2, "invalid", "name a command"],
  [["create"], {}, 2, "invalid", "--goal"],
  [["create", "--goal", "G", "-f", "missing.md"], {}, 2, "invalid", "missing.md cannot be read"],
  [["create", "--goal", "G", "-f", "/dev/zero"], {}, 2, "invalid", "over the limit"],
  [["unblock", "a", "-m", "x", "--draft"], {}, 2, "invalid", "cannot be used with"],
  [["comment", "a"], {}, 2, "invalid", "no note"],
  [["wait", "a", "--timeout", "soon"], {}, 2, "invalid", "number of seconds"],
  [["list"], { LAZY_URL: "localhost" }, 2, "invalid", "LAZY_URL"],
  [["list"], { LAZY_TOKEN: "" }, 1, "unauthenticated", "not logged in"],
  [["list"], { LAZY_TOKEN: "wrong" }, 1, "unauthenticated", "LAZY_TOKEN is not"],
  [["list", "--project", "default/absent"], {}, 1, "not_found", "not found"],
])("%j with %j is a JSON error and exit code %i", async (args, env, exit, code, words) => {
  const error = { code, message: expect.stringContaining(words) };
  expect(await json(args, { env })).toEqual({ exit, body: { error } });
});

test("a prompt saved as UTF-16 with CRLF reads like a clean one", async () => {
  const { project } = await createProject(server);
  const file = join(server.scratch, "prompt.txt");
  writeFileSync(file, Buffer.from("\uFEFFFirst\r\n日本語 🎉\r\n", "utf16le"));
  const { body } = await json(["create", "--project", project, "--goal", "Read it", "-f", file]);
  expect(body).toMatchObject({ code: "read-it", status: "backlog", prompt: "First\n日本語 🎉" });
});

test("a task that cannot start is kept, and the message says how to start it", async () => {
  const project = newProjectName();
  await lazy(["project", "create", project]);
  const refused = await lazy([
    "create",
    "--project",
    project,
    "--goal",
    "Too early",
    "--prompt",
    "Words",
    "--start",
  ]);
  expect(refused).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/no commits[\s\S]*lazy start too-early/),
  });
  expect((await lazy(["show", "too-early", "--project", project])).stdout).toContain("Prompt\n  Words");
});

test("words that cannot reach the server are kept in a file", async () => {
  onTestFinished(await server.goDown());
  for (const args of [
    ["unblock", "a"],
    ["create", "--goal", "G", "-f", "-"],
  ]) {
    const { code, stderr } = await lazy(args, { input: "Careful words 🎉\n" });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`cannot be reached at ${server.url}`)]);
    expect(readFileSync(/kept in (\S+\.md)/.exec(stderr)[1], "utf8")).toBe("Careful words 🎉\n");
  }
});

test("a piped diff applies byte for byte, and a reader may leave early", async () => {
  const { project, origin } = await createProject(server);
  const files = { "日本 語.txt": "one\r\n\x1b]0;title\x07\r\nno end", "big.txt": "line\n".repeat(100_000) };
  const { task } = await finishedTask(server, project, files);
  const args = ["diff", task, "--project", project];
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: origin, input: (await lazy(args)).stdout });
  for (const [path, content] of Object.entries(files))
    expect(readFileSync(join(origin, path), "utf8")).toBe(content);
  expect((await lazy([...args, "--stat"])).stdout).toMatch(/added +\+3 -0 +日本 語\.txt/);
  expect((await lazy([...args, "日本 語.txt"])).stdout).not.toContain("big.txt");

  const cut = lazy(args);
  cut.process.stdout.once("data", () => cut.process.stdout.destroy());
  expect(await cut).toMatchObject({ code: 0, stderr: "" });
});

test("accept refuses a head that was not reviewed, and lands the one that was", async () => {
  const { project, origin } = await createProject(server);
  const { task } = await finishedTask(server, project, { "new.txt": "new\n" });
  const options = { env: { LAZY_PROJECT: project } };
  const { body: shown } = await json(["show", task], options);
  expect(await json(["accept", task, "--head", shown.base], options)).toMatchObject({
    exit: 3,
    body: { error: { code: "not_acceptable", reasons: [expect.anything()] } },
  });
  const { body } = await json(["accept", task, "--head", shown.head], options);
  expect(body).toMatchObject({ state: "landed", commit: await git(origin, "rev-parse", "main") });
  expect((await lazy(["list"], options)).stdout).toContain("No open tasks");
  expect((await lazy(["list", "--all"], options)).stdout).toMatch(
    /do-the-work +complete +1 file \+1 -0 +Do the work/,
  );
});
