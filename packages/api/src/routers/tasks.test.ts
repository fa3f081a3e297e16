import { rename } from "node:fs/promises";
import { refusalOf } from "@lazy/testkit/api-client";
import { claimByHand, finishedTask, startByHand } from "@lazy/testkit/hand-runner";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, createRepository, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer();
afterAll(() => server.close());
const { tasks, projects } = server.api;
const { project, origin } = await createProject(server);

async function create(fields = {}) {
  const input = { project, goal: "Do the work", ...fields };
  return { project: input.project, task: (await tasks.create.mutate(input)).code };
}

describe("creating a task", () => {
  test("makes a code from the goal, and numbers it when several ask at once", async () => {
    const created = await Promise.all([1, 2, 3].map(() => create({ goal: "  Fix the café's  login!" })));
    expect(created.map(({ task }) => task).sort()).toEqual([
      "fix-the-cafes-login",
      "fix-the-cafes-login-2",
      "fix-the-cafes-login-3",
    ]);
  });

  test("refuses a taken code, a bad code, an unknown agent and an oversized prompt by name", async () => {
    await create({ code: "taken" });
    expect(await refusalOf(create({ code: "taken" }))).toMatchObject({ code: "taken" });
    expect((await refusalOf(create({ code: "Not OK" }))).message).toMatch(/^code: use 2 to 63 characters/);
    expect((await refusalOf(create({ agent: "nobody" }))).message).toContain("claude-code, codex, script");
    expect((await refusalOf(create({ prompt: "é".repeat(600_000) }))).message).toMatch(
      /^prompt: the limit is 1 MB/,
    );
  });

  test("stores NUL, lone surrogates and terminal escapes as harmless text, and keeps emoji", async () => {
    const name = await create({ prompt: "a\0b \ud800 \x1b]0;title\x07 🎉\r\nnext" });
    expect((await tasks.show.query(name)).prompt).toBe("a␀b \uFFFD ␛]0;title␇ 🎉\nnext");
  });

  test("makes it findable by code or id, and lists it until it is finished", async () => {
    const name = await create();
    const { id } = await tasks.show.query(name);
    expect((await tasks.show.query({ project, task: id })).code).toBe(name.task);
    const listed = async (all) => (await tasks.list.query({ project, all })).some((task) => task.id === id);
    expect(await listed(false)).toBe(true);
    await tasks.close.mutate({ ...name, reason: "Not needed" });
    expect([await listed(false), await listed(true)]).toEqual([false, true]);
  });
});

describe("starting a task", () => {
  test("cuts its branch from the origin's newest commit, and gives the agent goal and prompt whole", async () => {
    const tip = await commitFiles(origin, { "new.txt": "new\n" });
    const prompt = "Read this. ".repeat(30_000).trim();
    const { name, run, step } = await startByHand(server, project, { code: "cut", goal: "Cut it", prompt });
    expect(run.branch).toMatchObject({ name: "lazy/cut", head: tip, target: "main" });
    expect(step.prompt.replace(/^Write your commit.*?^```\n\n/ms, "")).toBe(`# Goal: Cut it\n\n${prompt}\n`);
    expect(await tasks.show.query(name)).toMatchObject({
      status: "working",
      activity: "agent",
      turns: [{ sequence: 1, actor: "human", owner: server.email, agent: "script", ending: null }],
    });
  });

  test("twice at once makes one turn", async () => {
    const name = await create();
    const outcomes = await Promise.allSettled([tasks.start.mutate(name), tasks.start.mutate(name)]);
    expect(outcomes.map((outcome) => outcome.reason?.data.lazy.code ?? "started").sort()).toEqual([
      "busy",
      "started",
    ]);
    expect((await tasks.stop.mutate(name)).turns).toHaveLength(1);
  });

  test("works for twenty at once while the origin has moved", async () => {
    const tip = await commitFiles(origin, { "moved.txt": "moved\n" });
    const names = await Promise.all(Array.from({ length: 20 }, () => create({ goal: "Many" })));
    const started = await Promise.all(names.map((name) => tasks.start.mutate(name)));
    expect(new Set(started.map(({ base }) => base))).toEqual(new Set([tip]));
    expect(new Set(started.map(({ branch }) => branch)).size).toBe(20);
    await Promise.all(names.map((name) => tasks.stop.mutate(name)));
  });

  test.each([
    ["lazy", "lazy-fix"],
    ["lazy/fix", "lazy/fix-2"],
  ])("picks another name when the origin has a branch %s", async (existing, chosen) => {
    const other = await createProject(server);
    await git(other.origin, "branch", existing);
    const name = await create({ project: other.project, code: "fix" });
    expect((await tasks.start.mutate(name)).branch).toBe(chosen);
    await tasks.stop.mutate(name);
  });

  test("is refused, with the prompt kept, while the repository is empty, has no key or is unreachable", async () => {
    const folder = await createRepository(server.scratch, {});
    const empty = newProjectName();
    await projects.create.mutate({ project: empty, origin: folder });
    const name = await create({ project: empty, prompt: "My words" });
    const refusal = () => refusalOf(tasks.start.mutate(name));

    expect(await refusal()).toMatchObject({
      code: "empty_repository",
      message: expect.stringContaining("Push a first commit"),
    });
    await commitFiles(folder, { "README.md": "First\n" });
    expect(await refusal()).toMatchObject({
      code: "no_credential",
      message: expect.stringContaining("/default/-/settings"),
    });
    await rename(folder, `${folder}-moved`);
    expect(await refusal()).toMatchObject({
      code: "origin_unreachable",
      message: expect.stringContaining("Check the address"),
    });
    expect(await tasks.show.query(name)).toMatchObject({ status: "backlog", prompt: "My words", turns: [] });
  });
});

describe("feedback", () => {
  test("continues the conversation", async () => {
    const { name, run } = await startByHand(server, project, { prompt: "The first prompt" });
    await run.save({ conversation: { id: "session-1", archive: btoa("history") } });
    await run.next();
    await tasks.unblock.mutate({ ...name, feedback: "Rename it." });

    const second = await claimByHand(server);
    const step = await second.next();

    expect(second.conversation.id).toBe("session-1");
    expect(await second.runner.conversation.mutate(second.lease)).toEqual({ archive: btoa("history") });
    expect(step.fresh_conversation).toBe(false);
    expect(step.prompt).toContain("## Feedback from operator\n\nRename it.");
  });

  test("is carried again until a saved conversation holds it, and then never", async () => {
    const name = await finishedTask(server, project, {});
    const turn = async (feedback, heard) => {
      await tasks.unblock.mutate({ ...name, feedback });
      const run = await claimByHand(server);
      const { prompt } = await run.next();
      await run.save({ heard });
      await run.next({ kind: "failed", cause: "bad_key", detail: "" });
      return prompt.match(/(first|second|third) words/g);
    };
    expect(await turn("first words", false)).toEqual(["first words"]);
    expect(await turn("second words", true)).toEqual(["first words", "second words"]);
    expect(await turn("third words", true)).toEqual(["third words"]);
  });

  test("that loses a race is kept as its sender's own draft, undelivered until it is sent again", async () => {
    const name = await finishedTask(server, project, {});
    const outcomes = await Promise.allSettled(
      ["one", "two"].map((word) => tasks.unblock.mutate({ ...name, feedback: `say ${word}` })),
    );
    const lost = outcomes.findIndex(({ status }) => status === "rejected");
    const text = `say ${["one", "two"][lost]}`;
    const { code, draft_id } = outcomes[lost].reason.data.lazy;
    expect(code).toBe("busy");
    expect((await tasks.show.query(name)).drafts).toMatchObject([{ id: draft_id, text }]);
    const teammate = await server.addMember("default", "member");
    expect((await teammate.api.tasks.show.query(name)).drafts).toEqual([]);

    const run = await claimByHand(server);
    expect((await run.next()).prompt).not.toContain(text);
    await run.save();
    await run.next();
    const sent = await tasks.unblock.mutate({ ...name, feedback: `${text}, please`, draft_id });
    expect(sent.drafts).toEqual([]);
    expect(sent.turns.at(-1).feedback).toBe(`${text}, please`);
    await tasks.stop.mutate(name);
  });

  test("keeps a chosen model for later turns, until another agent brings its own", async () => {
    const own = await createProject(server, {
      "lazy.toml": `${commandAgent("true")}\n[agents.other]\nharness = "command"\ncommand = ["false"]\n`,
    });
    const name = await finishedTask(server, own.project, {});
    const agentAfter = async (change) => {
      const { agent, model } = await tasks.unblock.mutate({ ...name, feedback: "Again", ...change });
      await tasks.stop.mutate(name);
      return { agent, model };
    };
    expect(await agentAfter({ model: "small" })).toEqual({ agent: "script", model: "small" });
    expect(await agentAfter({})).toEqual({ agent: "script", model: "small" });
    expect(await agentAfter({ agent: "other" })).toEqual({ agent: "other", model: null });
  });
});

describe("stopping and closing", () => {
  test("a stop reaches the runner's waiting heartbeat, keeps the work and outranks a crash", async () => {
    const { name, run } = await startByHand(server, project);
    const heartbeat = run.runner.heartbeat.mutate({
      lease: run.lease,
      usage: [],
      refused_hosts: [],
      wait_ms: 20_000,
    });
    const stopping = tasks.stop.mutate(name);
    expect(await heartbeat).toEqual({ stop: true });
    await run.commit({ "kept.txt": "kept\n" }, "Keep this");
    await run.write({ "loose.txt": "loose\n" });
    await run.save();
    await run.next({ kind: "crashed", detail: "killed" });

    expect(await stopping).toMatchObject({
      status: "blocked",
      stopped: true,
      commits: [{ message: "Keep this" }],
      turns: [{ ending: "stopped", problem: null, uncommitted: ["loose.txt"] }],
    });
  });

  test("a later turn that completes ends the stop", async () => {
    const name = await create();
    await tasks.start.mutate(name);
    expect(await tasks.stop.mutate(name)).toMatchObject({ status: "blocked", stopped: true });
    await tasks.unblock.mutate({ ...name, feedback: "Go on." });
    const run = await claimByHand(server);
    expect((await run.next()).prompt).toContain("# Goal: Do the work");
    await run.next();
    expect(await tasks.show.query(name)).toMatchObject({ stopped: false, ending: "undeclared" });
  });

  test("closing stops a running turn first, and keeps the branch", async () => {
    const { name, run } = await startByHand(server, project);
    const head = await run.commit({ "kept.txt": "kept\n" });
    const closing = tasks.close.mutate({ ...name, reason: "Wrong idea" });
    await run.runner.heartbeat.mutate({ lease: run.lease, usage: [], refused_hosts: [], wait_ms: 20_000 });
    await run.save();
    await run.next({ kind: "stopped" });
    expect(await closing).toMatchObject({ status: "abandoned", close_reason: "Wrong idea", head });
    expect(await refusalOf(tasks.unblock.mutate({ ...name, feedback: "Too late" }))).toMatchObject({
      code: "wrong_status",
    });
  });

  test("a wait says what is pending when its time is up, and returns once that has settled", async () => {
    const { name, run } = await startByHand(server, project);
    const wait = (timeout_ms) => tasks.wait.query({ project, tasks: [name.task], timeout_ms });
    expect(await wait(0)).toEqual({ settled: [], pending: [name.task], timed_out: true });
    const waiting = wait(20_000);
    await run.next();
    expect(await waiting).toMatchObject({ settled: [{ status: "blocked" }], timed_out: false });
  });
});
