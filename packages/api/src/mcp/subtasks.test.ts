// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { tasks } = server.api;
const { project, origin } = await createProject(server);
const builder = mcpClient(server.url, server.token, { "lazy-project": project });

const show = (task) => tasks.show.query({ project, task });
const changed = async (task) => (await tasks.changes.query({ project, task })).files.map(({ path }) => path);
const accept = (name) => acceptTask(server, name);

async function startChild(parent, goal = "Part") {
  const { code } = await parent.tools.call("lazy_create", { goal, start: true });
  return { task_id: code, ...(await takeTurn(server)) };
}

describe("a subtask", () => {
  test("is cut from its parent's branch and accepted into it, and then lands with the parent", async () => {
    const parent = await finishedTask(server, project, { "parent.txt": "p" });
    const { name, run } = await startByHand(server, project, { parent: parent.task });
    expect(await run.git("ls-files")).toContain("parent.txt");
    await run.commit({ "child.txt": "c" });
    expect((await refusalOf(accept(parent))).reasons).toMatchObject([{ code: "busy_children" }]);
    await run.finish();
    expect(await changed(name.task)).toEqual(["child.txt"]);

    expect(await accept(name)).toMatchObject({ target: `lazy/${parent.task}` });
    expect(await changed(parent.task)).toEqual(["child.txt", "parent.txt"]);
    expect(await git(origin, "ls-files")).not.toContain("child.txt");
    expect(await tasks.list.query({ project, parent: parent.task })).toMatchObject([
      { status: "complete", parent: parent.task },
    ]);
    await accept(parent);
    expect(await git(origin, "ls-files")).toContain("child.txt");
  });

  test("moves up when its parent is closed, and lands none of the parent's work, even after merging its new target", async () => {
    const parent = await finishedTask(server, project, { "unwanted.txt": "p" });
    const child = await finishedTask(server, project, { "wanted.txt": "c" }, { parent: parent.task });
    await tasks.close.mutate(parent);
    await commitFiles(origin, { "newer.txt": "n" });
    expect(await tasks.resume.mutate(child)).toMatchObject({ parent: null, target: "main" });
    const { run } = await takeTurn(server);
    await run.git("merge", "--no-edit", "origin/main");
    await run.finish();
    expect(await changed(child.task)).toEqual(["wanted.txt"]);
    await accept(child);
    expect(await git(origin, "show", "--name-only", "--format=")).toBe("wanted.txt");
    expect(
      await refusalOf(tasks.create.mutate({ project, goal: "Late", parent: parent.task })),
    ).toMatchObject({ code: "wrong_status" });
  });

  test("that was accepted into a parent which was then closed has its work back when it is reopened", async () => {
    const parent = await finishedTask(server, project, {});
    const child = await finishedTask(server, project, { "stranded.txt": "c" }, { parent: parent.task });
    await accept(child);
    await tasks.close.mutate(parent);
    await tasks.reopen.mutate(child);
    await accept(child);
    expect(await git(origin, "show", "--name-only", "--format=")).toBe("stranded.txt");
  });

  test("can start under parents that never have, eight levels deep at most", async () => {
    let parent: string | undefined;
    for (let level = 0; level < 8; level++)
      parent = (await tasks.create.mutate({ project, goal: "Level", parent })).code;
    const deepest = await finishedTask(server, project, { "deep.txt": "d" }, { parent });
    await accept(deepest);
    expect(await show(parent)).toMatchObject({ status: "backlog", diff_stat: { files: 1 } });
    await tasks.reopen.mutate(deepest);
    expect(
      (await refusalOf(tasks.create.mutate({ project, goal: "Too deep", parent: deepest.task }))).message,
    ).toContain("8 levels");
  });

  test("is stopped with its parent only when that is asked for", async () => {
    const { name, run } = await startByHand(server, project);
    await run.finish();
    const { code } = await tasks.create.mutate({ project, goal: "Below", parent: name.task });
    await tasks.start.mutate({ project, task: code });
    await tasks.resume.mutate(name);
    expect((await tasks.stop.mutate(name)).children).toMatchObject([{ status: "working" }]);
    expect((await tasks.stop.mutate({ ...name, with_children: true })).children).toMatchObject([
      { status: "blocked", stopped: true },
    ]);
  });
});

test("a parent may be a branch of the origin, and a new prefix renames no branch", async () => {
  await git(origin, "branch", "release/1.x");
  const name = await finishedTask(server, project, { "fix.txt": "f" }, { parent: "release/1.x" });
  await server.api.settings.save.mutate({ project, toml: 'git.default_branch_prefix = "bot"' });
  expect(await show((await finishedTask(server, project, {})).task)).toMatchObject({
    branch: expect.stringMatching(/^bot\//),
  });
  await server.api.settings.save.mutate({ project, toml: "" });
  expect(await show(name.task)).toMatchObject({ branch: `lazy/${name.task}` });
  await accept(name);
  expect(await git(origin, "diff", "--name-only", "main", "release/1.x")).toBe("fix.txt");
  expect((await refusalOf(tasks.create.mutate({ project, goal: "G", parent: "nowhere" }))).message).toContain(
    "no task or branch",
  );
});

describe("a task's agent", () => {
  test("is told again of a settled subtask when its turn moves to another runner", async () => {
    const { run: first } = await startByHand(server, project);
    const { task_id, run } = await startChild(first);
    await run.finish();
    const settled = async ({ tools }) => (await tools.call("lazy_wait", { task_ids: [task_id] })).settled;
    expect(await settled(first)).toHaveLength(1);
    await first.next({ kind: "handed_back" });
    const { run: second } = await takeTurn(server);
    const answers = [await settled(second), await settled(second)];
    await second.finish();
    expect(second.lease).toEqual({ ...first.lease, attempt: 2 });
    expect(answers).toMatchObject([[{ code: task_id }], []]);
  });

  test("starts, awaits, asks, unblocks and accepts its subtask, all in the name of its turn's owner", async () => {
    const owner = await server.addMember("default", "member");
    const name = await finishedTask(server, project, {});
    await owner.api.tasks.resume.mutate(name);
    const { run: parent } = await takeTurn(server);
    const { task_id, run } = await startChild(parent);
    const wait = (key?) => parent.tools.call("lazy_wait", { task_ids: [task_id] }, key);

    expect(await parent.tools.call("lazy_wait", { task_ids: [task_id], timeout: 0 })).toEqual({
      settled: [],
      pending: [task_id],
      timed_out: true,
    });
    const waiting = wait("first");
    await expect.poll(async () => (await show(name.task)).activity).toBe("waiting");
    await run.commit({ "part.txt": "part" });
    const { id: item_id } = await run.tools.call("lazy_raise", { title: "Which?", blocking: true });
    await run.finish("Half done.");
    expect(await waiting).toMatchObject({
      settled: [{ code: task_id, report: "Half done.", raised_items: [{ title: "Which?" }] }],
      pending: [],
    });
    expect((await wait("first")).settled).toHaveLength(1);
    expect(await wait()).toMatchObject({ settled: [], pending: [], timed_out: false });

    const asking = parent.tools.call("lazy_ask", { task_id, question: "Sure?" });
    await expect.poll(async () => (await show(task_id)).status).toBe("working");
    await (await takeTurn(server)).run.finish("Quite.");
    expect(await asking).toMatchObject({ answer: "Quite." });

    await parent.tools.call("lazy_resolve", { item_id, resolution: "respond", message: "That one." });
    const unblock = () => parent.tools.call("lazy_unblock", { task_id, feedback: "Finish it." }, "once");
    expect([(await unblock()).turn, (await unblock()).turn]).toEqual([3, 3]);
    await (await takeTurn(server)).run.finish();
    await parent.commit({ "own.txt": "own" });
    expect(await parent.tools.call("lazy_accept", { task_id })).toMatchObject({ status: "complete" });
    await parent.finish();

    expect(await changed(name.task)).toEqual(["own.txt", "part.txt"]);
    const by = { actor: "agent", owner: owner.email, started_by: `the agent of ${name.task}` };
    expect(await show(task_id)).toMatchObject({ owner: owner.email, turns: [by, by, by] });
  });

  test("whose commits conflict with an accepted subtask is asked to merge, and loses nothing if it does not", async () => {
    const { name, run: parent } = await startByHand(server, project);
    const { task_id, run } = await startChild(parent);
    await run.commit({ "both.txt": "child" });
    await run.finish();
    await parent.tools.call("lazy_accept", { task_id });
    const { head: commit } = await show(name.task);
    const own = await parent.commit({ "both.txt": "parent" });
    expect(await parent.finish()).toMatchObject({
      name: "catch_up",
      prompt: expect.stringContaining(commit),
    });
    expect(await parent.finish()).toBeNull();
    expect((await tasks.resume.mutate(name)).head).toBe(commit);
    const next = await takeTurn(server);
    expect(next.step.prompt).toContain(own);
    await next.run.finish();
  });

  test("reads its whole project, but acts on nothing but its direct subtasks", async () => {
    const stranger = await finishedTask(server, project, { "stranger.txt": "s" });
    const { name, run } = await startByHand(server, project);
    const child = (await run.tools.call("lazy_create", { goal: "Child" })).code;
    const grandchild = (await tasks.create.mutate({ project, goal: "Grandchild", parent: child })).code;
    expect(await run.tools.call("lazy_diff", { task_id: stranger.task })).toMatchObject({
      patch: expect.stringContaining("stranger.txt"),
    });

    const reading =
      /^lazy_(list|search|show|diff|agents|check_log|final|attach|raise|reply|progress|resolve|review_verdict)$/;
    const acting = (await run.tools.names()).filter((tool) => !reading.test(tool));
    expect(acting).toHaveLength(18);
    for (const task_id of [stranger.task, grandchild, name.task]) {
      for (const tool of acting) {
        const words = { goal: "G", feedback: "F", question: "Q", message: "M", tag: "t" };
        const { error } = await run.tools.call(tool, {
          task_id,
          task_ids: [task_id],
          parent: task_id,
          ...words,
        });
        const isOwnRight = task_id === name.task && ["lazy_journal", "lazy_create"].includes(tool);
        expect([tool, error?.code]).toEqual([tool, isOwnRight ? undefined : "forbidden"]);
      }
    }
    const { id: item_id } = await run.tools.call("lazy_raise", { title: "Mine", blocking: true });
    expect(await run.tools.call("lazy_resolve", { item_id, resolution: "acknowledge" })).toMatchObject({
      error: { code: "forbidden" },
    });

    const elsewhere = await createProject(server);
    const { id } = await tasks.create.mutate({ project: elsewhere.project, goal: "Secret" });
    expect(await run.tools.call("lazy_show", { task_id: id, project: elsewhere.project })).toMatchObject({
      error: { code: "not_found" },
    });
    await run.finish();
    expect(await run.tools.call("lazy_start", { task_id: child })).toMatchObject({
      error: { code: "unauthenticated" },
    });
  });

  test("can do nothing more from the moment that it is stopped", async () => {
    const { name, run } = await startByHand(server, project);
    const task_id = (await run.tools.call("lazy_create", { goal: "Too late" })).code;
    const stopping = tasks.stop.mutate({ ...name, with_children: true });
    await expect.poll(async () => (await show(name.task)).activity).toBe("stopping");
    expect(await run.tools.call("lazy_start", { task_id })).toMatchObject({ error: { code: "forbidden" } });
    await run.next({ kind: "stopped" });
    expect((await stopping).children).toMatchObject([{ status: "backlog" }]);
  });

  test("edits, tags, annotates, closes and reopens its subtask, and is told of an argument that it made up", async () => {
    const { run } = await startByHand(server, project);
    const { code: task_id, warning } = await run.tools.call("lazy_create", {
      goal: "Kept",
      description: "Lost",
      parent: null,
    });
    expect(warning).toMatch(/ignored: description\. lazy_create takes goal, prompt/);
    const calls = {
      edit: { prompt: "Found" },
      tag: { tag: "a" },
      comment: { message: "Note" },
      close: {},
      reopen: {},
    };
    for (const [tool, input] of Object.entries(calls))
      await run.tools.call(`lazy_${tool}`, { task_id, ...input });
    expect(await show(task_id)).toMatchObject({
      status: "backlog",
      prompt: "Found",
      tags: ["a"],
      comments: [{ actor: "agent" }],
    });
    expect(await run.tools.call("lazy_untag", { task_id, tag: "a" })).toEqual({
      code: task_id,
      status: "backlog",
    });
    expect((await show(task_id)).tags).toEqual([]);
    await run.finish();
  });

  test("may end a stop of its own, but not a person's", async () => {
    const { run } = await startByHand(server, project);
    const task_id = (await run.tools.call("lazy_create", { goal: "Halted" })).code;
    await run.tools.call("lazy_start", { task_id });
    await run.tools.call("lazy_stop", { task_id });
    expect(await run.tools.call("lazy_resume", { task_id })).toMatchObject({ status: "working" });
    await tasks.stop.mutate({ project, task: task_id });
    expect((await run.tools.call("lazy_resume", { task_id })).error.message).toContain("stays stopped");
    await run.finish();
  });
});

describe("the builder", () => {
  test("gets ten turns in a row on a task, and ten more after any action of a person", async () => {
    const task_id = (await builder.call("lazy_create", { goal: "Built" })).code;
    for (let turn = 1; turn <= 10; turn++) {
      expect(await builder.call(turn === 1 ? "lazy_start" : "lazy_resume", { task_id })).toMatchObject({
        turn,
      });
      await builder.call("lazy_stop", { task_id });
    }
    const budget = "limits.max_turns_without_human";
    expect(await builder.call("lazy_unblock", { task_id, feedback: "Again" })).toMatchObject({
      error: { code: "budget_spent", budget },
    });
    const task = await show(task_id);
    expect(task).toMatchObject({ spent_budget: { key: budget }, drafts: [] });
    expect(task.turns[0]).toMatchObject({ actor: "builder", owner: server.email });

    expect(await tasks.tag.mutate({ project, task: task_id, tag: "seen" })).toMatchObject({
      spent_budget: null,
    });
    expect(await builder.call("lazy_resume", { task_id })).toMatchObject({ turn: 11 });
    await builder.call("lazy_close", { task_id });
  });

  test("has no agent's tools, and cannot answer for a person", async () => {
    const { run } = await startByHand(server, project);
    const { id: item_id } = await run.tools.call("lazy_raise", { title: "May I?", blocking: true });
    await run.finish();
    expect(await builder.names()).not.toContain("lazy_final");
    expect(await builder.call("lazy_final")).toMatchObject({ error: { code: "forbidden" } });
    expect(
      (await builder.call("lazy_resolve", { item_id, resolution: "respond", message: "Yes" })).error.message,
    ).toContain("only a person");
  });

  test("reads long texts a page at a time, finds a task's project by itself, and sees no other team's", async () => {
    const prompt = `x${"🎉".repeat(15_000)}`;
    const { code } = await builder.call("lazy_create", { goal: "Long", prompt });
    const { id: task_id } = await show(code);
    const unbound = mcpClient(server.url, server.token);
    const [start, cut] = (await unbound.call("lazy_show", { task_id })).prompt.split("\n");
    const rest = await unbound.call("lazy_show", {
      task_id,
      field: "prompt",
      offset: Number(/\d+/.exec(cut)),
    });
    expect([start + rest.text === prompt, rest.next_offset]).toEqual([true, null]);

    await server.api.teams.create.mutate({ team: "rivals" });
    const outsider = mcpClient(server.url, (await server.addMember("rivals", "owner")).token, {
      "lazy-project": project,
    });
    const input = {
      task_id,
      task_ids: [task_id],
      goal: "G",
      feedback: "F",
      question: "Q",
      message: "M",
      tag: "t",
      parent: "main",
      query: "long",
      check: "c",
      item_id: "i",
      resolution: "promote",
      source: "topic",
      name: "nightly",
      cron: "0 3 * * *",
      text: "- One",
    };
    for (const tool of await outsider.names())
      expect([tool, (await outsider.call(tool, input)).error?.code]).toEqual([tool, "not_found"]);
  });
});
