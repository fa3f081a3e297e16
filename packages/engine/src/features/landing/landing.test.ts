import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@lazy/core/limits";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";
import { claimRun } from "../../runs/claim-run";
import { reportResult } from "../../runs/report-result";
import { landAccept } from "./land-accept";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { tasks } = server.api;
const bench = await engineBench(server);

const changed = async (name) => (await tasks.changes.query(name)).files.map(({ path }) => path);
const refusal = (name) =>
  bench.accept(name).then(
    () => [],
    (error) => error.details.reasons,
  );
const lines = (changes = {}) =>
  Array.from({ length: 12 }, (_, at) => `${changes[at] ?? `line ${at}`}\n`).join("");

test("conflict markers inside a fixture are no conflict, to a sync or to an accept", async () => {
  const markers = `${"<".repeat(7)} ours\na\n${"=".repeat(7)}\nb\n${">".repeat(7)} theirs\n`;
  const { project, origin } = await createProject(server, { fixture: lines() });
  const name = await bench.start(project, committing({ fixture: markers + lines() }));
  await commitFiles(origin, { fixture: lines({ 6: "theirs" }) });
  expect(await tasks.sync.mutate(name)).toMatchObject({ merged: ["main"], conflict: null });
  await commitFiles(origin, { fixture: lines({ 6: "theirs" }) + markers });
  await bench.accept(name);
  expect(await readFile(join(origin, "fixture"), "utf8")).toBe(markers + lines({ 6: "theirs" }) + markers);
});

test("3,000 files are listed without their patches, a 20 MB one is cut visibly, and all land whole", async () => {
  const { project, origin } = await createProject(server);
  await git(origin, "switch", "-qc", "elsewhere");
  const lock = `${"locked ".repeat(146)}\n`.repeat(20_600);
  const name = await bench.start(
    project,
    async ({ folder }) => {
      await commitFiles(folder, { "package.lock": lock });
      const blob = await git(folder, "rev-parse", "HEAD:README.md");
      const entries = Array.from({ length: 2999 }, (_, at) => ["--cacheinfo", `100644,${blob},many/${at}`]);
      await git(folder, "update-index", "--add", ...entries.flat());
      await git(folder, "commit", "-qm", "Many");
    },
    { parent: "main" },
  );

  const { files, head } = await tasks.changes.query(name);
  expect(files).toHaveLength(3000);
  expect(JSON.stringify(files).length).toBeLessThan(1024 ** 2);
  expect(await tasks.patch.query({ ...name, path: "many/7" })).toMatchObject({
    patch: expect.stringContaining("+# Test"),
    truncated: false,
  });
  const { patch, truncated } = await tasks.patch.query({ ...name, path: "package.lock" });
  expect([truncated, patch.length <= LIMITS.filePatchBytes, patch.endsWith("locked \n")]).toEqual([
    true,
    true,
    true,
  ]);
  await bench.accept(name);
  expect(await git(origin, "ls-tree", "-r", "main")).toMatch(/(\tmany\/\d+\n.*){2999}\tpackage.lock$/);
  expect(await git(origin, "cat-file", "-s", "main:package.lock")).toBe(`${lock.length}`);
  expect(head).toBe((await tasks.show.query(name)).head);
});

test("a branch that has a task's name, but is not Lazy's, is neither merged, moved nor deleted", async () => {
  const { project, origin } = await createProject(server);
  await git(origin, "switch", "-qc", "lazy/fix");
  const theirs = await commitFiles(origin, { "theirs.txt": "t" });
  await git(origin, "switch", "-q", "main");
  await bench.accept(await bench.start(project, committing({ "own.txt": "o" }), { code: "fix" }));
  expect(await git(origin, "rev-parse", "lazy/fix")).toBe(theirs);
  expect(await git(origin, "ls-files")).toBe("README.md\nlazy.toml\nown.txt");
});

test("a raw file never lands where the target has come to expect a Git LFS pointer", async () => {
  const { project, origin } = await createProject(server);
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 1\n`;
  const files = { "art/a.psd": pointer, "art/b.psd": "raw", "art/empty.psd": "", "c.psd": "raw" };
  const name = await bench.start(project, committing(files));
  await commitFiles(origin, { "art/.gitattributes": "*.psd filter=lfs -text\n" });
  expect(await refusal(name)).toMatchObject([
    { code: "raw_lfs_files", message: expect.stringContaining("pointers: art/b.psd. ") },
  ]);
});

test("a change that follows its file into a protected folder needs a person's approval there", async () => {
  const toml = `${commandAgent("true")}[permissions]\nprotected = ["locked/"]\n`;
  const { project, origin } = await createProject(server, { "lazy.toml": toml, rules: lines() });
  const name = await bench.start(project, committing({ rules: lines({ 0: "loosened" }) }));
  await mkdir(join(origin, "locked"));
  await git(origin, "mv", "rules", "locked");
  await git(origin, "commit", "-qm", "Protect the rules");
  expect(await refusal(name)).toMatchObject([
    { code: "protected_files", message: expect.stringContaining("locked/rules. Sync it") },
  ]);
  await tasks.sync.mutate(name);
  expect((await tasks.show.query(name)).status).toBe("conflict");
});

test("a person's commits on the origin's copy of a subtask's branch hold its accept too", async () => {
  const { project, origin } = await createProject(server);
  await bench.create(project, { code: "parent" });
  const name = await bench.start(project, committing({ own: "o" }), { code: "child", parent: "parent" });
  await git(origin, "switch", "-qc", "lazy/child");
  await commitFiles(origin, { "by-hand": "h" });
  await git(origin, "switch", "-q", "main");
  expect(await refusal(name)).toMatchObject([{ code: "unsynced" }]);
});

test("a subtask that landed with its parent is not its own work again, whatever becomes of the parent", async () => {
  const { project } = await createProject(server);
  const parent = await bench.start(project, async () => {}, { code: "parent" });
  const child = await bench.start(project, committing({ child: "c" }), { parent: "parent" });
  await bench.accept(child);
  await bench.accept(parent);
  await tasks.reopen.mutate(parent);
  await expect(tasks.revert.mutate(child)).rejects.toThrow("has landed on main with parent");
  await tasks.close.mutate(parent);
  await tasks.reopen.mutate(child);
  expect(await changed(child)).toEqual([]);
});

describe("the child of a closed parent", () => {
  test("lands none of the parent's work after its agent has merged a target that conflicts with that work", async () => {
    const first = { text: lines(), binary: "\0first", dropped: "first" };
    const { project, origin } = await createProject(server, first);
    const unwanted = {
      text: lines({ 0: "parent", 11: "parent" }),
      binary: "\0parent",
      dropped: "parent",
      place: "a file",
    };
    const parent = await bench.start(project, committing(unwanted), { code: "parent" });
    const child = await bench.start(project, committing({ own: "o" }), { parent: "parent" });
    await tasks.close.mutate(parent);
    await commitFiles(origin, {
      text: lines({ 0: "main" }),
      binary: "\0main",
      dropped: null,
      "place/in": "a folder",
    });

    await bench.resume(child, async ({ folder, targetHead }) => {
      await git(folder, "merge", "-X", "theirs", targetHead).catch(() => {});
      await git(folder, "rm", "-qf", "dropped", "place~HEAD");
      await git(folder, "commit", "-qm", "Merge");
    });

    expect(await changed(child)).toEqual(["own"]);
    await bench.accept(child);
    expect(await git(origin, "show", "--name-only", "--format=")).toBe("own");
  });

  test("lands none of it after a clean sync", async () => {
    const { project, origin } = await createProject(server);
    const parent = await bench.start(project, committing({ unwanted: "p" }), { code: "parent" });
    const child = await bench.start(project, committing({ own: "o" }), { parent: "parent" });
    await tasks.close.mutate(parent);
    await tasks.sync.mutate(child);
    await bench.accept(child);
    expect(await git(origin, "ls-files")).toBe("README.md\nlazy.toml\nown");
  });
});

test("a failed check stops holding the accept once the project no longer has one", async () => {
  const { project } = await createProject(server);
  await server.api.settings.save.mutate({ project, toml: 'automation.accept_check = "false"' });
  const name = await bench.start(project, committing({ own: "o" }));
  const { id } = await tasks.accept.mutate(name);
  await landAccept(server.engine, id);
  const { lease } = await claimRun(
    server.engine,
    { kind: "runner", connector: null },
    { runner_id: id, claim_key: id },
  );
  await reportResult(server.engine, {
    lease,
    outcome: { kind: "failed", cause: "environment", detail: "No." },
  });
  while ((await landAccept(server.engine, id)) !== "done") await bench.claim();
  expect((await tasks.show.query(name)).accept_blockers).toMatchObject([{ code: "check_failed" }]);
  await server.api.settings.save.mutate({ project, toml: "" });
  expect((await tasks.show.query(name)).accept_blockers).toEqual([]);
});

test("work that comes back from a closed parent brings the review that holds it", async () => {
  const { project } = await createProject(server);
  const parent = await bench.create(project, { code: "parent" });
  const child = await bench.start(project, committing({ own: "o" }), { parent: "parent" });
  await tasks.review.mutate(child);
  await bench.turn(async () => {});
  await bench.accept({ ...child, override: ["review"] });
  await tasks.close.mutate(parent);
  await tasks.reopen.mutate(child);
  expect(await refusal(child)).toMatchObject([{ code: "review" }]);
});
