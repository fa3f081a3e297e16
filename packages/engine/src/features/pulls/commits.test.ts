// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { acceptTask } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { verifyCommits } from "@lazy/testkit/signatures";
import { afterAll, afterEach, expect, test } from "vitest";

const hub = await startGithubBench();
const { server, github, bench, addProject, settle, submitted, through } = hub;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const MERGE = '[git]\nlanding = "merge"\n';
const accept = (name, more = {}) => through(acceptTask(server, { ...name, ...more }));
const saying =
  (message) =>
  ({ folder }) =>
    commitFiles(folder, { "more.txt": message }, message);

test("a pushed branch closes no foreign issue, whichever button merges it, and a person's commit is left alone", async () => {
  const { repo, name, show } = await submitted();
  const theirs = await repo.push("lazy/work", { "theirs.txt": "x" });
  await settle();
  await bench.resume(name, saying("Fixes #9"));
  await settle();
  expect(await repo.git("log", "-1", "--format=%s %P", "lazy/work")).toBe(`Refs #9 ${theirs}`);
  expect(await show()).toMatchObject({ head: await repo.tip("lazy/work"), accept_blockers: [] });

  await accept(name, { message: "Count\n\nFixes #4" });
  expect(await repo.git("log", "-1", "--format=%B", "main")).toBe(
    "Count (#1)\n\nFixes #4\n\nLazy-Task: work\n",
  );
});

test("a pull request's title has no closing keyword and no invisible character", async () => {
  const { repo, project } = await addProject();
  const name = await bench.start(project, committing({ a: "1" }));
  const data = { commitMessage: "Fix #9 for good\n\nWhy." };
  await server.engine.db.turn.updateMany({ where: { taskId: name.task }, data });
  await through(server.api.tasks.submit.mutate(name));
  expect(repo.pulls[0].title).toBe("Refs #9 for good");
});

test("under git.sign every pushed commit is signed, also when the accept comes before the push", async () => {
  const { repo, project, name } = await submitted(`${MERGE}sign = true\n`);
  const pushed = await repo.tip("lazy/work");
  await bench.resume(name, saying("More"));
  await accept(name);
  expect(await repo.git("rev-parse", "main^2^")).toBe(pushed);
  expect(await verifyCommits(server, project, repo.bare, "main^1..main^2")).toBe(2);
});

test("the forge merges if the history is fit and the repository allows it, and else squashes", async () => {
  const parents = async ({ repo }) => (await repo.git("log", "-1", "--format=%P", "main")).split(" ").length;
  const linear = await submitted(MERGE);
  Object.assign(linear.repo.json, { allow_merge_commit: false });
  await accept(linear.name);
  expect(await parents(linear)).toBe(1);

  const undone = await submitted(MERGE);
  await bench.resume(undone.name, async (worktree) => {
    await saying("Try")(worktree);
    await git(worktree.folder, "revert", "--no-edit", "HEAD");
  });
  await settle();
  Object.assign(undone.repo.json, { allow_squash_merge: false });
  expect((await refusalOf(accept(undone.name))).message).toContain("only by squash");
  Object.assign(undone.repo.json, { allow_squash_merge: true });
  expect((await accept(undone.name)).warnings).toContainEqual(
    expect.objectContaining({ code: "history_changed" }),
  );
  expect(await parents(undone)).toBe(1);
});
