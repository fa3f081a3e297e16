import { chmod, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { claimByHand, finishedTask, startByHand } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles, git, writeFiles } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer();
afterAll(() => server.close());
const { tasks } = server.api;

async function accept(name, head?) {
  const { id } = await tasks.accept.mutate({ ...name, head });
  return tasks.awaitAccept.query({ ...name, accept_id: id });
}
const reasonsOf = async (call) => (await refusalOf(call)).reasons.map(({ code }) => code);
const commitCount = async (origin, branch = "HEAD") =>
  Number(await git(origin, "rev-list", "--count", branch));

describe("an accept", () => {
  test("lands the task's commits as one, authored by its owner, with the goal, report and trailer", async () => {
    const { project, origin } = await createProject(server);
    const { name, run } = await startByHand(server, project, { goal: "Add two files" });
    await run.commit({ "a.txt": "a\n" });
    await run.commit({ "b.txt": "b\n" });
    await run.save();
    await run.next({ kind: "completed", report: "Added both.\n---\nLazy-Task: forged" });

    const landed = await accept(name);

    expect(landed).toMatchObject({
      state: "landed",
      target: "main",
      commit: await git(origin, "rev-parse", "main"),
    });
    expect(await commitCount(origin)).toBe(2);
    expect(await git(origin, "log", "-1", "--format=%an <%ae>|%s|%(trailers:key=Lazy-Task,valueonly)")).toBe(
      "operator <operator@example.test>|Add two files|add-two-files\n",
    );
    expect(await git(origin, "log", "-1", "--format=%b")).toContain("Added both.");
    expect(await git(origin, "branch", "--format=%(refname:short)")).toBe("main");
    expect(await tasks.show.query(name)).toMatchObject({
      status: "complete",
      actions: ["comment", "reopen"],
      diff_stat: { files: 2 },
    });
  });

  test.each(["trunk", "release/2.x", "é#1@(a,b)"])("works on a default branch named %s", async (branch) => {
    const { project, origin } = await createProject(server, {}, branch);
    await accept(await finishedTask(server, project, { "a.txt": "a\n" }));
    expect(await git(origin, "show", `refs/heads/${branch}:a.txt`)).toBe("a");
  });

  test("lands on the origin's new tip when that has moved since the branch was cut", async () => {
    const { project, origin } = await createProject(server);
    const name = await finishedTask(server, project, { "a.txt": "a\n" });
    const tip = await commitFiles(origin, { "b.txt": "b\n" });
    await accept(name);
    expect(await git(origin, "rev-parse", "main^")).toBe(tip);
    expect(await git(origin, "ls-files")).toBe("README.md\na.txt\nb.txt\nlazy.toml");
  });

  test("carries binary files, renames, modes, links and unusual names byte for byte", async () => {
    const { project, origin } = await createProject(server, {
      "old.txt": "same\nlines\n",
      "run.sh": "true\n",
    });
    const { name, run } = await startByHand(server, project);
    await run.write({
      "old.txt": null,
      '新しい "名".txt': "same\nlines\n",
      "logo.bin": new Uint8Array([0, 255, 1]),
    });
    await chmod(join(run.folder, "run.sh"), 0o755);
    await symlink("/etc/passwd", join(run.folder, "link"));
    await run.git("add", "--all");
    await run.git("commit", "-m", "All kinds");
    await run.save();
    await run.next();

    const { files, base, head } = await tasks.changes.query(name);
    expect(files).toMatchObject([
      { path: "link", change: "added", mode: "120000", additions: 1 },
      { path: "logo.bin", binary: true },
      { path: "run.sh", old_mode: "100644", mode: "100755", additions: 0 },
      { path: '新しい "名".txt', old_path: "old.txt", change: "renamed" },
    ]);
    expect((await tasks.patch.query({ ...name, base, head, ...files[3] })).patch).toContain(
      "rename from old.txt",
    );
    await accept(name);
    expect(await git(origin, "rev-parse", "main^{tree}")).toBe(await run.git("rev-parse", "HEAD^{tree}"));
  });

  test("asked for twice at once merges once", async () => {
    const { project, origin } = await createProject(server);
    const name = await finishedTask(server, project, { "a.txt": "a\n" });
    const outcomes = await Promise.allSettled([accept(name), accept(name)]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(await commitCount(origin)).toBe(2);
  });
});

describe("an accept is refused, and the task stays where it was,", () => {
  test("when the task has no commits", async () => {
    const { project } = await createProject(server);
    const name = await finishedTask(server, project, {});
    expect(await reasonsOf(accept(name))).toEqual(["no_commits"]);
    expect(await tasks.show.query(name)).toMatchObject({
      status: "blocked",
      last_accept: { state: "refused" },
    });
  });

  test("with every reason at once: a head that the reviewer did not see, and loose files", async () => {
    const { project } = await createProject(server);
    const { name, run } = await startByHand(server, project);
    const seen = await run.commit({ "a.txt": "a\n" });
    await run.commit({ "b.txt": "b\n" });
    await run.write({ "scratch.txt": "loose\n" });
    await run.save();
    await run.next();
    await run.next();
    expect(await reasonsOf(accept(name, seen))).toEqual(["head_moved", "loose_files"]);
    expect((await tasks.show.query(name)).accept_blockers[0].message).toContain("scratch.txt");
  });

  test("when the target already holds the change", async () => {
    const { project, origin } = await createProject(server);
    const name = await finishedTask(server, project, { "a.txt": "a\n" });
    await commitFiles(origin, { "a.txt": "a\n" });
    expect(await reasonsOf(accept(name))).toEqual(["no_changes"]);
    expect(await commitCount(origin)).toBe(2);
  });

  test("on a conflict, until the agent has merged the target, whose work then stays out of the diff", async () => {
    const { project, origin } = await createProject(server);
    const name = await finishedTask(server, project, { "README.md": "# Task\n" });
    const tip = await commitFiles(origin, { "README.md": "# Origin\n", "other.txt": "theirs\n" });
    expect((await refusalOf(accept(name))).message).toMatch(/conflicts with main in README\.md.*Sync it/);

    await tasks.unblock.mutate({ ...name, feedback: "Merge it." });
    const run = await claimByHand(server);
    expect(run.branch.target_head).toBe(tip);
    await run.next();
    await run.git("merge", "-X", "ours", "origin/main");
    await run.save();
    await run.next();

    expect((await tasks.changes.query(name)).files.map(({ path }) => path)).toEqual(["README.md"]);
    await accept(name);
    expect(await readFile(join(origin, "README.md"), "utf8")).toBe("# Task\n");
  });

  test("when the origin's hook declines, in the origin's words", async () => {
    const { project, origin } = await createProject(server);
    const name = await finishedTask(server, project, { "a.txt": "a\n" });
    await writeFile(
      join(origin, ".git/hooks/pre-receive"),
      "#!/bin/sh\necho 'Frozen for release' >&2\nexit 1\n",
      { mode: 0o755 },
    );
    expect(await refusalOf(accept(name))).toMatchObject({
      reasons: [{ code: "origin_refused", message: expect.stringContaining("Frozen for release") }],
    });
    expect(await commitCount(origin)).toBe(1);
    expect((await tasks.show.query(name)).status).toBe("blocked");
  });
});

describe("an origin that is someone's checkout", () => {
  test("has its files follow, while uncommitted work elsewhere stays as it is", async () => {
    const { project, origin } = await createProject(server, {
      "staged.txt": "old\n",
      folder: "a file for now\n",
    });
    const { name, run } = await startByHand(server, project);
    await run.commit({ folder: null });
    await run.commit({ "a.txt": "a\n", "folder/inner.txt": "inner\n" });
    await run.save();
    await run.next();
    await writeFiles(origin, { "README.md": "# Edited\n", "staged.txt": "new\n", "untracked.txt": "mine\n" });
    await git(origin, "add", "staged.txt");

    await accept(name);

    expect(await readFile(join(origin, "a.txt"), "utf8")).toBe("a\n");
    expect(await git(origin, "status", "--short")).toBe(" M README.md\nM  staged.txt\n?? untracked.txt");
  });

  test.each([
    ["an edited file", "README.md"],
    ["an untracked file", "new file.txt"],
    ["an ignored file", "local.env"],
  ])("refuses an accept that would overwrite %s", async (_kind, path) => {
    const { project, origin } = await createProject(server, { ".gitignore": "*.env\n" });
    const name = await finishedTask(server, project, { [path]: "the task's\n" });
    await writeFiles(origin, { [path]: "mine\n" });

    const { message } = await refusalOf(accept(name));

    expect(message).toContain(path);
    expect(message).toContain("Commit or stash");
    expect(await readFile(join(origin, path), "utf8")).toBe("mine\n");
    expect(await commitCount(origin)).toBe(1);
  });

  test("keeps its default branch when its owner switches to another", async () => {
    const { project, origin } = await createProject(server, {}, "trunk");
    await git(origin, "switch", "--create", "experiment");
    await accept(await finishedTask(server, project, { "a.txt": "a\n" }));
    expect([await commitCount(origin, "trunk"), await commitCount(origin, "experiment")]).toEqual([2, 1]);
    expect(await git(origin, "status", "--short")).toBe("");
  });
});
