// @module-tag long

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NO_CHECK } from "@lazy/core/accept/warnings";
import { refusalOf } from "@lazy/testkit/api-client";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { pointerTo } from "@lazy/testkit/lfs";
import { acceptTask, createProject, newProjectName } from "@lazy/testkit/projects";
import { commitFiles, createRepository, git } from "@lazy/testkit/repositories";
import { gitmodules, pin } from "@lazy/testkit/submodules";
import { markedSleep, shellAgent, startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer();
let runner = startTestRunner(server);
afterAll(async () => {
  await runner.stop();
  await server.close();
});
const lazy = lazyCommand({
  PATH: process.env.PATH,
  HOME: server.scratch,
  LAZY_URL: server.url,
  LAZY_TOKEN: server.token,
});

const GREEN = `node -p "1 + 2 + ' tests are green'"`;

function npmProject(testScript: string) {
  const lock = { name: "shop", lockfileVersion: 3, requires: true, packages: { "": { name: "shop" } } };
  return {
    "package.json": JSON.stringify({ name: "shop", scripts: { test: testScript } }),
    "package-lock.json": JSON.stringify(lock),
    ".npmrc": "audit=false\nupdate-notifier=false\n",
  };
}

async function projectWith(files, toml = "") {
  const { project, origin } = await createProject(server, files);
  await server.api.settings.save.mutate({ project, toml });
  return {
    project,
    origin,
    doctor: (args, options?) => lazy(["doctor", "--project", project, ...args], options),
    saved: async () => (await server.api.settings.show.query({ project })).toml,
  };
}

test("the proposal is shown, tried unsaved, and saved once it has passed", async () => {
  const { doctor, saved } = await projectWith(npmProject(GREEN));
  const { toml } = JSON.parse((await doctor(["--suggest", "--json"])).stdout);
  expect(toml).toContain("npm ci");
  expect(await saved()).toBe("");
  const { code, stdout, stderr } = await doctor(["--suggest", "--trial", "--apply"]);
  expect(stdout).toMatch(
    /== checkout\n.*== tools\n.*== install\n.*install passed after [\d.]+ s\nsetup skipped\nservices skipped\n== check\n.*3 tests are green\ncheck passed.*\n\nThe trial passed\.\n$/s,
  );
  expect([code, stderr, await saved()]).toEqual([0, expect.stringContaining("Saved"), toml]);
});

test("the proposal for a project whose own script needs its sources and .git passes its trial", async () => {
  const scripts = { prepare: "sh hooks.sh", test: "git config core.hooksPath" };
  const { doctor } = await projectWith({
    ...npmProject(GREEN),
    "package.json": JSON.stringify({ name: "shop", scripts }),
    "hooks.sh": "git config core.hooksPath .our-hooks",
    ".gitignore": "node_modules\n",
  });
  expect(await doctor(["--suggest", "--trial"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /install passed.*sh hooks.sh.*setup passed.*\.our-hooks.*The trial passed\./s,
    ),
  });
});

test("a proposal that fails is not saved, and can be edited in a file as any editor saves it", async () => {
  const { doctor, saved } = await projectWith(npmProject("no-such-runner"));
  const failed = await doctor(["--suggest", "--trial", "--apply"]);
  expect(failed).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/check failed.*name it in automation.tools/s),
  });
  expect(await saved()).toBe("");

  const edited = (await doctor(["--suggest"])).stdout.replace(/^accept_check.*\n/m, "");
  const file = join(server.scratch, "set-up.toml");
  writeFileSync(file, Buffer.from(`\uFEFF${edited.replaceAll("\n", "\r\n")}`, "utf16le"));
  const passed = await doctor(["-f", file, "--trial", "--apply"]);
  expect(passed).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing was checked") });
  expect(await saved()).toBe(edited);
  for (const wrong of [["--apply"], ["-f", file], ["-f", file, "--suggest"], ["-f", "-", "--trial"]])
    expect((await doctor(wrong)).code).toBe(2);
});

test("a trial runs the services, masks secrets, names leftovers and refused hosts, and leaves no worktree", async () => {
  const closed = `node -e 'const { hostname: host, port } = new URL(process.env.HTTP_PROXY); require("http").request({ host, port, method: "CONNECT", path: "refused.test:443" }).on("connect", () => process.exit()).end()'`;
  const { project, doctor } = await projectWith(
    { ".gitignore": "ignored\n" },
    `[automation]
setup = '''mkdir venv; touch venv/a ignored; echo more >> README.md; echo "token $TOKEN"; ${closed}'''
accept_check = '''yes filler | head -c 1500000; node -e 'fetch("http://db:4000").then((r) => r.text()).then(console.log)' '''
services.db = '''node -e 'require("http").createServer((_, out) => out.end("db answers")).listen(4000)' '''`,
  );
  await server.api.projects.setVariable.mutate({
    project,
    name: "TOKEN",
    value: "a-secret-value",
    is_secret: true,
  });
  const { code, stdout } = await doctor(["--trial", "--json"]);
  expect(stdout).not.toContain("a-secret-value");
  const { ok, trial } = JSON.parse(stdout);
  const [, , , setup, services, check] = trial.stages;
  expect([code, ok, services.state]).toEqual([0, true, "passed"]);
  expect(setup.output).toContain("token ***\n");
  expect(setup.warnings).toEqual([
    expect.stringMatching(/refused.test:443.*sandbox.allow_hosts/),
    expect.stringContaining("does not ignore: venv/."),
    expect.stringContaining("are in git: README.md."),
  ]);
  expect(check).toMatchObject({ warnings: [], output: expect.stringMatching(/db answers\n$/) });
  expect(check.output.length).toBeLessThan(1_100_000);
  const worktrees = () => readdirSync(join(runner.dir, "worktrees"), { recursive: true }).join();
  await expect.poll(worktrees).not.toContain(trial.id);
});

test("a trial shows the install, whose snapshot serves the next turn until an admin discards it", async () => {
  const toml = `automation.install = "cp deps.lock deps; echo Fetched; echo >> deps.lock"\nautomation.accept_check = "cat deps"`;
  const { project, doctor } = await projectWith({ "deps.lock": "locked\n" }, toml);
  expect((await doctor(["--trial"])).stdout).toMatch(
    /== install\n.*Started cold.*Fetched\n.*install passed.*\nWarning: .*own: deps.lock.*setup skipped.*locked\ncheck passed [^\n]*\n\nThe trial passed with 1 warning/s,
  );
  const task = await startTask(server, project);
  await task.settled();
  const member = await server.addMember("default", "member");
  expect(await refusalOf(member.api.projects.discardSnapshots.mutate({ project }))).toMatchObject({
    code: "forbidden",
  });
  expect(await lazy(["project", "discard-snapshots", "--project", project])).toMatchObject({ code: 0 });
  const [entry] = (await server.api.teams.audit.query({ team: "default" })).entries;
  expect(entry).toMatchObject({ action: "snapshots.discarded", email: server.email });
  await task.unblock();
  expect((await lazy(["show", task.id, "--project", project])).stdout).toMatch(
    /Turn 1.*Started warm, from a snapshot.*Turn 2.*Started cold: an admin discarded the project's snapshots/s,
  );

  await server.api.settings.save.mutate({ project, toml: 'automation.install = "cat README.md"' });
  expect(await doctor(["--trial"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/install failed.*so not README.md.*install_inputs.*setup skipped/s),
  });
});

test("a tool that cannot be installed fails a trial, and an accept's failed check names it", async () => {
  const toml =
    '[automation]\naccept_check = "no-such-tool"\ntools.no-such-tool = "1"\n[sandbox]\ntool_hosts = []';
  const { project, doctor } = await projectWith(shellAgent("touch a; git add a; git commit -qm a"), toml);
  const { code, stdout } = await doctor(["--trial"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/tools failed.*no-such-tool.*check skipped/s)]);
  const task = await startTask(server, project);
  await task.settled();
  expect(JSON.stringify(await refusalOf(acceptTask(server, task.ref)))).toMatch(
    /This may be why: .*no-such-tool/,
  );
});

test("a submodule or an LFS object that cannot be had is named by a trial, and by a check that then fails", async () => {
  const files = {
    ...shellAgent("touch a; git add a; git commit -qm a"),
    ".gitattributes": "*.bin filter=lfs -text\n",
    "logo.bin": pointerTo("never uploaded"),
  };
  const { project, origin, doctor } = await projectWith(
    files,
    'automation.accept_check = "test -f lib/lib.c"',
  );
  await pin(origin, "lib", "1".repeat(40));
  await commitFiles(origin, gitmodules({ lib: join(server.scratch, "gone") }));
  const { code, stdout } = await doctor(["--trial", "--json"]);
  const [checkout] = JSON.parse(stdout).trial.stages;
  expect([code, checkout.state]).toEqual([1, "passed"]);
  expect(checkout.warnings).toEqual([
    expect.stringMatching(/submodule.*lib/is),
    expect.stringContaining("logo.bin"),
  ]);
  const task = await startTask(server, project);
  await task.settled();
  expect(JSON.stringify(await refusalOf(acceptTask(server, task.ref)))).toMatch(
    /This may be why: .*submodule/i,
  );
});

test("output shows while a trial runs, and Ctrl-C or --stop ends it with its processes", async () => {
  const sleep = markedSleep();
  const { doctor } = await projectWith({}, `automation.setup = "echo begun$((1+1)); ${sleep.command}"`);
  for (const stop of [(running) => running.process.kill("SIGINT"), () => doctor(["--stop"])]) {
    const running = doctor(["--trial"]);
    await expect.poll(() => running.soFar().stdout).toContain("begun2");
    expect(await doctor(["--trial"])).toMatchObject({ code: 3, stderr: expect.stringContaining("--stop") });
    await stop(running);
    expect(await running).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/setup stopped.*stopped the trial/s),
    });
    await expect.poll(sleep.isRunning).toBe(false);
  }
});

test("a trial whose worker stops begins again on the next, in a fresh worktree", async () => {
  const toml = `[automation]
setup = "test ! -e made && touch made && echo begun$((1+1))"
accept_check = 'sleep "$PAUSE"'`;
  const { project, doctor } = await projectWith({}, toml);
  const pause = (value) =>
    server.api.projects.setVariable.mutate({ project, name: "PAUSE", value, is_secret: false });
  await pause("600");
  const running = doctor(["--trial"]);
  await expect.poll(() => running.soFar().stdout).toContain("Running accept_check");
  await runner.stop();
  await expect.poll(() => running.soFar().stderr).toContain("starts afresh");
  await pause("0");
  runner = startTestRunner(server, { dir: runner.dir });
  expect(await running).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/begun2.*afresh.*begun2.*The trial passed/s),
  });
});

test("init shows the proposal and asks nothing without a terminal, and on one tries and saves it", async () => {
  const { origin: cwd, saved } = await projectWith(npmProject(GREEN));
  const plain = await lazy(["init"], { cwd });
  expect(plain).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/npm ci.*--suggest --trial --apply.*lazy create/s),
  });
  expect((await lazy(["init"], { cwd, terminal: true, input: "l\n" })).code).toBe(0);
  expect(await saved()).toBe("");

  const led = await lazy(["init"], { cwd, terminal: true, input: "\n\n" });
  expect(led).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/3 tests are green.*The trial passed.*Saved/s),
  });
  expect(await saved()).toContain("npm ci");
  expect((await lazy(["init"], { cwd })).stdout).not.toContain("proposes");
});

test("init's editor gets the reasons, and what it leaves broken is named at once and cannot be saved", async () => {
  const { origin: cwd, saved } = await projectWith(npmProject(GREEN));
  const seen = join(server.scratch, "seen.toml");
  const env = { EDITOR: `edit() { cp "$1" ${seen}; echo 'pre_turn = make all' >> "$1"; }; edit` };
  const { stdout } = await lazy(["init"], { cwd, env, terminal: true, input: "e\ns\nl\n" });
  expect(readFileSync(seen, "utf8")).toMatch(/^# install runs `npm ci`.*\n\[automation\]/s);
  expect(stdout).toMatch(/The proposal, line \d+: text needs quotes.*dit it again.*Not saved.*make all/s);
  expect([stdout.includes("anyway"), await saved()]).toEqual([false, ""]);
});

test("init proposes nothing just after lazy.toml has set the project up", async () => {
  const { origin: cwd } = await projectWith(npmProject(GREEN));
  await commitFiles(cwd, { "lazy.toml": 'automation.setup = "true"' });
  expect((await lazy(["init"], { cwd })).stdout).not.toContain("proposes");
});

test("init pushes to a hosted project that has no commits, and says so if there is none to push", async () => {
  const project = newProjectName();
  await server.api.projects.create.mutate({ project });
  const unborn = join(server.scratch, "unborn");
  await git(server.scratch, "init", unborn);
  const { stdout } = await lazy(["init", project], { cwd: unborn });
  expect(stdout).toMatch(/It has no commits yet. Push a first one .* again\.\n$/);
  const cwd = await createRepository(server.scratch, npmProject(GREEN));
  expect((await lazy(["init", project], { cwd })).stdout).toMatch(/npm ci.*Make a task/s);
  expect((await server.api.projects.get.query({ project })).default_branch).not.toBeNull();
});

test("with nothing to propose, a save is mentioned only if one was asked for", async () => {
  const { doctor } = await projectWith({});
  expect((await doctor(["--suggest"])).stderr).toBe("There is nothing to propose.\n");
  expect((await doctor(["--suggest", "--apply"])).stderr).toContain("so nothing was saved");
});

test("a refused accept gives each blocker a line, and one message as JSON", async () => {
  const { project } = await projectWith(shellAgent("touch loose"));
  const task = await startTask(server, project);
  await task.settled();
  const accept = (...more) => lazy(["accept", task.ref.task, "--project", project, ...more]);
  const { error } = JSON.parse((await accept("--json")).stdout);
  const reasons = error.reasons.map(({ message }) => message);
  const head = `${(await task.show()).code} cannot be accepted.`;
  expect([reasons.length > 1, error.message]).toEqual([true, [head, ...reasons].join(" ")]);
  const stderr = `Warning: ${NO_CHECK.message}\n${[head, ...reasons].join("\n  - ")}\n`;
  expect(await accept()).toMatchObject({ code: 3, stderr });
});
