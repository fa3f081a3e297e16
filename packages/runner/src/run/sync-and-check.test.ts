// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer();
const runner = startTestRunner(server, { slots: 2 });
afterAll(async () => {
  await runner.stop();
  await server.close();
});
const { tasks } = server.api;

/** Works by running the lines of its prompt that begin with `$ `, and in a sync turn runs `onSync`. */
const agent = (onSync = "true") =>
  commandAgent(
    "sh",
    "-ec",
    `case $LAZY_STEP in work) sed -n 's/^[$] //p' | sh -e; git add -A; git commit -qm Work;; sync) ${onSync};; esac`,
  );
const RESOLVE = "grep -q '^<<<<<<<' both.txt; echo resolved > both.txt; git commit -qam Resolve";

async function worked(project, script, fields = {}) {
  const task = await startTask(server, project, { prompt: `$ ${script}`, ...fields });
  const { code } = await task.settled();
  return {
    ...task,
    code,
    changed: async () => (await tasks.changes.query(task.ref)).files.map(({ path }) => path),
  };
}

describe("a sync", () => {
  test("that is clean runs no agent, merges the origin's copy and the target, and leaves the target's work out of the diff", async () => {
    const { project, origin } = await createProject(server, { "lazy.toml": agent() });
    const task = await worked(project, "echo own > own.txt");
    expect(await tasks.sync.mutate(task.ref)).toMatchObject({ merged: [] });
    await git(origin, "switch", "-qc", `lazy/${task.code}`);
    await commitFiles(origin, { "by-hand.txt": "h" });
    await git(origin, "switch", "-q", "main");
    const tip = await commitFiles(origin, { "theirs.txt": "t" });
    expect((await refusalOf(acceptTask(server, task.ref))).reasons).toMatchObject([{ code: "unsynced" }]);

    expect(await tasks.sync.mutate(task.ref)).toMatchObject({
      merged: [`origin/lazy/${task.code}`, "main"],
      conflict: null,
    });
    const { base, head, turns } = await task.show();
    expect([base, await task.git("rev-parse", `${head}^2`), turns.length]).toEqual([tip, tip, 1]);
    expect(await task.changed()).toEqual(["by-hand.txt", "own.txt"]);
    await acceptTask(server, task.ref);
  });

  test("that conflicts is resolved in a turn, over the task's own base, so a closed parent's work goes", async () => {
    const { project, origin } = await createProject(server, {
      "lazy.toml": agent(RESOLVE),
      "LAZY.md": "Use make.\n",
      "both.txt": "old\n",
    });
    const parent = await worked(project, "echo p > parent.txt");
    const child = await worked(project, "echo child > both.txt", { parent: parent.code });
    await tasks.close.mutate(parent.ref);
    const tip = await commitFiles(origin, { "both.txt": "main\n" });
    await tasks.comment.mutate({ ...child.ref, message: "For later" });
    expect(await tasks.sync.mutate(child.ref)).toMatchObject({ turn: 2, conflict: { paths: ["both.txt"] } });

    expect(await child.settled()).toMatchObject({
      base: tip,
      turn: { kind: "sync", ending: "undeclared" },
      turns: [{ instruction_files: ["LAZY.md"] }, { instruction_files: ["LAZY.md"] }],
      comments: [{ delivered_in_turn: null }],
      commits: [{ message: "Work" }, { message: "Resolve" }],
    });
    await acceptTask(server, child.ref);
    expect(await git(origin, "show", "--name-only", "--format=")).toBe("both.txt");
    expect(await git(origin, "show", "main:both.txt")).toBe("resolved");
  });

  test("that the agent does not finish leaves the branch and the worktree as they were", async () => {
    const { project, origin } = await createProject(server, { "lazy.toml": agent(), "both.txt": "old\n" });
    const task = await worked(project, "echo task > both.txt");
    const { head, base } = await task.show();
    await commitFiles(origin, { "both.txt": "main\n" });
    await tasks.sync.mutate(task.ref);
    expect(await task.settled()).toMatchObject({
      status: "blocked",
      head,
      base,
      turn: { ending: "failed", uncommitted: [] },
    });
    expect(
      (await task.unblock("$ test ! -e .git/MERGE_HEAD; git diff --quiet; echo more > more.txt")).turn.ending,
    ).toBe("undeclared");
    expect(await task.changed()).toEqual(["both.txt", "more.txt"]);
  });
});

test("accept_check runs on the merge result in a fresh worktree, and only a person's override gets past it", async () => {
  const automation = `[automation]\nsetup = "touch /tmp/ready"\naccept_check = "set -e; test -e /tmp/ready -a ! -e ignored; git diff --quiet HEAD; if [ -e a.txt -a -e b.txt ]; then echo a and b clash; exit 1; fi"\n`;
  const { project, origin } = await createProject(server, {
    "lazy.toml": agent() + automation,
    ".gitignore": "ignored\n",
  });
  const [a, b, c] = await Promise.all(
    ["a", "b", "c"].map((name) => worked(project, `touch ignored; echo x > ${name}.txt`)),
  );
  for (const task of [a, b, c]) await tasks.accept.mutate(task.ref);
  const ends = await Promise.all([a, b, c].map((task) => task.settled()));
  const [landed, refused] = ends[0].status === "complete" ? [a, b] : [b, a];

  expect((await refused.show()).last_accept.reasons).toMatchObject([
    { code: "check_failed", message: expect.stringContaining("a and b clash") },
  ]);
  expect([(await landed.show()).status, ends[2].status]).toEqual(["complete", "complete"]);
  expect(await acceptTask(server, { ...refused.ref, override: ["check"] })).toMatchObject({
    overrode: ["check"],
  });
  expect(await git(origin, "rev-list", "--count", "main")).toBe("4");
});

test("a check has a package cache of its own, so no agent can plant a program that makes it pass", async () => {
  const { project } = await createProject(server, {
    "lazy.toml": `${agent()}[automation]\naccept_check = "make"\n`,
  });
  const bin = "/lazy/cache/cargo/bin";
  const task = await worked(project, `mkdir -p ${bin}; ln -s /bin/true ${bin}/make; make; echo x > a.txt`);
  await expect(acceptTask(server, task.ref)).rejects.toThrow("The check failed");
});

test("a check that passes without a tool that the project asks for says so in the task's journal", async () => {
  const { project } = await createProject(server, {
    "lazy.toml": `${agent()}[automation]\naccept_check = "true"\n`,
    ".tool-versions": "node path:/opt/node\n",
  });
  const task = await worked(project, "echo x > a.txt");
  await acceptTask(server, task.ref);
  expect((await task.show()).journal).toMatchObject([
    { actor: "system", content: expect.stringMatching(/^The check passed, but without .*\.tool-versions/s) },
  ]);
});
