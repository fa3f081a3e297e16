// @module-tag long
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { CHROMIUM } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";
import { findChromium } from "@lazy/infra/programs/find";
import { SYSTEM_COMPILER, SYSTEM_JDK, SYSTEM_MAVEN } from "@lazy/infra/programs/toolchains";
import { createProject } from "@lazy/testkit/projects";
import type { Files } from "@lazy/testkit/repositories";
import { shellAgent, startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";
import type { RunnerOptions } from "../runner";

await ensurePrograms([SYSTEM_COMPILER, SYSTEM_JDK, SYSTEM_MAVEN, CHROMIUM]);
const server = await startTestServer();
afterAll(() => server.close());

async function start(files: Files, { hosts = [] as string[], options = {} as Partial<RunnerOptions> } = {}) {
  const runner = startTestRunner(server, options);
  onTestFinished(() => runner.stop());
  const { project } = await createProject(server, files);
  await server.api.settings.save.mutate({ project, toml: `sandbox.allow_hosts = ${JSON.stringify(hosts)}` });
  return { project, dir: runner.dir };
}

const PARENT = "<groupId>test.lazy</groupId><artifactId>parent</artifactId><version>1</version>";
const pom = (body: string) =>
  `<project><modelVersion>4.0.0</modelVersion>${body}<packaging>pom</packaging></project>`;

test("the system's javac, Maven and Python work in silence, and Maven shares what it downloads through the proxy but not what it installs", async () => {
  const paths: string[] = [];
  const repository = createServer(({ url = "" }, response) => {
    paths.push(url);
    const parent = pom(PARENT);
    response.end(url.endsWith(".sha1") ? createHash("sha1").update(parent).digest("hex") : parent);
  });
  await once(repository.listen(0, "localhost"), "listening");
  onTestFinished(() => repository.close().closeAllConnections());
  const { port } = repository.address() as AddressInfo;
  // Java never sends a loopback address to a proxy, but does not know this spelling for one.
  const address = `localhost.:${port}`;
  const files = {
    ...shellAgent(`exec 2>&1; javac -d /tmp Hello.java; java -cp /tmp Hello; mvn -B -q validate
      /usr/bin/python3 -c 'import multiprocessing, ssl; multiprocessing.Lock(); print("python")'
      mvn -B -o -X install | grep -o "Using local repository at .*"`),
    "Hello.java": `class Hello { public static void main(String[] a) throws Exception {
      System.out.println(java.security.MessageDigest.getInstance("SHA-256").getAlgorithm()); } }`,
    "pom.xml": pom(`<parent>${PARENT}<relativePath/></parent><artifactId>app</artifactId>
      <repositories><repository><id>central</id><url>http://${address}</url></repository></repositories>`),
  };
  const { project } = await start(files, { hosts: [`localhost:${port}`] });
  for (const _ of ["cold", "cached"]) {
    const task = await startTask(server, project);
    const { turn } = await task.settled();
    expect(turn, await task.printed()).toMatchObject({
      problem: null,
      report: "SHA-256\npython\nUsing local repository at /home/agent/.m2/repository",
      refused_hosts: [],
    });
  }
  expect(paths.filter((path) => path.endsWith(".pom"))).toEqual(["/test/lazy/parent/1/parent-1.pom"]);
});

test("a native Node addon builds with no download", async () => {
  const { project } = await start({
    ...shellAgent(
      `npm install --offline --no-update-notifier --no-package-lock >&2; node -p 'require("./build/Release/addon.node")'`,
    ),
    ".gitignore": "build\n",
    "package.json": "{}",
    "binding.gyp": JSON.stringify({ targets: [{ target_name: "addon", sources: ["addon.c"] }] }),
    "addon.c": `#include <node_api.h>
NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }`,
  });
  const { turn } = await (await startTask(server, project)).settled();
  expect(turn).toMatchObject({ report: "42", refused_hosts: [] });
});

test("the system's Chromium takes a screenshot, with the text drawn", async () => {
  const quiet = "--disable-background-networking --disable-component-update --disable-sync --no-first-run";
  const shoot = (name: string, html: string) =>
    `${findChromium()} --headless ${quiet} --window-size=400,200 --screenshot=${name}.png 'data:text/html,${html}'`;
  const { project, dir } = await start({
    ...shellAgent(`${shoot("one", "<h1>iiii")}; ${shoot("other", "<h1>WWWW")}`),
    ".gitignore": "*.png",
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn.problem).toBeNull();
  const [one, other] = await Promise.all(
    ["one", "other"].map((name) => readFile(join(task.worktree(dir), `${name}.png`))),
  );
  expect(one?.subarray(1, 4).toString()).toBe("PNG");
  // With no font, both would be blank, or the same boxes.
  expect(one).not.toEqual(other);
  expect(await task.printed()).not.toContain("Fontconfig error");
});

test("the files of /etc that hold secrets do not show", async () => {
  const secrets = "shadow ssh ssl/private npmrc pip.conf maven/settings.xml apt environment machine-id";
  const { project } = await start(shellAgent(`cd /etc; ls -d maven/m2.conf ${secrets} 2>/dev/null || true`));
  expect((await (await startTask(server, project)).settled()).turn.report).toBe("maven/m2.conf");
});

test.each([{ name: "bubblewrap" }, { name: "none" }] as const)(
  "with $name, the operator's folders show, and one that cannot is explained while the task runs",
  async (sandbox) => {
    // Not in /tmp, of which a sandbox has its own.
    const root = await mkdtemp("/var/tmp/lazy-test-");
    onTestFinished(() => rm(root, { recursive: true }));
    const [sdk, dir, link] = [join(root, "an sdk"), join(root, "srv/data"), join(root, "link")];
    await Promise.all([mkdir(sdk, { mode: 0o777 }), mkdir(dir, { recursive: true }), symlink("srv", link)]);
    await Promise.all([chmod(root, 0o755), chmod(sdk, 0o777), writeFile(join(sdk, "version"), "7")]);
    const shown = [sdk, link, join(dir, "mirrors"), "opt/sdk", join(root, "gone"), "/home"];
    const { project } = await start(
      shellAgent(
        `cat; cat '${sdk}/version'; touch '${sdk}/new' || echo ' read-only'; test -e ${link} || echo hidden`,
      ),
      { options: { dir, shown, sandbox } },
    );
    const { report } = (await (await startTask(server, project)).settled()).turn;
    for (const said of [
      `read these folders of the host: ${sdk}.`,
      ...[link, join(dir, "mirrors")].map(
        (path) =>
          `${path}, which the runner's LAZY_SANDBOX_MOUNTS names, is not mounted: it would show agents Lazy's data folder`,
      ),
      "it is not a full path. Begin it with a slash.",
      "there is no such folder. Create it",
      "a sandbox has its own /home/agent",
    ])
      expect(report).toContain(said);
    expect(report).toMatch(sandbox.name === "none" ? /\n7$/ : /\n7 read-only\nhidden$/);
  },
);
