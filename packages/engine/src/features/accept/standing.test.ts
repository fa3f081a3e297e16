// @module-tag long
import { rename } from "node:fs/promises";
import { refusalOf } from "@lazy/testkit/api-client";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { LFS_RULE, pointerTo } from "@lazy/testkit/lfs";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startMailServer } from "@lazy/testkit/receivers";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test, vi } from "vitest";
import { claimRun } from "../../runs/claim-run";
import { reportResult } from "../../runs/report-result";
import { sayHello } from "../../runs/say-hello";

const mail = await startMailServer();
const server = await startTestServer({ env: { LAZY_LEASE_MS: "3600000", LAZY_SMTP_URL: mail.url } });
afterAll(() => server.close().then(mail.close));
const { api } = server;
const { tasks } = api;
const builder = mcpClient(server.url, server.token);
const codes = (reasons) => reasons.map(({ code }) => code);
const warnings = async (name) =>
  codes((await tasks.show.query(name)).accept_warnings).filter((code) => code !== "no_check");

test.each([
  ["merge_conflict", { "a.txt": "mine" }, (origin) => commitFiles(origin, { "a.txt": "theirs" })],
  ["origin_unreachable", { "a.txt": "mine" }, (origin) => rename(origin, `${origin}-away`)],
  ["raw_lfs_files", { "a.bin": "raw" }, async () => {}],
  ["missing_lfs_objects", { "a.bin": pointerTo("nobody has this") }, async () => {}],
  [
    "unsynced",
    { "a.txt": "mine" },
    async (origin) => {
      await git(origin, "switch", "-qc", "lazy/work");
      await commitFiles(origin, { "b.txt": "by hand" });
      await git(origin, "switch", "-q", "main");
    },
  ],
])(
  "a task shows %s before any accept is tried, in the words of the refusal",
  async (code, files, meanwhile) => {
    const { project, origin } = await createProject(server, LFS_RULE);
    const name = await finishedTask(server, project, files, { code: "work" });
    await tasks.show.query(name);
    await meanwhile(origin);
    const { accept_blockers } = await tasks.show.query(name);
    expect(codes(accept_blockers)).toEqual([code]);
    expect((await builder.call("lazy_show", { project, task_id: "work" })).accept_blockers).toEqual(
      accept_blockers,
    );
    expect((await refusalOf(acceptTask(server, name))).reasons).toEqual(accept_blockers);
  },
);

test("an answer that the agent has not heard warns until a turn has carried it, and a bare acknowledgement does not", async () => {
  const { project } = await createProject(server);
  const { name, run } = await startByHand(server, project);
  await run.commit({ "a.txt": "a" });
  for (const title of ["Which?", "Why?"])
    await run.tools.call("lazy_raise", { title, blocking: title === "Which?" });
  await run.finish();
  const [which, why] = (await tasks.show.query(name)).raised_items;
  await api.raised.resolve.mutate({ project, item_id: why.id, resolution: "acknowledge" });
  expect(await warnings(name)).toEqual([]);
  await api.raised.resolve.mutate({
    project,
    item_id: which.id,
    resolution: "respond",
    message: "The blue one",
  });
  expect(await warnings(name)).toEqual(["unread_answers"]);

  await tasks.unblock.mutate({ ...name, feedback: "Go on" });
  await tasks.stop.mutate(name);
  expect(await warnings(name)).toEqual(["unread_answers", "unread_feedback"]);
  await tasks.unblock.mutate({ ...name, feedback: "Go on" });
  await (await takeTurn(server)).run.finish();
  expect(await warnings(name)).toEqual([]);
});

test("a line comment that was never sent warns everyone, and a builder's accept answers with the same warning", async () => {
  const { project } = await createProject(server);
  const name = await finishedTask(server, project, { "a.txt": "a\n" });
  const other = await server.addMember("default", "member");
  const place = { path: "a.txt", side: "new", commit: (await tasks.show.query(name)).head, from: 1, to: 1 };
  await other.api.changes.saveComment.mutate({ ...name, ...place, text: "Private so far" });
  const { accept_warnings } = await tasks.show.query(name);
  expect(codes(accept_warnings)).toEqual(["unsent_comments", "no_check"]);
  expect(JSON.stringify(accept_warnings)).not.toContain("Private");
  expect(await builder.call("lazy_accept", { project, task_id: name.task })).toMatchObject({
    status: "complete",
    warnings: accept_warnings,
  });
});

test("whoever accepted and left is mailed when the check fails, each time, and finds it in the inbox", async () => {
  const { project } = await createProject(server, {
    "lazy.toml": `${commandAgent("true")}[automation]\naccept_check = "false"\n`,
  });
  const name = await finishedTask(server, project, { "a.txt": "a" });
  const leaver = await server.addMember("default", "member");
  const runner = { kind: "runner", connector: null };
  const runner_id = crypto.randomUUID();

  for (const count of [1, 2]) {
    await sayHello(server.engine, runner, {
      runner_id,
      name: "test",
      slots: 1,
      sandbox_problem: null,
      task_ids: [],
      project_ids: [],
    });
    await leaver.api.tasks.accept.mutate(name);
    const ofMerge = { kind: "failed", cause: "environment", detail: "2 tests failed" };
    const ofTarget = { kind: "completed", report: "" };
    for (const outcome of [ofMerge, ofTarget]) {
      const { lease } = await vi.waitUntil(
        () => claimRun(server.engine, runner, { runner_id, claim_key: crypto.randomUUID() }),
        60_000,
      );
      await reportResult(server.engine, { lease, outcome });
    }
    await expect.poll(() => mail.mailsTo(leaver.email)).toHaveLength(count);
  }
  expect(mail.mailsTo(leaver.email)[0]).toMatchObject({
    headers: expect.stringContaining("Accept refused"),
    body: expect.stringContaining("The check failed"),
  });
  const need = async () => (await api.everywhere.inbox.query()).find((item) => item.project === project).need;
  expect(await need()).toBe("refused");
  await tasks.comment.mutate({ ...name, message: "Looking into it" });
  expect(await need()).toBe("check");
});
