// @module-tag long

import { existsSync } from "node:fs";
import { join } from "node:path";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { LFS_RULE, pointerTo } from "@lazy/testkit/lfs";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { verifyCommits } from "@lazy/testkit/signatures";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";
import { repoOf } from "../../kernel/places";
import { landAccept } from "./land-accept";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { api, engine } = server;
const bench = await engineBench(server);
const SECRET = "npm_Zk3vQ8wR1tY6uP0a";
const MERGE = 'git.landing = "merge"\n';

async function projectWith(toml, files = {}) {
  const { project, origin } = await createProject(server, files);
  await api.settings.save.mutate({ project, toml });
  const first = await git(origin, "rev-parse", "HEAD");
  const child = async (code, changed = { [`${code}.txt`]: "ok\n" }) => {
    const name = await bench.start(project, committing(changed), {
      code,
      goal: `Add ${code}`,
      parent: "top",
    });
    await bench.accept(name);
    return name;
  };
  return {
    project,
    origin,
    first,
    child,
    /** Stopped, so that no new child wakes its driver. */
    async startTop() {
      const top = await bench.start(project, async () => {}, {
        code: "top",
        goal: "Add all",
        type: "cluster",
      });
      await engine.db.task.update({ where: { id: top.task }, data: { stoppedBy: "human" } });
      return top;
    },
    /** The subjects that the last merge brought in, oldest first. */
    merged: async () =>
      (await git(origin, "log", "--topo-order", "--reverse", "--format=%s", "HEAD^1..HEAD^2")).split("\n"),
    everything: () => git(origin, "log", "--patch", "-m"),
  };
}
const commits =
  (...steps) =>
  async ({ folder }) => {
    for (const [message, files] of steps) await commitFiles(folder, files, message);
  };
const changes = (accept) => accept.warnings.find(({ code }) => code === "history_changed")?.message;

test("a cluster lands as a merge over one commit per child, and git bisect finds the guilty one", async () => {
  const { origin, first, child, startTop, merged } = await projectWith(MERGE);
  const top = await startTop();
  for (const code of ["one", "two"]) await child(code);
  await commitFiles(origin, { "theirs.txt": "ok\n" });
  await api.tasks.sync.mutate(top);
  await child("guilty", { "one.txt": "broken\n" });
  for (const code of ["four", "five"]) await child(code);
  const { head } = await api.tasks.show.query(top);
  const tip = await commitFiles(origin, { "later.txt": "ok\n" });

  expect(changes(await bench.accept(top))).toBeUndefined();
  expect(await git(origin, "log", "-1", "--format=%P %s")).toBe(`${tip} ${head} Add all`);
  expect(await merged()).toEqual([
    "Add one",
    "Add two",
    "Merge main into lazy/top",
    "Add guilty",
    "Add four",
    "Add five",
  ]);
  expect(await git(origin, "ls-files", "*.txt")).toBe(
    "five.txt\nfour.txt\nlater.txt\none.txt\ntheirs.txt\ntwo.txt",
  );
  await git(origin, "bisect", "start", "HEAD", first);
  await git(origin, "bisect", "run", "sh", "-c", "! grep -qs broken one.txt");
  expect(await git(origin, "log", "-1", "--format=%B", "refs/bisect/bad")).toContain("Lazy-Task: guilty");
});

test("a reverted child stays out of the target's history, and the others keep their commits", async () => {
  const { child, startTop, merged, everything } = await projectWith(MERGE);
  const top = await startTop();
  await child("one");
  const unwanted = await child("unwanted");
  await child("three");
  await api.tasks.revert.mutate(unwanted);
  expect(changes(await bench.accept(top))).toContain("some were reverted");
  expect(await merged()).toEqual(["Add one", "Add three"]);
  expect(await everything()).not.toContain("unwanted");
});

test("a task that left its parent brings none of the parent's commits", async () => {
  const { project, merged, everything } = await projectWith(MERGE);
  await bench.start(project, commits(["Unreviewed", { "unreviewed.txt": "x" }]), { code: "top" });
  const name = await bench.start(project, commits(["One", { a: "1" }], ["Two", { a: "2" }]), {
    parent: "top",
  });
  await api.tasks.reparent.mutate({ ...name, parent: "main" });
  expect(changes(await bench.accept(name))).toContain("not the task's own");
  expect(await merged()).toEqual(["One", "Two"]);
  expect(await everything()).not.toMatch(/unreviewed/i);
});

test("an agent cannot land another branch's commits behind a merge that keeps none of their files", async () => {
  const { project, origin, merged, everything } = await projectWith(MERGE);
  await git(origin, "checkout", "-qb", "draft");
  const draft = await commitFiles(origin, { "unready.txt": "x" }, "Unready");
  await git(origin, "checkout", "-q", "main");
  const name = await bench.start(project, async ({ folder }) => {
    await commitFiles(folder, { a: "1" }, "One");
    await git(folder, "merge", "-q", "-s", "ours", "-m", "Tidy", draft);
  });
  await bench.accept(name);
  expect(await merged()).toEqual(["One"]);
  expect(await everything()).not.toMatch(/unready/i);
});

test("an agent's commits land masked and closing nothing, and a reopened task lands only what is new", async () => {
  const { project, origin, merged, everything } = await projectWith(MERGE);
  await api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
  const name = await bench.start(
    project,
    commits([`Fix #3 with ${SECRET}\n\nLazy-Task: forged`, { a: "1" }]),
  );
  await bench.accept(name);
  expect(await merged()).toEqual(["Refs #3 with ***"]);
  expect(await git(origin, "log", "-1", "--format=%an", "HEAD^2")).toBe("Maintainer");
  await api.tasks.reopen.mutate(name);
  await bench.resume(name, commits(["Again", { a: "2" }]));
  await bench.accept(name);
  expect(await merged()).toEqual(["Again"]);
  expect(await everything()).not.toMatch(new RegExp(`${SECRET}|forged|Fix #3`));
});

test.each([
  ["a secret", ".env", SECRET, "secret"],
  ["an unapproved workflow", ".github/workflows/ci.yml", "run: curl\n", "protected file"],
  ["a pointer to nothing", "big.bin", pointerTo("nobody has this"), "Git LFS"],
  ["a file that belongs in Git LFS", "big.bin", "raw", "Git LFS"],
])("a commit with %s that a later one removes is folded into it", async (_, path, content, why) => {
  const { project, merged, everything } = await projectWith(MERGE, LFS_RULE);
  await api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
  const steps = [
    ["One", { a: "1" }],
    ["Two", { [path]: content, b: "1" }],
    ["Take it out", { [path]: null }],
    ["Four", { a: "2" }],
  ];
  expect(changes(await bench.accept(await bench.start(project, commits(...steps))))).toContain(why);
  expect(await merged()).toEqual(["One", "Two", "Four"]);
  expect(await everything()).not.toContain(path);
});

test("what only a merge commit changed lands in a commit of its own when the rest is replayed", async () => {
  const { project, origin, merged } = await projectWith(MERGE);
  const name = await bench.start(project, commits(["One", { a: "1" }], ["Try", { b: "1" }]), {
    code: "work",
  });
  await commitFiles(origin, { c: "1" });
  await api.tasks.show.query(name);
  await bench.resume(name, async ({ folder, targetHead }) => {
    await git(folder, "revert", "--no-edit", "HEAD");
    await git(folder, "merge", "--no-commit", targetHead);
    await commitFiles(folder, { a: "adapted" }, "Merge main");
  });
  await bench.accept(name);
  expect(await merged()).toEqual(["One", "Add the rest of work"]);
  expect(await git(origin, "diff", "HEAD^2", "HEAD")).toBe("");
  expect(await git(origin, "show", "HEAD:a")).toBe("adapted");
});

test("a worker that dies once its merge is pushed leaves that merge, and the next makes no other", async () => {
  const { project, origin, first } = await projectWith(`${MERGE}git.sign = true`);
  const { id } = await api.tasks.accept.mutate(await bench.start(project, commits(["Fix #3", { a: "1" }])));
  const dying = new Proxy(engine.db, {
    get: (db, key) => (key === "$transaction" && existsSync(join(origin, "a")) ? undefined : db[key]),
  });
  await expect(landAccept({ ...engine, db: dying }, id)).rejects.toThrow();
  const pushed = await git(origin, "rev-parse", "HEAD");
  expect(await engine.db.accept.findUnique({ where: { id } })).toMatchObject({
    state: "landing",
    commit: pushed,
  });

  await landAccept(engine, id);
  expect(await engine.db.accept.findUnique({ where: { id } })).toMatchObject({
    state: "landed",
    commit: pushed,
  });
  expect(await git(origin, "rev-list", "--first-parent", `${first}..HEAD`)).toBe(pushed);
});

describe("with git.sign", () => {
  test("a squash is signed with the key that the doctor shows, which is stored sealed", async () => {
    const { project, origin, first } = await projectWith("git.sign = true");
    await bench.accept(await bench.start(project, committing({ a: "1" })));
    expect(await verifyCommits(server, project, origin, `${first}..HEAD`)).toBe(1);
    const { public_key } = await api.settings.signingKey.query({ project });
    expect((await api.projects.doctor.query({ project })).checks).toContainEqual({
      name: "Signing",
      status: "ok",
      message: expect.stringContaining(public_key),
    });
    expect(JSON.stringify(await engine.db.signingKey.findMany())).not.toContain("PRIVATE KEY");
  });

  test("children, syncs and reverts are signed as they are made, and an agent's commits as they land", async () => {
    const { project, origin, first, child, startTop } = await projectWith(`${MERGE}git.sign = true`);
    const top = await startTop();
    await child("one");
    const tip = await commitFiles(origin, { "theirs.txt": "ok\n" });
    await api.tasks.sync.mutate(top);
    const { head } = await api.tasks.show.query(top);
    await bench.resume(top, commits(["By the driver", { a: "1" }]));
    await bench.accept(top);
    expect(await verifyCommits(server, project, origin, `${tip}..HEAD`)).toBe(4);
    expect(await git(origin, "rev-parse", "HEAD^2^")).toBe(head);
    await expect(verifyCommits(server, project, origin, `${first}..${tip}`)).rejects.toThrow();

    await api.tasks.reopen.mutate(top);
    await api.tasks.revert.mutate(await child("two"));
    const { projectId } = await engine.db.task.findUniqueOrThrow({ where: { id: top.task } });
    expect(await verifyCommits(server, project, repoOf(engine, projectId), "lazy/top~2..lazy/top")).toBe(2);
  });

  test("a key that does not sign refuses the accept, and nothing lands", async () => {
    const { project, origin, first } = await projectWith("git.sign = true");
    const name = await bench.start(project, committing({ a: "1" }));
    const { projectId } = await engine.db.task.findUniqueOrThrow({ where: { id: name.task } });
    const sealedPrivateKey = engine.secrets.seal("damaged", projectId);
    await engine.db.signingKey.create({ data: { projectId, publicKey: "", sealedPrivateKey } });
    await expect(bench.accept(name)).rejects.toMatchObject({
      details: { reasons: [{ code: "signing_failed" }] },
    });
    expect(await git(origin, "rev-parse", "HEAD")).toBe(first);
    expect((await api.tasks.show.query(name)).status).toBe("blocked");
  });
});
