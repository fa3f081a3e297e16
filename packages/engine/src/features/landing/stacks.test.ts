// @module-tag long
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { landingBench } from "@lazy/testkit/landing-bench";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";
import { repoOf } from "../../kernel/places";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { tasks, checks } = server.api;
const openQueue = await landingBench(server);

const refusal = async (queue, code) => (await queue.show(code)).last_accept.reasons[0];
const hook = (queue, script) =>
  writeFile(join(queue.origin, ".git/hooks/pre-receive"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

async function checkAlone(queue, code) {
  await checks.start.mutate(queue.named(code));
  await queue.check();
  queue.checked.pop();
}

describe.each([
  ["an origin's branch", false],
  ["a parent's branch", true],
])("into %s", (_, inParent) => {
  test("tasks that are accepted together share one check, and land in the given order as a commit each", async () => {
    const queue = await openQueue(["aa", "bb", "cc"], { inParent });
    await queue.accept(["cc", "aa", "bb"]);
    await queue.work();
    const waiting = await queue.show("aa");
    expect(waiting.last_accept).toMatchObject({
      checking: true,
      queue: { place: 2, length: 3, stacked_with: ["cc", "bb"] },
    });
    expect(waiting.evidence.check).toMatchObject({ state: "running", stacked_with: ["cc", "bb"] });
    expect(await queue.jobs()).toHaveLength(1);

    await queue.drain();
    expect(queue.checked).toEqual([["aa", "bb", "cc"]]);
    expect(await queue.landed()).toEqual(["cc", "aa", "bb"]);
    for (const code of ["aa", "bb", "cc"]) {
      const task = await queue.show(code);
      expect(task).toMatchObject({
        status: "complete",
        check: { state: "passed" },
        last_accept: { queue: null },
      });
      const { check } = await checks.read.query({ ...queue.named(code), timeout_ms: 0 });
      expect(check.id).toBe(waiting.evidence.check.id);
    }
    const listed = await tasks.list.query({ project: queue.project, all: true });
    expect(listed.filter(({ check }) => check?.state === "passed")).toHaveLength(3);
  });

  test("a bad task is found and refused, the rest land, and the stack's failure shows on no other", async () => {
    const queue = await openQueue(["aa", "bad-1", "cc", "dd"], { inParent });
    await queue.accept();
    await queue.work();
    await queue.check();
    for (const code of ["aa", "bad-1", "dd"]) expect((await queue.show(code)).check).toBeNull();
    await queue.drain();
    expect(await queue.landed()).toEqual(["aa", "cc", "dd"]);
    expect((await queue.show("dd")).check).toMatchObject({ state: "passed", earlier_failures: 0 });
    const bad = await queue.show("bad-1");
    expect(bad).toMatchObject({ status: "blocked", evidence: { check: { result: "failed", blame: null } } });
    expect(bad.last_accept.reasons).toEqual([
      {
        code: "check_failed",
        message: expect.stringMatching(/^The check failed on its merge.*1 test failed$/s),
      },
    ]);
  });

  test("a task that fails only with a sibling is told which, to sync first, and its agent hears both", async () => {
    const queue = await openQueue(["aa", "left-1", "cc", "dd", "right-1"], { inParent });
    await queue.accept();
    await queue.drain();
    expect(await queue.landed()).toEqual(["aa", "left-1", "cc", "dd"]);
    const { message } = await refusal(queue, "right-1");
    expect(message).toMatch(
      / The work passes alone, and fails together with left-1, which has .* Sync it first/,
    );
    const task = await queue.show("right-1");
    expect(task.evidence.check.blame).toEqual({ kind: "together", with: ["left-1"] });
    expect(task.accept_blockers).toEqual([{ code: "check_failed", message }]);

    await tasks.sync.mutate(queue.named("right-1"));
    expect((await queue.show("right-1")).accept_blockers[0].message).not.toContain("Sync it");
    await tasks.unblock.mutate({ ...queue.named("right-1"), feedback: "" });
    const prompt = await queue.turn(({ folder }) => commitFiles(folder, { "right-1": null, right: "r\n" }));
    expect(prompt).toMatch(/1 test failed.*fails together with left-1/s);
    expect((await queue.show("right-1")).check).toMatchObject({ outdated_by: "commits", blame: null });
  });

  test("when the target moves under a stack, its pass lands nothing, and the new merge is checked", async () => {
    const queue = await openQueue(["aa", "right-1"], { inParent });
    await queue.accept();
    await queue.work();
    const end = await queue.beginCheck();
    const theirs = { "left-1": "l\n" };
    if (inParent) await queue.resume(queue.named("parent"), ({ folder }) => commitFiles(folder, theirs));
    else await commitFiles(queue.origin, theirs);
    await end();
    await queue.drain();
    expect(await queue.landed()).toEqual(["left-1", "aa"]);
    expect((await refusal(queue, "right-1")).message).toContain("fails together with what has since landed");
  });
});

test("a sibling that landed in an earlier accept is named too, by an accept and by a check", async () => {
  const queue = await openQueue(["left-1", "bb", "right-1"]);
  await checkAlone(queue, "right-1");
  await queue.accept(["left-1", "bb"]);
  await queue.drain();
  await checkAlone(queue, "right-1");
  expect((await queue.show("right-1")).accept_blockers[0].message).toMatch(
    /one of left-1, bb.* Sync it first/,
  );
  await tasks.accept.mutate(queue.named("right-1"));
  await queue.drain();
  expect((await queue.show("right-1")).check.blame.with).toEqual(["left-1"]);

  await commitFiles(queue.origin, { later: "l\n" });
  const warnings = async () =>
    (await queue.show("right-1")).accept_warnings.map(({ message }) => message).join();
  await expect.poll(warnings).toContain("fails together with left-1");
});

test("a target that fails by itself is named, and refuses the whole stack without blaming a task", async () => {
  const queue = await openQueue(["aa", "bb", "cc", "dd"], { files: { "bad-0": "b\n" } });
  await queue.accept();
  await queue.drain();
  expect(queue.checked).toEqual([["aa", "bb", "cc", "dd"], ["aa", "bb"], ["aa"], []]);
  for (const code of ["aa", "bb", "cc", "dd"])
    expect((await refusal(queue, code)).message).toMatch(
      / main failed the check by itself too, so no task is to blame/,
    );
  expect((await queue.show("aa")).evidence.check.blame).toEqual({ kind: "target" });
  expect((await queue.show("dd")).check).toBeNull();

  await queue.add("mend");
  await queue.accept(["aa", "bb", "mend"]);
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa", "bb", "mend"]);
});

test("a task that is known to mend the target goes first, and the others follow", async () => {
  const queue = await openQueue(["aa", "left-1", "mend", "right-1"], { files: { "bad-0": "b\n" } });
  await checkAlone(queue, "mend");
  await queue.accept(["aa", "left-1", "right-1", "mend"]);
  await queue.drain();
  expect(await queue.landed()).toEqual(["mend", "aa", "left-1"]);
});

test.each([
  ["closed at the bottom", "aa", "close", "abandoned"],
  ["withdrawn on top", "cc", "withdraw", "blocked"],
  ["sent feedback in the middle", "bb", "unblock", "blocked"],
  ["rejected once the stack has passed", "bb", "reject", "abandoned"],
])(
  "a member that is %s does not land, and the others are checked without it",
  async (_, code, action, status) => {
    const queue = await openQueue(["aa", "bb", "cc"]);
    await queue.accept();
    await queue.work();
    const end = await queue.beginCheck();
    if (action === "reject") await end();
    await tasks[action].mutate({ ...queue.named(code), ...(action === "unblock" && { feedback: "Wait" }) });
    if (action === "unblock") expect(await queue.turn(async () => {})).toContain("Wait");
    await queue.drain();
    const others = ["aa", "bb", "cc"].filter((other) => other !== code);
    expect(await queue.landed()).toEqual(others);
    expect(queue.checked.at(-1)).toEqual(others);
    expect((await queue.show(code)).status).toBe(status);
  },
);

test("stopping a stack's check on one task refuses that task alone", async () => {
  const queue = await openQueue(["aa", "bb", "cc"]);
  await queue.accept();
  await queue.work();
  expect(await checks.stop.mutate(queue.named("bb"))).toEqual({ stopped: true });
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa", "cc"]);
  expect((await refusal(queue, "bb")).code).toBe("check_not_run");
});

test("a stack whose push is in doubt cannot be withdrawn from, and lands once when the origin is back", async () => {
  const queue = await openQueue(["aa", "bb"]);
  await hook(queue, 'rm "$0"; kill -9 $PPID');
  await queue.accept();
  await queue.work();
  await queue.check();
  const [job] = await queue.jobs();
  await server.engine.db.outbox.deleteMany({ where: { job: "accept.land", id: { not: job.id } } });
  await queue.work();
  await rename(queue.origin, `${queue.origin}-away`);
  await queue.work();
  expect(await queue.show("bb")).toMatchObject({ status: "merging", actions: ["comment"] });
  expect((await refusalOf(tasks.close.mutate(queue.named("bb")))).message).toContain("may have landed");
  await rename(`${queue.origin}-away`, queue.origin);
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa", "bb"]);
  expect(queue.checked).toHaveLength(1);
});

test("if the origin refuses a stack for one task's sake, the others land one by one, each checked", async () => {
  const queue = await openQueue(["aa", "banned", "cc"]);
  await hook(queue, 'read old new ref; ! git ls-tree --name-only "$new" | grep banned');
  await queue.accept();
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa", "cc"]);
  expect((await refusal(queue, "banned")).code).toBe("origin_refused");
  expect(queue.checked).toEqual([["aa", "banned", "cc"], ["aa"], ["aa", "banned"], ["aa", "cc"]]);
});

test("a task that conflicts with a bad one below it still lands, and with a good one is refused", async () => {
  const queue = await openQueue([]);
  await queue.add("first", { shared: "1\n", "bad-1": "b\n" });
  await queue.add("second", { shared: "2\n" });
  await queue.add("third", { shared: "3\n" });
  await queue.accept(["first", "second", "third"]);
  await queue.drain();
  expect(await git(queue.origin, "show", "main:shared")).toBe("2");
  expect((await refusal(queue, "third")).code).toBe("merge_conflict");
});

test("an accept over the check is in no stack, and those after it are checked on what it has landed", async () => {
  const queue = await openQueue(["aa", "left-1", "right-1", "dd"]);
  await queue.accept(["aa"]);
  await tasks.accept.mutate({ ...queue.named("left-1"), override: ["check"] });
  await queue.accept(["dd"]);
  await queue.drain();
  expect(queue.checked).toEqual([["aa", "dd"]]);
  await queue.accept(["right-1"]);
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa", "dd", "left-1"]);
});

test("nothing is stacked on a task that changes lazy.toml, whose gates hold for those after it", async () => {
  const queue = await openQueue([], { files: { guarded: "g\n" } });
  const stricter = `automation.accept_check = "check"\npermissions.protected = ["guarded"]\n${commandAgent("true")}`;
  await queue.add("settings", { "lazy.toml": stricter });
  await queue.add("after", { guarded: "changed\n" });
  await tasks.accept.mutate({ ...queue.named("settings"), approve_files: [{ path: "lazy.toml" }] });
  await queue.accept(["after"]);
  await queue.drain();
  expect(await queue.landed()).toEqual(["lazy.toml"]);
  expect((await refusal(queue, "after")).code).toBe("protected_files");
});

test("a target that moves under every check refuses the stack after five", async () => {
  const queue = await openQueue(["aa", "bb"]);
  await queue.accept();
  for (let moves = 0; moves < 5; moves++) {
    await queue.work();
    await commitFiles(queue.origin, { [`theirs-${moves}`]: "t\n" });
  }
  await queue.drain();
  for (const code of ["aa", "bb"]) expect((await refusal(queue, code)).message).toContain("main moved");
});

test("a task that cannot join the queue stops no other, a misspelt one stops all, and a repeat acts once", async () => {
  const queue = await openQueue(["aa", "bb", "cc"]);
  await tasks.close.mutate(queue.named("bb"));
  expect((await refusalOf(queue.accept(["aa", "ccc"]))).message).toContain("Did you mean cc?");
  const more = { heads: { cc: "0000000" }, idempotency_key: "once" };
  const asked = await queue.accept(["aa", "bb", "aa", "cc"], more);
  expect(asked.refused).toMatchObject([
    { code: "bb", reasons: [{ code: "wrong_status" }] },
    { code: "cc", reasons: [{ code: "head_moved" }] },
  ]);
  expect(await queue.accept(["aa", "bb", "aa", "cc"], more)).toEqual(asked);
  await queue.drain();
  expect(
    await tasks.awaitAccepts.query({ project: queue.project, accept_ids: asked.accept_ids }),
  ).toMatchObject({
    accepted: [{ code: "aa", commit: await queue.tip() }],
    refused: [],
    landing: [],
  });
});

test("a parent that is accepted together with its subtask is refused, and does not land without it", async () => {
  const queue = await openQueue(["aa"], { inParent: true });
  const { refused } = await queue.accept(["aa", "parent"]);
  expect(refused).toMatchObject([{ code: "parent", reasons: [{ code: "busy_children" }] }]);
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa"]);
  expect((await refusalOf(queue.accept(["parent"], { heads: { Parent: "0000000" } }))).code).toBe("invalid");
});

test("a fault in one task's merge holds up no other, and shows on that task", async () => {
  const queue = await openQueue(["aa", "bb", "cc"]);
  await queue.accept();
  const { id } = await queue.show("bb");
  const missing = { head: "1".repeat(40) };
  const { head } = await server.engine.db.branch.findUniqueOrThrow({ where: { taskId: id } });
  await server.engine.db.branch.update({ where: { taskId: id }, data: missing });
  for (const _ of [1, 2, 3]) await queue.work().then(queue.check);
  expect(await queue.landed()).toEqual(["aa", "cc"]);
  await server.engine.db.branch.update({ where: { taskId: id }, data: { head } });
  expect((await refusal(queue, "bb")).code).toBe("internal");
  await queue.drain();
  expect(await queue.landed()).toEqual(["aa", "cc", "bb"]);
});

test("a stack's check finds the target's tip in HEAD^, and every task's commit below HEAD", async () => {
  const queue = await openQueue(["aa", "bb"]);
  const tip = await queue.tip();
  await queue.accept();
  await queue.work();
  const { commit } = await server.engine.db.check.findFirstOrThrow({ where: { endedAt: null } });
  const repo = repoOf(server.engine, queue.projectId);
  expect(await git(repo, "rev-parse", `${commit}^`)).toBe(tip);
  const log = await git(
    repo,
    "log",
    "--no-merges",
    "--format=%(trailers:key=Lazy-Task,valueonly)",
    `${tip}..${commit}`,
  );
  expect(log.split(/\s+/).filter(Boolean)).toEqual(["bb", "aa"]);
  await queue.drain();
});
