// @module-tag long
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { startGitea } from "@lazy/testkit/gitea";
import {
  cloneWithLfs,
  createHostedLfsProject,
  createLfsRepository,
  LFS_RULE,
  objectOf,
  pointerTo,
  signedGitUrl,
} from "@lazy/testkit/lfs";
import { acceptTask, createProject, newProjectName } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { shellAgent, startTask, startTestRunner, stepsAgent } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";

const [server, gitea] = await Promise.all([startTestServer(), startGitea()]);
let runner = startTestRunner(server);
afterAll(async () => {
  await runner.stop();
  await Promise.all([server.close(), gitea.close()]);
});

async function changeRunner(options = {}) {
  await runner.stop();
  runner = startTestRunner(server, options);
}

async function onGitea(files) {
  const repository = await gitea.createRepository();
  const checkout = await createLfsRepository(server.scratch, files);
  await git(checkout, "remote", "add", "origin", repository.signedUrl);
  await git(checkout, "-c", "lfs.allowincompletepush=true", "push", "--quiet", "origin", "main");
  const project = newProjectName();
  await server.api.projects.create.mutate({ project, origin: repository.url, token: gitea.token });
  return { ...repository, project, checkout };
}

async function hosted(files) {
  const project = newProjectName();
  return { project, checkout: await createHostedLfsProject(server, project, files) };
}

const read = (folder, ...paths) => paths.map((path) => readFileSync(join(folder, path), "utf8"));

/** The LFS requests that runners make of the server from now on. */
function watchRequests() {
  const spy = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => spy.mockRestore());
  return (pattern) => spy.mock.calls.filter(([url]) => pattern.test(String(url))).length;
}

test("files come from Gitea, are edited, move to another worker committed or not, and land there whole", async () => {
  const large = randomBytes(3_000_000);
  const { project, signedUrl } = await onGitea({
    "art.bin": "first\n",
    "large.bin": large,
    ...shellAgent(
      `cat art.bin; sha256sum < large.bin; git status --short
       echo second >> art.bin; echo new > "new one.bin"; git add -A; git commit -qm Art
       echo loose > loose.bin; cat large.bin large.bin > twice.bin`,
      `cat art.bin "new one.bin" loose.bin; wc -c < twice.bin; git status --short
       git add -A; git commit -qm More; git lfs fsck
       { env; git config -l; git lfs env; } | grep -ciE "authorization|${server.runnerToken.slice(0, 8)}[0-9a-f]" || true`,
    ),
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn).toMatchObject({
    report: `first\n${objectOf(large).oid}  -`,
    uncommitted: ["loose.bin", "twice.bin"],
  });
  await changeRunner();
  expect((await task.unblock()).turn).toMatchObject({
    report: "first\nsecond\nnew\nloose\n6000000\n?? loose.bin\n?? twice.bin\nGit LFS fsck OK\n0",
    uncommitted: [],
  });
  await acceptTask(server, task.ref);

  const clone = await cloneWithLfs(server.scratch, signedUrl);
  expect(read(clone, "art.bin", "new one.bin", "loose.bin")).toEqual(["first\nsecond\n", "new\n", "loose\n"]);
  expect(objectOf(readFileSync(join(clone, "twice.bin")))).toEqual(objectOf(Buffer.concat([large, large])));
  expect(`${await git(clone, "show", "HEAD:art.bin")}\n`).toBe(pointerTo("first\nsecond\n"));
});

test("an agent's own checkout and merge fetch what they need, and its push is told that there is no need", async () => {
  const { project, checkout } = await hosted({
    "art.bin": "old\n",
    ...shellAgent(
      `git checkout -q -b side HEAD~1; cat art.bin; echo side > side.bin; git add -A; git commit -qm Side
       git checkout -q -; git merge -q --no-edit side >/dev/null; git branch -qD side; cat art.bin side.bin
       git lfs push origin HEAD 2>&1 | grep -o "no need to push" | head -1
       git init -q /tmp/other; git -C /tmp/other config lfs.url || echo untouched`,
    ),
  });
  await commitFiles(checkout, { "art.bin": "new\n" });
  await git(checkout, "push", "--quiet", "origin", "main");
  const task = await startTask(server, project);
  expect((await task.settled()).turn.report).toBe("old\nnew\nside\nno need to push\nuntouched");
  await acceptTask(server, task.ref);
  const clone = await cloneWithLfs(server.scratch, signedGitUrl(server, project, server.token));
  expect(read(clone, "side.bin")).toEqual(["side\n"]);
});

test("a missing object leaves its pointer, is named, holds up nothing, and is filled in once it has come", async () => {
  const { project, checkout, signedUrl } = await onGitea({
    "here.bin": "here\n",
    "lost.bin": pointerTo("lost\n"),
    ...shellAgent(
      "cat here.bin; head -c 7 lost.bin; echo a > a.txt; git add -A; git commit -qm A",
      "head -c 7 lost.bin",
      "cat lost.bin; git status --short",
    ),
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn).toMatchObject({ report: "here\nversion", uncommitted: [] });
  expect((await task.unblock()).turn).toMatchObject({ report: "version", uncommitted: [] });
  const said =
    "Only a Git LFS pointer stands in for lost.bin. The origin does not have the content. Run `git lfs push --all origin` in a clone that has it.";
  expect(await task.notices()).toEqual([said, said]);

  await commitFiles(checkout, { "found.bin": "lost\n" });
  await git(checkout, "lfs", "push", "--all", "origin");
  expect((await task.unblock()).turn).toMatchObject({ report: "lost", uncommitted: [] });
  expect(await task.notices()).toHaveLength(2);
  await acceptTask(server, task.ref);
  expect(await git(await cloneWithLfs(server.scratch, signedUrl), "diff", "--name-only", "HEAD~")).toBe(
    "a.txt",
  );
});

test("a pointer with no content is saved but does not land, until the agent supplies the file", async () => {
  const { project } = await hosted(
    shellAgent(
      `printf '${pointerTo("real\n")}' > made.bin; git add -A; git commit -qm Pointer`,
      "echo real > made.bin; git add -A; rm -rf .git/lfs",
    ),
  );
  const task = await startTask(server, project);
  await task.settled();
  expect((await refusalOf(acceptTask(server, task.ref))).reasons).toMatchObject([
    { code: "missing_lfs_objects", message: expect.stringContaining("made.bin: nobody has the content") },
  ]);
  await task.unblock();
  await acceptTask(server, task.ref);
  const clone = await cloneWithLfs(server.scratch, signedGitUrl(server, project, server.token));
  expect(read(clone, "made.bin")).toEqual(["real\n"]);
});

test("a worker downloads each object once and in batches, and no task can change what the next one gets", async () => {
  const files = Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`art/${at}.bin`, `file ${at}\n`]));
  const spoil = `for file in $(find .git/lfs/objects /lazy/mirror.git -name ${objectOf("file 7\n").oid} 2>/dev/null); do
    chmod u+w $file && echo "file X" > $file || true; done 2>/dev/null`;
  const { project } = await hosted({ ...files, ...shellAgent(`cat art/7.bin; cat art/* | wc -l; ${spoil}`) });
  const count = watchRequests();
  for (const _ of [1, 2])
    expect((await (await startTask(server, project)).settled()).turn.report).toBe("file 7\n250");
  expect(count(/lfs\/objects\/[0-9a-f]{64}/)).toBe(250);
  expect(count(/objects\/batch/)).toBeLessThan(6);
});

test("a rule with no such file works, and a project without one asks nothing about LFS until its agent adds one", async () => {
  const ruled = await createProject(server, { ...LFS_RULE, ...shellAgent("echo fine") });
  const idle = await startTask(server, ruled.project);
  expect([(await idle.settled()).turn.report, await idle.notices()]).toEqual(["fine", []]);

  const { project, origin } = await createProject(
    server,
    shellAgent(
      "echo a > a; git add -A; git commit -qm A; ls .git | grep -c lfs || true",
      "git lfs track '*.psd'; echo art > a.psd; git add -A; git commit -qm Art",
    ),
  );
  const count = watchRequests();
  const task = await startTask(server, project);
  expect([(await task.settled()).turn.report, count(/lfs/)]).toEqual(["0", 0]);
  await task.unblock();
  await acceptTask(server, task.ref);
  expect(read(await cloneWithLfs(server.scratch, origin), "a.psd")).toEqual(["art\n"]);
});

test("a rescue holds its objects, whatever the agent has done to .lfsconfig and its own git", async () => {
  const { project } = await hosted(
    shellAgent(
      `git checkout -q -b side; echo stray > stray.bin; git add -A; git commit -qm Stray; git checkout -q -
       echo '[lfs' > .lfsconfig; git config filter.lfs.process false; git config lfs.storage /tmp; echo loose > loose.bin`,
      `rm .lfsconfig; cat loose.bin; git show $(git for-each-ref --format='%(objectname)' | while read at; do
         git cat-file -e $at:stray.bin 2>/dev/null && echo $at; done | head -1):stray.bin | git lfs smudge 2>/dev/null`,
    ),
  );
  const task = await startTask(server, project);
  expect((await task.settled()).turn.uncommitted).toEqual([".lfsconfig", "loose.bin"]);
  await changeRunner();
  expect((await task.unblock()).turn.report).toBe("loose\nstray");
});

test.for(["bubblewrap", "none"])(
  "a sync, a question and a check see real files, with the sandbox %s",
  async (name) => {
    await changeRunner({ sandbox: { name } });
    onTestFinished(() => changeRunner());
    const agent = stepsAgent(
      {
        "1.work": "cat art.bin; echo mine > mine.bin; echo task > both; git add -A; git commit -qm Work",
        "2.sync": "cat art.bin; echo resolved > both; git add -A; git commit -qm Resolve",
        "3.ask": "git status --short; git hash-object art.bin >/dev/null; cat art.bin mine.bin",
      },
      `[automation]\naccept_check = "grep -qx new art.bin && grep -qx mine mine.bin"`,
    );
    const origin = await createLfsRepository(server.scratch, { "art.bin": "old\n", both: "old\n", ...agent });
    const project = newProjectName();
    await server.api.projects.create.mutate({ project, origin });
    const task = await startTask(server, project);
    expect((await task.settled()).turn.report).toBe("old");
    await commitFiles(origin, { "art.bin": "new\n", both: "main\n" });
    await server.api.tasks.sync.mutate(task.ref);
    expect((await task.settled()).turn).toMatchObject({ kind: "sync", report: "new", uncommitted: [] });
    expect((await task.ask()).turn.report).toBe("new\nmine");
    await acceptTask(server, task.ref);
    expect([read(origin, "mine.bin"), await git(origin, "status", "--short")]).toEqual([["mine\n"], ""]);
  },
);

test("without git-lfs the task runs on pointers, is told, and cannot land a raw file", async () => {
  const { project } = await hosted({
    "art.bin": "art\n",
    ...shellAgent("head -c 7 art.bin; echo raw > art.bin; git commit -qam Raw"),
  });
  const path = mkdtempSync(join(tmpdir(), "lazy-path-"));
  chmodSync(path, 0o755);
  for (const folder of process.env.PATH.split(":").filter(existsSync))
    for (const name of readdirSync(folder).filter((name) => name !== "git-lfs"))
      await symlink(join(folder, name), join(path, name)).catch(() => {});
  vi.stubEnv("PATH", path);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(path, { recursive: true });
  });
  const task = await startTask(server, project);
  expect((await task.settled()).turn.report).toBe("version");
  expect(await task.notices()).toEqual([expect.stringContaining("the sandbox has no git-lfs")]);
  expect((await refusalOf(acceptTask(server, task.ref))).reasons).toMatchObject([{ code: "raw_lfs_files" }]);
});
