import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { query } from "@lazy/infra/postgres/server";
import { searchPath } from "@lazy/infra/programs/find";
import { apiClient } from "@lazy/testkit/api-client";
import { type Install, type InstallOptions, launchInstall } from "@lazy/testkit/install";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect, test } from "@playwright/test";
import { liveProcesses, processesOf } from "./processes";

let folder: string;
let installs: Install[];

test.beforeEach(() => {
  // Closed to other users, like /root.
  folder = mkdtempSync(join(tmpdir(), "lazy-launcher-"));
  installs = [];
});

test.afterEach(async () => {
  for (const install of installs) await install.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

async function launch(options: InstallOptions) {
  const install = await launchInstall(options);
  installs.push(install);
  return install;
}

async function start(options: InstallOptions) {
  const install = await launch(options);
  await install.untilOutput(/Lazy is ready/);
  return install;
}

async function expectAllToEnd(processes: { pid: number }[]) {
  const left = () => liveProcesses().filter((live) => processes.some(({ pid }) => pid === live.pid));
  await expect.poll(left).toEqual([]);
}

async function projectsOf(install: Install) {
  const { stdout } = await install.lazy(["project", "list"]);
  return stdout.match(/default\/\S+/g) ?? [];
}

test("however the launcher ends, no process is left and an immediate restart has all the data", {
  tag: "@long",
}, async () => {
  const endings: Record<string, (install: Install) => void> = {
    "ctrl-c": ({ pid }) => process.kill(-pid, "SIGINT"),
    "kill-npm": ({ pid }) => process.kill(pid, "SIGKILL"),
    "kill-launcher": (install) => {
      const launcher = processesOf(install).find(({ args }) => /^\S*node infra\/bootstrap/.test(args));
      process.kill(Number(launcher?.pid), "SIGKILL");
    },
    "kill-group": ({ pid }) => process.kill(-pid, "SIGKILL"),
  };
  // Longer than the path of a socket may be.
  const dataDir = join(folder, "a data folder with a long name ".repeat(4).trim());
  let install = await start({ dataDir, throughNpm: true });
  const made: string[] = [];

  for (const [name, end] of Object.entries(endings)) {
    await test.step(name, async () => {
      made.push(`default/${name}`);
      expect(await install.lazy(["project", "create", `default/${name}`])).toMatchObject({ code: 0 });
      const processes = processesOf(install);
      expect(processes.map(({ args }) => args).join("\n")).toMatch(
        /postgres[\s\S]*worker|worker[\s\S]*postgres/,
      );
      end(install);
      install = await start({ dataDir, port: install.port, throughNpm: true });
      await expectAllToEnd(processes);
      expect((await projectsOf(install)).sort()).toEqual(made.toSorted());
    });
  }
  expect(installs[0].output()).toContain("Stopped.");

  const processes = processesOf(install);
  process.kill(-install.pid, "SIGKILL");
  await expectAllToEnd(processes);
});

test("two installs share a checkout but not a data folder, and crashed parts come back", {
  tag: "@long",
}, async () => {
  const buildId = join(ROOT, "apps/web/.next/BUILD_ID");
  const builtAt = statSync(buildId).mtimeMs;
  const [first, second] = await Promise.all([start({}), start({})]);
  expect(statSync(buildId).mtimeMs).toBe(builtAt);
  await first.lazy(["project", "create", "default/only-here"]);
  expect(await projectsOf(second)).toEqual([]);
  await second.stop();
  expect(await second.exited).toBe(0);

  const intruder = await launch({ dataDir: first.dataDir });
  expect(await intruder.exited).toBe(1);
  expect(intruder.output()).toContain(
    `already running on the data folder ${first.dataDir}, as process ${first.pid}`,
  );
  for (const file of ["secrets.json", "database-url"]) {
    expect(statSync(join(first.dataDir, file)).mode & 0o777).toBe(0o600);
  }
  const stranger = new URL(readFileSync(join(first.dataDir, "database-url"), "utf8").trim());
  stranger.password = "guess";
  await expect(query(stranger.href, "SELECT 1")).rejects.toThrow("password authentication failed");

  const api = apiClient(first.url, first.token);
  const agent = commandAgent("sh", "-c", "touch made && git add . && git commit -qm Made");
  const { project } = await createProject({ api, scratch: folder }, { "lazy.toml": agent });

  // PostgreSQL does not start while a process of the last one lives, so the other two come back first.
  const processes = processesOf(first);
  const straggler = Number(processes.find(({ args }) => args.includes("walwriter"))?.pid);
  process.kill(straggler, "SIGSTOP");
  try {
    for (const { pid, parent } of processes) if (parent === first.pid) process.kill(pid, "SIGKILL");
    for (const part of ["database", "web server", "worker"])
      await first.untilOutput(new RegExp(`The ${part} ended`));
    await first.untilOutput(/The web server ended[\s\S]*Waiting for the database/);
    await first.untilOutput(/The worker ended[\s\S]*The control queue had an error/);
  } finally {
    process.kill(straggler, "SIGCONT");
  }
  await expect.poll(() => projectsOf(first)).toContain("default/only-here");

  const task = { project, task: "after-the-crash" };
  const status = async () => (await api.tasks.show.query(task)).status;
  await api.tasks.create.mutate({ project, code: task.task, goal: "Make a file" });
  await api.tasks.start.mutate(task);
  await expect.poll(status).toBe("blocked");
  await api.tasks.accept.mutate(task);
  await expect.poll(status).toBe("complete");
});

test("a port in use is named before anything is made", async () => {
  const squatter = createServer().listen(0, "127.0.0.1");
  await once(squatter, "listening");
  const { port } = squatter.address() as AddressInfo;
  const install = await launch({ port });
  const code = await install.exited.finally(() => squatter.close());
  expect(code).toBe(1);
  expect(install.output()).toMatch(new RegExp(`Port ${port} is in use.*PORT=\\d+ npm start`));
  expect(existsSync(join(install.dataDir, "postgres"))).toBe(false);
});

test("without bubblewrap or a way to install it, Lazy serves and says what to do", {
  tag: "@long",
}, async () => {
  const bin = join(folder, "bin");
  mkdirSync(bin);
  const hidden = new Set(["bwrap", "apt-get", "brew", "micromamba"]);
  for (const from of searchPath().filter(existsSync)) {
    for (const name of readdirSync(from).filter((name) => !hidden.has(name))) {
      hidden.add(name);
      symlinkSync(join(from, name), join(bin, name));
    }
  }
  const install = await launch({ env: { PATH: bin, LAZY_TOOLS_DIR: join(folder, "tools") } });
  await install.untilOutput(/Not installed: bubblewrap.*install bubblewrap/);
  await install.untilOutput(/cannot run a task yet:(\n {2}- .*)*bubblewrap/);
  const health = await fetch(`${install.url}/api/health`);
  expect(health.status).toBe(503);
  expect(await health.text()).toContain("bubblewrap");
});
