// @module-tag long
import { execFileSync } from "node:child_process";
import { writeFiles } from "@lazy/testkit/repositories";
import { CACHE, COMMIT, installingProject } from "@lazy/testkit/snapshot-projects";
import { startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";

const server = await startTestServer();
afterAll(() => server.close());

function useRunner(sandbox) {
  const runner = startTestRunner(server, { sandbox });
  onTestFinished(() => runner.stop());
}

/** A package that is large enough to be overlaid. */
async function tarball(version: string) {
  await writeFiles(server.scratch, {
    "package/package.json": JSON.stringify({ name: "dep", version }),
    "package/lib/large": Buffer.alloc(5_000_000),
  });
  return execFileSync("tar", ["-czf", "-", "package"], { cwd: server.scratch });
}

test.for([
  { way: "an overlay", sandbox: { name: "bubblewrap" } },
  { way: "a copy", sandbox: { name: "bubblewrap", noOverlays: true } },
])(
  "npm upgrades and reinstalls on top of $way, and git moves a package of the workspace",
  async ({ sandbox }) => {
    useRunner(sandbox);
    const version = `node -p 'require("dep/package.json").version'`;
    const manifest = { name: "shop", workspaces: ["apps/*"], dependencies: { dep: "file:dep-1.tgz" } };
    const packages = {
      "": manifest,
      "apps/web": { version: "1.0.0" },
      "node_modules/web": { resolved: "apps/web", link: true },
      "node_modules/dep": { version: "1.0.0", resolved: "file:dep-1.tgz" },
    };
    const { project } = await installingProject(
      server,
      {
        "1.work": `${version}; git mv apps/web apps/site; git mv apps/site apps/web; npm install ./dep-2.tgz; ${version}; ${COMMIT}`,
        "2.work": `${version}; rm -rf node_modules && npm ci; ${version}; git show --format= --name-only`,
      },
      { install: "npm ci && mkdir apps/web/node_modules", install_inputs: ["*.tgz"] },
      {
        "package.json": JSON.stringify(manifest),
        "package-lock.json": JSON.stringify({ name: "shop", lockfileVersion: 3, packages }),
        "apps/web/package.json": JSON.stringify({ name: "web", version: "1.0.0" }),
        ".npmrc": "audit=false\nupdate-notifier=false\nloglevel=silent\n",
        "dep-1.tgz": await tarball("1.0.0"),
        "dep-2.tgz": await tarball("2.0.0"),
      },
    );
    const task = await startTask(server, project);
    expect((await task.settled()).turn).toMatchObject({ report: "1.0.0\n2.0.0", uncommitted: [] });
    expect((await task.unblock()).turn).toMatchObject({
      report: "2.0.0\n2.0.0\npackage-lock.json\npackage.json",
      snapshot: { reason: "files", paths: ["package-lock.json", "package.json"] },
      uncommitted: [],
    });
  },
);

test("with no sandbox, a virtual environment and links lead to each task's own copy", async () => {
  useRunner({ name: "none" });
  const install = `python3 -m venv --without-pip .venv && echo v1 > ${CACHE}/module && ln -s ${CACHE}/module linked
    printf '#!%s\\nimport sys; print(sys.prefix)' "$PWD/.venv/bin/python" > .venv/bin/prefix; chmod 555 .venv/bin/prefix`;
  const work = `[ "$(.venv/bin/prefix)" = "$PWD/.venv" ]; cat linked; echo changed > linked; cat ${CACHE}/module`;
  const { project } = await installingProject(server, { "1.work": work }, { install });
  for (const warm of [false, true])
    expect((await (await startTask(server, project)).settled()).turn).toMatchObject({
      report: "v1\nchanged",
      snapshot: { warm },
      uncommitted: [],
    });
});
