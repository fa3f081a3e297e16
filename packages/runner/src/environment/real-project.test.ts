// @module-tag long
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { findPostgres } from "@lazy/infra/postgres/find-postgres";
import { createProject } from "@lazy/testkit/projects";
import { writeFiles } from "@lazy/testkit/repositories";
import { startTask, startTestRunner, stepsAgent } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { expect, onTestFinished, test } from "vitest";

/** Not 127.0.0.1, which in a sandbox is the sandbox itself. */
const HOST = "127.0.0.2";

async function serve(body: Buffer) {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(request.url ?? "");
    response.end(body);
  });
  await once(server.listen(0, HOST), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { paths, address: `${HOST}:${(server.address() as { port: number }).port}` };
}

const PACKAGE = {
  "package/package.json": JSON.stringify({ name: "tiny-sql", version: "1.0.0" }),
  "package/index.js": `module.exports = (host, sql) =>
    require("child_process").execFileSync("psql", ["-qAt", "-h", host, "-U", "app", "-c", sql, "postgres"], { encoding: "utf8" });`,
};
const PROJECT_TEST = `require("node:test")("orders add up", () => {
  const sql = "create temp table orders (cents int); insert into orders values (40), (2); select sum(cents) from orders";
  require("node:assert").equal(require("tiny-sql")("db", sql), "42\\n");
});`;

test("a project whose setup installs a package, and whose tests need PostgreSQL at db, passes them in a turn", async () => {
  const server = await startTestServer();
  const postgres = findPostgres() ?? "";
  // micromamba's build lies outside /usr, and works only where it was installed.
  const runner = startTestRunner(server, { shown: postgres.startsWith("/usr/") ? [] : [dirname(postgres)] });
  onTestFinished(() => runner.stop().then(server.close));
  await writeFiles(server.scratch, PACKAGE);
  const tarball = execFileSync("tar", ["-czf", "-", "package"], { cwd: server.scratch });
  const [registry, unlisted] = [await serve(tarball), await serve(tarball)];

  const manifest = { name: "shop", scripts: { test: "node --test" }, dependencies: { "tiny-sql": "1.0.0" } };
  const locked = { version: "1.0.0", resolved: `http://${registry.address}/tiny-sql/-/tiny-sql-1.0.0.tgz` };
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const packages = { "": manifest, "node_modules/tiny-sql": { ...locked, integrity } };
  const automation = `[automation]
setup = "npm ci && ln -s ${postgres} ~/bin && initdb --no-sync -U app ~/db"
services = { db = "postgres -D ~/db -k /tmp -F" }`;
  const { project } = await createProject(server, {
    ...stepsAgent(
      { "1.work": `npm test; curl -s http://${unlisted.address}/`, "2.work": "npm test" },
      automation,
    ),
    "package.json": JSON.stringify(manifest),
    "package-lock.json": JSON.stringify({ name: "shop", lockfileVersion: 3, packages }),
    ".npmrc": `registry=http://${registry.address}/\naudit=false\nupdate-notifier=false\n`,
    ".gitignore": "node_modules\n",
    "orders.test.js": PROJECT_TEST,
  });
  await server.api.settings.save.mutate({
    project,
    toml: `[sandbox]\nallow_hosts = ["${registry.address}"]`,
  });
  const passed = {
    ending: "undeclared",
    problem: null,
    report: expect.stringMatching(/pass 1\n.*fail 0/),
    uncommitted: [],
  };

  const task = await startTask(server, project);
  expect((await task.settled()).turn).toMatchObject({ ...passed, refused_hosts: [unlisted.address] });
  expect(await task.notices()).toContainEqual(expect.stringContaining(`connection to ${unlisted.address}`));
  expect(unlisted.paths).toEqual([]);

  // The database opens again in the next turn, and another task installs from the project's cache.
  const [again, other] = await Promise.all([task.unblock(), (await startTask(server, project)).settled()]);
  expect([again.turn, other.turn]).toMatchObject([{ ...passed, refused_hosts: [] }, passed]);
  expect(registry.paths).toEqual(["/tiny-sql/-/tiny-sql-1.0.0.tgz"]);
});
