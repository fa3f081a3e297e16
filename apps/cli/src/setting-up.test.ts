import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "@lazy/infra/paths";
import { refusalOf } from "@lazy/testkit/api-client";
import { finishedTask, startByHand } from "@lazy/testkit/hand-runner";
import { codeShownBy, lazyCommand } from "@lazy/testkit/lazy-command";
import { cloneWithLfs, createLfsRepository, signedGitUrl } from "@lazy/testkit/lfs";
import { createProject } from "@lazy/testkit/projects";
import { createRepository, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";

const server = await startTestServer();
afterAll(() => server.close());
const { PATH } = process.env;
const signedIn = { PATH, HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token };
const oneLine = (words) => expect.stringMatching(new RegExp(`^[^\n]*${words}[^\n]*\n$`));

function newMachine() {
  const HOME = mkdtempSync(join(server.scratch, "home-"));
  return { file: join(HOME, ".config/lazy/logins.json"), lazy: lazyCommand({ PATH, HOME }) };
}

test("a login is approved by its code, lasts until it is revoked, and logging out revokes it", async () => {
  const { lazy, file } = newMachine();
  const member = await server.addMember("default", "member");
  const logIn = async () => {
    const login = lazy(["login", `${server.url}/inbox`]);
    const code = await codeShownBy(login);
    await member.api.logins.answer.mutate({
      code: ` ${code.toLowerCase().replace("-", " ")}`,
      approve: true,
    });
    expect(await login).toMatchObject({
      code: 0,
      stdout: `Logged in to ${server.url} as ${member.email}.\n`,
    });
    expect((await refusalOf(server.api.logins.answer.mutate({ code, approve: true }))).code).toBe(
      "not_found",
    );
  };
  await logIn();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await lazy(["project", "list"])).code).toBe(0);
  const elsewhere = await lazy(["project", "list"], {
    env: { LAZY_URL: server.url.replace("127.0.0.1", "localhost") },
  });
  expect(elsewhere).toMatchObject({ code: 1, stderr: oneLine("not logged in") });

  await member.api.tokens.revoke.mutate((await member.api.tokens.list.query())[1]);
  expect(await lazy(["list"])).toMatchObject({ code: 1, stderr: oneLine("login has expired.*lazy login") });
  await logIn();
  expect((await lazy(["logout"])).code).toBe(0);
  expect(await member.api.tokens.list.query()).toHaveLength(1);
  expect(readFileSync(file, "utf8")).toBe("{}\n");
});

test("a code that is turned down, or has run out, logs nobody in", async () => {
  const login = newMachine().lazy(["login", server.url]);
  await server.api.logins.answer.mutate({ code: await codeShownBy(login), approve: false });
  expect(await login).toMatchObject({ code: 1, stderr: expect.stringContaining("was turned down") });

  const { secret, code } = await server.api.logins.begin.mutate({ device: "slow" });
  await server.api.logins.answer.mutate({ code, approve: true });
  await server.engine.db.login.updateMany({ data: { expiresAt: new Date() } });
  expect((await refusalOf(server.api.logins.finish.mutate({ secret }))).code).toBe("not_found");
});

test("init finds a clone's project or creates one, and commands there need no project", async () => {
  const { lazy, file } = newMachine();
  await lazy(["login", server.url, "--with-token"], { input: `\uFEFF${server.token}\r\n` });
  writeFileSync(file, Buffer.from(`\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`, "utf16le"));
  const { project, origin } = await createProject(server);
  const clone = join(server.scratch, "a clone");
  await git(server.scratch, "clone", origin, clone);
  const init = async (cwd, ...args) => JSON.parse((await lazy(["init", ...args, "--json"], { cwd })).stdout);
  expect(await init(clone)).toMatchObject({ name: project, created: false });

  const fresh = await createRepository(server.scratch, { "src/a.txt": "a" });
  const made = await init(join(fresh, "src"));
  expect(made).toMatchObject({ origin: fresh, created: true });
  for (const [cwd, name] of [
    [clone, project],
    [join(fresh, "src"), made.name],
  ])
    expect((await lazy(["create", "--goal", "Here"], { cwd })).stdout).toContain(`/${name}/tasks/here`);
  expect([await git(clone, "status", "--porcelain"), await git(fresh, "status", "--porcelain")]).toEqual([
    "",
    "",
  ]);

  await lazy(["login", "--with-token"], { input: (await server.addMember("default", "admin")).token });
  const unshared = await createLfsRepository(server.scratch, { "b.bin": "b" });
  await git(unshared, "branch", "--move", "trunk");
  expect(await init(unshared, "default/hosted")).toMatchObject({ origin: null, created: true });
  expect((await server.api.projects.get.query({ project: "default/hosted" })).default_branch).toBe("trunk");
  const copy = await cloneWithLfs(server.scratch, signedGitUrl(server, "default/hosted", server.token));
  expect(readFileSync(join(copy, "b.bin"), "utf8")).toBe("b");
  expect((await init(server.scratch)).error.message).toContain("no git repository");
});

test("a server of another version, one that is gone, and an unknown task each get one line", async () => {
  const other = createServer((_, response) => {
    response.writeHead(200, { "content-type": "application/json", "lazy-version": "7.0.0" }).end("{}");
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  const lazy = lazyCommand(signedIn);
  const env = { LAZY_URL: `http://127.0.0.1:${other.address().port}` };
  expect(await lazy(["list"], { env })).toMatchObject({ code: 1, stderr: oneLine("server runs Lazy 7.0.0") });
  await once(other.close(), "close");
  expect(await lazy(["list"], { env })).toMatchObject({ code: 1, stderr: oneLine("cannot be reached") });

  const { project } = await createProject(server);
  await server.api.tasks.create.mutate({ project, goal: "Fix login" });
  expect(await lazy(["show", "fix-logn", "--project", project])).toMatchObject({
    code: 1,
    stderr: oneLine("Did you mean fix-login"),
  });
  expect(await lazy(["acept", "x"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean accept"),
  });
});

test("bash completes commands, options, their choices and tasks", async () => {
  const { project } = await createProject(server);
  await server.api.tasks.create.mutate({ project, goal: "Fix login" });
  const bin = join(server.scratch, "bin");
  mkdirSync(bin);
  symlinkSync(join(ROOT, "apps/cli/bin/lazy.js"), join(bin, "lazy"));
  const script =
    'eval "$(lazy completion bash)"; COMP_WORDS=(lazy "$@"); COMP_CWORD=$#; _lazy; echo "$COMPREPLY"';
  const env = { ...signedIn, PATH: `${bin}:${PATH}` };
  for (const [typed, completed] of [
    ["unb", "unblock"],
    ["raised dis", "dismiss"],
    ["accept x --appr", "--approve-file"],
    ["create --type clu", "cluster"],
    [`wait --project ${project} other f`, "fix-login"],
  ]) {
    const words = ["-c", script, "bash", ...typed.split(" ")];
    expect((await promisify(execFile)("bash", words, { env })).stdout).toBe(`${completed}\n`);
  }
});

test("on a terminal a long diff goes through the pager, harmless, and a long wait shows progress", async () => {
  const { project } = await createProject(server);
  const { task } = await finishedTask(server, project, { "long.txt": "line \x1b]0;title\x07\n".repeat(100) });
  const lazy = lazyCommand({ ...signedIn, LAZY_PROJECT: project, TERM: "xterm" });
  const paged = await lazy(["diff", task], { terminal: true, env: { PAGER: "sed s/^/paged:/" } });
  expect(paged.stdout).toContain("paged:\x1b[32m+line ␛]0;title␇");
  expect((await lazy(["diff", task], { terminal: true, env: { PAGER: "absent" } })).stdout).toContain(
    "+line",
  );

  const { name, run } = await startByHand(server, project);
  const [seen, piped] = [lazy(["wait", name.task], { terminal: true }), lazy(["wait", name.task])];
  onTestFinished(() => void [seen, piped].map(({ process }) => process.kill()));
  await expect.poll(() => seen.soFar().stdout).toMatch(/Waiting for the turns to end… \d+s/);
  while (await run.finish());
  expect(await piped).toMatchObject({ code: 0, stderr: "", stdout: expect.not.stringContaining("\x1b") });
});
