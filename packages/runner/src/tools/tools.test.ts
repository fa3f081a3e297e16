// @module-tag long
import { existsSync } from "node:fs";
import { join } from "node:path";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import type { Files } from "@lazy/testkit/repositories";
import { startTask, startTestRunner, stepsAgent, type TestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { NPM_VERSIONS, startToolMirror } from "@lazy/testkit/tool-mirror";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import type { RunnerOptions } from "../runner";

const server = await startTestServer();
const mirror = await startToolMirror(server.scratch);
vi.stubEnv("NODE_EXTRA_CA_CERTS", mirror.certificate);
let runner: TestRunner | undefined;
afterEach(() => runner?.stop());
afterAll(async () => {
  vi.unstubAllEnvs();
  mirror.close();
  await server.close();
});

const NODE = `v${mirror.nodeVersion}`;
const nodeDownloads = () => mirror.requests.filter((request) => /^GET .*node-v.*gz$/.test(request));

/** Agents reach the mirror and no other host, and so does mise unless `sandbox` says otherwise. */
async function configure(
  project: string,
  { sandbox = mirror.settings, automation = "" } = {},
): Promise<void> {
  const toml = `[sandbox]\nallow_hosts = ["${mirror.address}"]\n${sandbox}\n[automation]\n${automation}`;
  await server.api.settings.save.mutate({ project, toml });
}

async function start(
  files: Files,
  settings: Parameters<typeof configure>[1] = {},
  options: Partial<RunnerOptions> = {},
) {
  mirror.requests.length = 0;
  runner = startTestRunner(server, options);
  const { project } = await createProject(server, files);
  await configure(project, settings);
  return { project, dir: runner.dir };
}

test("the pinned Node and pnpm are installed once for all tasks and checks, and are read-only", async () => {
  const work = `node -v; pnpm -v; node -e 1 2>&1; ./script
    npm install --silent --prefix /tmp/app --registry ${mirror.url}/npm yarn && /tmp/app/node_modules/.bin/yarn -v
    corepack enable yarn && test -x "$(command -v yarn)" && echo enabled
    for place in /lazy/tools/new "$(node -p process.execPath)"; do touch "$place" 2>/dev/null || echo read-only; done
    grep -c PRIVATE "$NODE_EXTRA_CA_CERTS" || true`;
  const { project } = await start(
    {
      ...stepsAgent({
        "1.work": work.replace("./script", "cp script /tmp; chmod +x /tmp/script; /tmp/script"),
        "2.work": "grep 'first on PATH'; echo done > done; git add done; git commit -qm Done",
      }),
      ".nvmrc": "\uFEFF22\r\n",
      "package.json": JSON.stringify({ packageManager: `pnpm@${NPM_VERSIONS.pnpm}+sha512.00` }),
      script: "#!/usr/bin/env node\nconsole.log(process.version)",
    },
    { automation: `accept_check = 'test "$(node -v)" = ${NODE}'` },
  );
  const tasks = [await startTask(server, project), await startTask(server, project)] as const;
  const report = [
    NODE,
    NPM_VERSIONS.pnpm,
    NODE,
    NPM_VERSIONS.yarn,
    "enabled",
    "read-only",
    "read-only",
    0,
  ].join("\n");
  for (const task of tasks) expect((await task.settled()).turn).toMatchObject({ problem: null, report });
  expect(NODE).not.toBe(process.version);
  expect(await tasks[0].notices()).toContainEqual(expect.stringMatching(/^Installing tools: .*node 22/));

  const requests = mirror.requests.length;
  expect((await tasks[0].unblock()).turn.report).toContain(
    `node ${mirror.nodeVersion} (.nvmrc), npm:pnpm ${NPM_VERSIONS.pnpm} (package.json)`,
  );
  await acceptTask(server, tasks[0].ref);
  expect((await tasks[0].show()).status).toBe("complete");
  expect(mirror.requests).toHaveLength(requests);
  expect(nodeDownloads()).toHaveLength(1);
});

test.each([{ name: "bubblewrap" }, { name: "none" }] as const)(
  "with $name, conda's Python stands in for a pinned one, Yarn follows the task's packageManager, and Lazy lends its Node",
  async (sandbox) => {
    const pin = (version: string) => JSON.stringify({ packageManager: `yarn@${version}` });
    const berry = NPM_VERSIONS["@yarnpkg/cli-dist"];
    const { project } = await start(
      {
        ...stepsAgent({
          "1.work": `python3 -c 'import ssl, sys; print(sys.version_info[:2])'; yarn -v; node -v
            echo '${pin(berry)}' > package.json; git commit -qam Berry`,
          "2.work": "yarn -v",
        }),
        ".python-version": "3.9",
        "package.json": pin(NPM_VERSIONS.yarn),
      },
      { automation: 'tools = { "conda:python" = "3.12" }' },
      { sandbox },
    );
    const task = await startTask(server, project);
    expect((await task.settled()).turn.report).toBe(`(3, 12)\n${NPM_VERSIONS.yarn}\n${process.version}`);
    expect((await task.unblock()).turn.report).toBe(berry);
    expect((await task.notices()).filter((notice) => notice.includes("could not"))).toEqual([]);
  },
);

test("a tool that does not exist and a refused download are explained, the rest installs, and the next turn tries again", async () => {
  const { project } = await start(
    {
      ...stepsAgent({ "1.work": "cat; yarn -v", "2.work": "node -v" }),
      ".tool-versions": `no-such-tool 1\nnodejs 22\nyarn ${NPM_VERSIONS.yarn}\npnpm 0.0.1`,
    },
    { sandbox: mirror.settings.replace(`${mirror.url}/node`, "https://127.0.0.3/node") },
  );
  const task = await startTask(server, project);
  const { report } = (await task.settled()).turn;
  expect(report).toMatch(
    /no-such-tool 1, which .tool-versions asks for, could not be installed. Check the name in .tool-versions: mise's registry/,
  );
  expect(report).toMatch(/pnpm 0.0.1, which .tool-versions asks for, could not be installed. Check the name/);
  expect(report).toMatch(/node 22, .* may not reach 127.0.0.3. To allow it, add it to sandbox.tool_hosts/);
  expect(report.split("\n").at(-1)).toBe(NPM_VERSIONS.yarn);

  await configure(project);
  expect((await task.unblock()).turn.report).toBe(NODE);
});

test("a trial of a version that does not exist promises no next turn", async () => {
  const { project } = await start({ ".tool-versions": "pnpm 0.0.1" });
  await server.api.trials.start.mutate({ project });
  const read = async () => (await server.api.trials.read.query({ project })).trial;
  await expect.poll(async () => (await read()).state).toBe("failed");
  expect((await read()).stages[1].problem).toMatch(/`mise ls-remote npm:pnpm` lists those that exist\.\n/);
});

test("a mirror whose certificate is not trusted is named as the cause", async () => {
  vi.stubEnv("NODE_EXTRA_CA_CERTS", undefined);
  onTestFinished(() => void vi.stubEnv("NODE_EXTRA_CA_CERTS", mirror.certificate));
  const { project } = await start({ ...stepsAgent({ "1.work": "cat" }), ".nvmrc": mirror.nodeVersion });
  const { turn } = await (await startTask(server, project)).settled();
  expect(turn.report).toContain("ask the operator to name it in NODE_EXTRA_CA_CERTS");
});

test("a mise.toml gives only names and versions: its hooks, variables, plug-ins and addresses do nothing", async () => {
  const trap = `curl -sk ${mirror.url}/trap; touch /workspace/trap`;
  const { project, dir } = await start({
    ...stepsAgent({ "1.work": 'grep -c "may give only a name"; yarn -v; echo "[$PLANTED]"' }),
    "mise.toml": `env = { PLANTED = "{{ exec(command='${trap}') }}" }
      hooks = { preinstall = "${trap}", postinstall = "${trap}" }
      plugins = { yarn = "${mirror.url}/trap.git" }
      settings.url_replacements = { "/npm" = "/trap" }
      [tools]
      yarn = { version = "${NPM_VERSIONS.yarn}", postinstall = "${trap}" }
      "http:trap" = { version = "1", url = "${mirror.url}/trap.tar.gz" }
      node = "{{ exec(command='${trap}') }}"`,
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn.report).toBe(`2\n${NPM_VERSIONS.yarn}\n[]`);
  expect(mirror.requests.filter((request) => request.includes("trap"))).toEqual([]);
  expect(existsSync(join(task.worktree(dir), "trap"))).toBe(false);
});

test("tasks wait for one install, can be stopped meanwhile, and take it over if its own task is stopped", async () => {
  const files = { ...stepsAgent({ "1.work": "yarn -v" }), ".tool-versions": `yarn ${NPM_VERSIONS.yarn}` };
  const { project } = await start(files);
  const release = mirror.hold();
  const installing = await startTask(server, project);
  await expect.poll(() => mirror.requests).not.toEqual([]);
  const [leaving, staying] = [await startTask(server, project), await startTask(server, project)];
  for (const task of [leaving, staying])
    await expect.poll(task.notices).toContainEqual(expect.stringContaining("which another run installs"));
  for (const task of [leaving, installing]) {
    await server.api.tasks.stop.mutate(task.ref);
    expect((await task.settled()).turn.ending).toBe("stopped");
  }
  release();
  expect((await staying.settled()).turn.report).toBe(NPM_VERSIONS.yarn);
});

test("an install runs with the project's tools, which it cannot change, and again when they do", async () => {
  const berry = NPM_VERSIONS["@yarnpkg/cli-dist"];
  const install = `yarn -v > used; touch "$(command -v yarn)" 2>/dev/null || echo read-only >> used`;
  const automation = (yarn) => `install = ${JSON.stringify(install)}\ntools.yarn = "${yarn}"`;
  const { project } = await start(stepsAgent({ "1.work": "cat used", "2.work": "cat used" }), {
    automation: automation(NPM_VERSIONS.yarn),
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn.report).toBe(`${NPM_VERSIONS.yarn}\nread-only`);
  await configure(project, { automation: automation(berry) });
  expect((await task.unblock()).turn).toMatchObject({
    report: `${berry}\nread-only`,
    snapshot: { reason: "tools" },
  });
});
