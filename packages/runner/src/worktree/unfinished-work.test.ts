// @module-tag long
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { acceptTask } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTask, toolCall } from "@lazy/testkit/test-runner";
import { commit, useWorkers } from "@lazy/testkit/workers";
import { describe, expect, test } from "vitest";

const bench = useWorkers();
const codes = (reasons) => reasons.map(({ code }) => code);
const filesOn = (origin) => git(origin, "ls-tree", "-r", "--format=%(objecttype) %(path)", "main");

describe("a repository that the agent makes in a subfolder", () => {
  const scaffold =
    "git init -q app; echo code > app/index.js; echo junk > app/out; echo out > app/.gitignore";

  test("is named as loose if it has no commit, survives a change of worker, and lands once the agent does as it is told", async () => {
    const { task, origin } = await bench.start({
      "1.work": `${scaffold}; ${commit("top", "top")}`,
      "1.loose_files": "cat",
      "2.work": "rm -rf app/.git; git add -A; git commit -qm App",
    });
    const first = await task.settled();
    expect(first.turn.uncommitted).toEqual(["app/.gitignore", "app/index.js"]);
    expect(codes(first.accept_blockers)).toEqual(["loose_files"]);
    expect(await task.printed()).toMatch(/git repositories of their own: app\. .*delete its \.git/);

    await bench.changeWorker();
    await task.unblock();
    await acceptTask(bench.server, task.ref);
    expect(await git(origin, "show", "main:app/index.js")).toBe("code");
  });

  test("holds the accept as a gitlink, and keeps its files and history on another worker", async () => {
    const { task, origin } = await bench.start({
      "1.work": `${scaffold}; (cd app; git add -A; git commit -qm Scaffold; git init -q deep; echo deep > deep/file); git add -A 2>/dev/null; git commit -qm App`,
      "2.work": "git -C app log --format=%s; cat app/index.js app/deep/file; git ls-files app",
      "3.work": "rm -rf app/.git app/deep/.git; git rm -qr --cached app; git add -A; git commit -qm Plain",
    });
    const first = await task.settled();
    expect(first.turn.uncommitted).toEqual(expect.arrayContaining(["app/index.js", "app/deep/file"]));
    expect(codes(first.accept_blockers)).toEqual(["loose_files", "nested_repository"]);
    await expect(acceptTask(bench.server, task.ref)).rejects.toThrow(/bare link to a nested repository.*app/);

    await bench.changeWorker();
    expect((await task.unblock()).turn.report).toBe("Scaffold\ncode\ndeep\napp");
    expect((await task.unblock()).accept_blockers).toEqual([]);
    await acceptTask(bench.server, task.ref);
    expect(await filesOn(origin)).toContain("blob app/deep/file\nblob app/index.js");
  });

  test("still holds the accept once the agent has deleted the folder's contents", async () => {
    const link = `git update-index --add --cacheinfo 160000,${"1".repeat(40)},app; mkdir app; git commit -qm App`;
    const { task } = await bench.start({ "1.work": link });
    expect(codes((await task.settled()).accept_blockers)).toEqual(["nested_repository"]);
  });
});

describe.each(["the same worker", "another worker"])(
  "a turn that ends inside a conflict, and goes on on %s",
  (where) => {
    async function conflicted(begin: string, finish: string) {
      const { task, origin } = await bench.start(
        {
          "1.work": `${commit("both", "task")}; ${commit("own", "own")}`,
          "2.work": `${begin} || true; echo scratch > note`,
          "3.work": `git status --short; echo resolved > both; git add both; rm note; GIT_EDITOR=true ${finish} >/dev/null 2>&1; git branch --show-current`,
        },
        { both: "old\n" },
      );
      await task.settled();
      await commitFiles(origin, { both: "main\n", upstream: "later reverted\n" });
      const stuck = await task.unblock();
      if (where === "another worker") await bench.changeWorker();
      const finished = await task.unblock();
      return { task, origin, stuck, finished };
    }

    test("finishes its merge, so that what the target later reverts does not come back", async () => {
      const { task, origin, stuck, finished } = await conflicted(
        "git merge origin/main",
        "git merge --continue",
      );
      expect(stuck.accept_blockers.at(-1).message).toMatch(/in the middle of a git merge/);
      expect(finished.turn.report).toBe(`UU both\nA  upstream\n?? note\n${finished.branch}`);
      expect(finished.diff_stat.files).toBe(2);
      await commitFiles(origin, { upstream: null });
      await acceptTask(bench.server, task.ref);
      expect(await filesOn(origin)).toBe("blob README.md\nblob both\nblob lazy.toml\nblob own");
    });

    test("finishes its rebase, with the commits that were still to come", async () => {
      const { task, finished } = await conflicted("git rebase origin/main", "git rebase --continue");
      expect(finished.turn.report).toBe(`UU both\n?? note\n${finished.branch}`);
      expect(finished.commits.map(({ message }) => message)).toEqual(["both", "own"]);
      expect(await task.git("show", `${finished.head}:both`)).toBe("resolved");
      expect(finished.accept_blockers).toEqual([]);
    });
  },
);

test("a rebase of a side branch is finished on another worker, after a sync has moved the task's branch", async () => {
  const { task, origin } = await bench.start(
    {
      "1.work": `${commit("both", "task")}; git checkout -qb side main; ${commit("both", "side")}; git rebase - || true`,
      "2.work": "cat; echo resolved > both; git add both; GIT_EDITOR=true git rebase --continue",
    },
    { both: "old\n" },
  );
  await task.settled();
  await commitFiles(origin, { upstream: "" });
  await bench.server.api.tasks.sync.mutate(task.ref);
  await bench.changeWorker();
  const { head, accept_blockers, turn } = await task.unblock();
  expect(turn.report).toMatch(/once you have finished or aborted the `git rebase`.*is still unfinished/s);
  expect(turn.report).not.toContain("Commit what you have");
  expect(await task.git("show", `${head}:both`, `${head}:upstream`)).toBe("resolved");
  expect(accept_blockers).toEqual([]);
});

test("a cherry-pick that changes no file yet holds the accept, and can be aborted on another worker", async () => {
  const { task } = await bench.start({
    "1.work": `${commit("a", "a")}; git cherry-pick HEAD || true`,
    "2.work": "git cherry-pick --abort",
  });
  const [blocker] = (await task.settled()).accept_blockers;
  expect(blocker.message).toBe(
    "Its worktree is in the middle of a git cherry-pick. Ask the agent to finish or abort it.",
  );
  await bench.changeWorker();
  expect(await task.unblock()).toMatchObject({ turn: { ending: "undeclared" }, accept_blockers: [] });
});

test("a driver's own sync that conflicts is finished on another worker as a merge", async () => {
  const { task, origin } = await bench.start(
    {
      "1.work": commit("both", "task"),
      "2.work": toolCall("lazy_sync", { task_id: "do-the-work" }),
      "3.work": "git status --short; echo resolved > both; git commit -qam Resolve",
    },
    { both: "old\n" },
    { type: "cluster" },
  );
  await task.settled();
  const tip = await commitFiles(origin, { both: "main\n", upstream: "new\n" });
  await task.unblock();
  await bench.changeWorker();
  const finished = await task.unblock();
  expect(finished.turn.report).toBe("UU both\nA  upstream");
  expect(finished).toMatchObject({ base: tip, diff_stat: { files: 1 } });
});

test("a save that cannot be resumed goes back to the branch, is kept, and the agent is told", async () => {
  const { task } = await bench.start({
    "1.work": `${commit("a", "a")}; git cherry-pick HEAD || true; echo half > half`,
    "2.work": `git status --short; git show $(grep -o 'refs/lazy/[a-z0-9/-]*' | head -1):half`,
  });
  const { base } = await task.settled();
  // As if a person had rewritten the branch.
  await bench.server.engine.db.branch.update({ where: { taskId: task.id }, data: { head: base } });
  await bench.changeWorker();
  const next = await task.unblock();
  expect(next.turn.report).toBe("half");
  expect(next.rescued_work).toMatchObject([{ kind: "commits", paths: ["a", "half"] }]);
});

test("commits off the task's branch that conflict with it are left to the agent to merge, and no side wins", async () => {
  const wander = `${commit("both", "task")}; ${commit("own", "own")}; git checkout -q --detach main; ${commit("both", "side")}; ${commit("side", "side")}; echo loose > note`;
  const { task } = await bench.start(
    {
      "1.work": wander,
      "2.work":
        "git status --short; grep -v '^[<=>]' both; echo merged > both; git add -A; git commit -q --no-edit",
    },
    { both: "old\n" },
  );
  const first = await task.settled();
  expect(await task.git("show", `${first.head}:both`)).toBe("task");
  expect(first.accept_blockers[0].message).toMatch(/middle of a git merge/);

  await bench.changeWorker();
  const second = await task.unblock();
  expect(second.turn.report).toBe("UU both\nA  side\n?? note\ntask\nside");
  expect(await task.git("diff", "--name-only", `${second.base}`, `${second.head}`)).toBe(
    "both\nnote\nown\nside",
  );
  expect(second).toMatchObject({ accept_blockers: [], accept_warnings: [{ code: "no_check" }] });
});

test("every entry of the stash is shown and warned of, follows the task, and stops counting once it has left the stash", async () => {
  const { task } = await bench.start({
    "1.work": `${commit("done", "done")}; echo more >> README.md; git stash -q; echo new > fresh; git stash -qu`,
    "2.work":
      "git stash pop -q >/dev/null; echo newer > fresh; git add -A; git commit -qm Fresh; git stash list | wc -l",
    "3.work": "git stash list | wc -l; git stash drop -q",
  });
  const first = await task.settled();
  expect(first.rescued_work).toMatchObject([
    { kind: "stash", paths: ["README.md"] },
    { kind: "stash", paths: ["fresh"] },
  ]);
  expect(first.accept_blockers).toEqual([]);
  expect(first.accept_warnings).toEqual([
    {
      code: "rescued_work",
      message: expect.stringMatching(/stash does not land with it: README.md, fresh\./),
    },
    expect.objectContaining({ code: "no_check" }),
  ]);

  const before = await bench.changeWorker();
  expect(await task.unblock()).toMatchObject({
    turn: { report: "1" },
    rescued_work: [{ paths: ["README.md"] }],
  });
  await bench.changeWorker(before);
  expect(await task.unblock()).toMatchObject({
    turn: { report: "1" },
    rescued_work: [],
    accept_warnings: [{ code: "no_check" }],
  });
});

test("commits on a side branch are warned of until the agent deletes it", async () => {
  const { task } = await bench.start({
    "1.work": `git checkout -qb try; ${commit("try", "try")}; git checkout -q -; ${commit("own", "own")}`,
    "2.work": "git branch -qD try",
  });
  expect(codes((await task.settled()).accept_warnings)).toEqual(["rescued_work", "no_check"]);
  expect(codes((await task.unblock()).accept_warnings)).toEqual(["no_check"]);
});

test("a file that git cannot read is named as loose", async () => {
  const { task } = await bench.start({ "1.work": "echo secret > closed; chmod 0 closed" });
  expect((await task.settled()).turn.uncommitted).toEqual(["closed"]);
});

test("commits on a side branch stay the task's when a subtask's start brings them into the worker's mirror", async () => {
  const { task, project } = await bench.start({
    "do-the-work.work": `git checkout -qb feature; ${commit("a", "a")}; until [ -e .git/go ]; do sleep 0.1; done`,
  });
  await expect.poll(async () => (await task.show()).commits).toHaveLength(1);
  await (await startTask(bench.server, project, { code: "child", parent: task.id })).settled();
  writeFileSync(join(task.worktree(bench.runner.dir), ".git/go"), "");
  expect((await task.settled()).commits).toHaveLength(1);
});

test("commits on a side branch stay the task's when an operation there is aborted in the next turn", async () => {
  const { task } = await bench.start({
    "1.work": `git checkout -qb feature; ${commit("a", "a")}; git cherry-pick HEAD || true`,
    "2.work": "git cherry-pick --abort",
  });
  await task.settled();
  expect(await task.unblock()).toMatchObject({ diff_stat: { files: 1 }, accept_blockers: [] });
});

test("edits on another branch that conflict with the task's come back as unmerged, and the agent is told", async () => {
  const { task } = await bench.start(
    {
      "1.work": `${commit("both", "task")}; git checkout -q main; echo edit > both`,
      "1.loose_files": "grep -o 'hold conflict markers'; git status --short",
    },
    { both: "old\n" },
  );
  await task.settled();
  expect(await task.printed()).toBe("hold conflict markers\nUU both\n");
});

test("work that is stashed in the middle of a turn is saved with the next commit", async () => {
  const { task } = await bench.start({
    "1.work": `echo more >> README.md; git stash -q; ${commit("a", "a")}; until [ -e .git/go ]; do sleep 0.1; done; git stash pop -q`,
    "2.work": "grep -c Rescued || true",
  });
  await expect.poll(async () => (await task.show()).commits).toHaveLength(1);
  expect(await task.git("for-each-ref", "--format=%(subject)", `refs/lazy/tasks/${task.id}/rescued`)).toMatch(
    /^WIP on/,
  );
  writeFileSync(join(task.worktree(bench.runner.dir), ".git/go"), "");
  expect(await task.settled()).toMatchObject({ turn: { uncommitted: ["README.md"] }, rescued_work: [] });
  expect((await task.unblock()).turn.report).toBe("0");
});

test("a nested repository that 0.1.0 left unsaved in a worktree is rescued before that is updated", async () => {
  const { task, origin } = await bench.start({ "1.work": commit("a", "a"), "2.work": "true" });
  await task.settled();
  const folder = task.worktree(bench.runner.dir);
  await bench.changeWorker(bench.runner.dir);
  await git(folder, "-c", "safe.directory=*", "init", "-q", "app");
  writeFileSync(join(folder, "app/index.js"), "code\n");
  execFileSync("chown", ["-R", `--reference=${folder}`, join(folder, "app")]);
  const { format: _, ...state } = JSON.parse(readFileSync(join(folder, "../state.json"), "utf8"));
  writeFileSync(join(folder, "../state.json"), JSON.stringify(state));

  await commitFiles(origin, { other: "" });
  await bench.server.api.tasks.sync.mutate(task.ref);
  expect((await task.unblock()).rescued_work).toMatchObject([{ paths: ["app/index.js"] }]);
});
