// @module-tag long
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { emptyInstall } from "@lazy/testkit/empty-install";
import { npmRun } from "@lazy/testkit/npm-script";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { afterAll, beforeAll, expect, test } from "vitest";

const OTHER_KEY = "another-key-of-more-than-32-characters";

let server: TestServer;
let file: string;
beforeAll(async () => {
  server = await startTestServer();
  file = join(server.scratch, "lazy.tar.gz");
  const { project } = await createProject(server);
  await server.api.projects.setVariable.mutate({ project, name: "TOKEN", value: "a project's own secret" });
  const { code, output } = await npmRun("backup", [file], server.env);
  expect([code, output]).toEqual([0, expect.stringContaining("does not hold LAZY_SECRET_KEY")]);
});
afterAll(() => server.close());

const refusal = (words: string) => ({ code: 1, output: expect.stringContaining(words) });

test("an archive is its owner's alone, and holds no key that came from a variable", () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const contents = String(gunzipSync(readFileSync(file)));
  expect(contents).toContain(server.email);
  for (const secret of [server.env.LAZY_SECRET_KEY, server.runnerToken, "a project's own secret"])
    expect(contents).not.toContain(secret);
});

test("a restore needs a key that opens the stored secrets, unless it is told that the key is lost", async () => {
  const target = await emptyInstall();
  for (const LAZY_SECRET_KEY of [undefined, OTHER_KEY])
    expect(await npmRun("restore", [file], { ...target, LAZY_SECRET_KEY })).toEqual(refusal("--lost-key"));
  const { LAZY_SECRET_KEY } = server.env;
  expect(await npmRun("restore", [file], { ...target, LAZY_SECRET_KEY })).toMatchObject({ code: 0 });
  expect(await npmRun("restore", [file, "--lost-key"], await emptyInstall())).toMatchObject({ code: 0 });
});

test("a backup says so when the key at hand does not open the stored secrets", async () => {
  const env = { ...server.env, LAZY_SECRET_KEY: OTHER_KEY };
  const { code, output } = await npmRun("backup", [join(server.scratch, "second.tar.gz")], env);
  expect([code, output]).toEqual([0, expect.stringContaining("none that is set here opens")]);
});

test("a backup replaces no file, and one that fails leaves none", async () => {
  const before = readFileSync(file);
  expect(await npmRun("backup", [file], server.env)).toEqual(refusal("replaces nothing"));
  expect(readFileSync(file)).toEqual(before);
  const empty = await emptyInstall();
  const wanted = join(empty.LAZY_DATA_DIR, "lazy.tar.gz");
  expect(await npmRun("backup", [wanted], empty)).toEqual(refusal("holds no install of Lazy"));
  expect(readdirSync(empty.LAZY_DATA_DIR)).toEqual([]);
});

test.each([
  ["backup", [], "Name the archive to write"],
  ["backup", ["-"], "would spoil the archive"],
  ["backup", ["lazy.tar.gz"], "There is no install in"],
  ["restore", ["one", "two"], "Name the archive to restore"],
  ["restore", ["missing.tar.gz"], "missing.tar.gz cannot be read"],
  ["restore", ["docs"], "it is a folder"],
])("%s with %j is refused before it makes a data folder", async (script, args, words) => {
  const LAZY_DATA_DIR = join(server.scratch, "nowhere");
  expect(await npmRun(script, args, { LAZY_DATA_DIR })).toEqual(refusal(words));
  expect(existsSync(LAZY_DATA_DIR)).toBe(false);
});
