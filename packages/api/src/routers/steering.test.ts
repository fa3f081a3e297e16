import { refusalOf } from "@lazy/testkit/api-client";
import { claimByHand, finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commandAgent, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { tasks, raised } = server.api;
const OTHERS =
  '[agents.twin]\nharness = "command"\ncommand = ["true"]\n[agents.other]\nharness = "acp"\ncommand = ["x"]\n';
const { project, origin } = await createProject(server, { "lazy.toml": commandAgent("true") + OTHERS });
await server.api.settings.save.mutate({ project, toml: 'agents.other.credential = "none"' });
const teammate = await server.addMember("default", "member");

const HEADING = "NOTES ADDED SINCE YOUR LAST TURN";
const show = (name) => tasks.show.query(name);
const parked = (fields = {}) => finishedTask(server, project, {}, fields);
const note = async (name, message) => (await tasks.comment.mutate({ ...name, message })).id;
const accept = (name) => acceptTask(server, name);

/** Runs the queued turn to its end, and gives its first step. */
async function runTurn() {
  const { run, step } = await takeTurn(server);
  await run.finish();
  return step;
}

describe("a note", () => {
  test("starts nothing, waits through a resume and an ask, and is read with the next unblock", async () => {
    const name = await parked();
    await note(name, "Mind the cache.");
    expect(await show(name)).toMatchObject({ status: "blocked", turns: { length: 1 } });

    await tasks.resume.mutate(name);
    expect((await runTurn()).prompt).not.toContain("Mind the cache.");
    await tasks.ask.mutate({ ...name, question: "Why?" });
    expect((await runTurn()).prompt).not.toContain("Mind the cache.");
    await tasks.unblock.mutate({ ...name, feedback: "Go on." });
    expect((await runTurn()).prompt).toMatch(new RegExp(`${HEADING}.*Mind the cache..*Go on.`, "s"));
    expect((await show(name)).comments).toMatchObject([{ delivered_in_turn: 4 }]);

    await tasks.unblock.mutate({ ...name, feedback: "More." });
    expect((await runTurn()).prompt).not.toContain(HEADING);
  });

  test("can be edited by its author until the agent is shown it, which the first start does", async () => {
    const name = { project, task: (await tasks.create.mutate({ project, goal: "Later" })).code };
    const edit = await note(name, "Frist");
    await tasks.comment.mutate({ ...name, edit, message: "First" });
    expect(
      await refusalOf(teammate.api.tasks.comment.mutate({ ...name, edit, message: "Mine" })),
    ).toMatchObject({ code: "forbidden" });
    await tasks.start.mutate(name);
    const { run, step } = await takeTurn(server);
    expect(step.prompt).toMatch(new RegExp(`${HEADING}.*First`, "s"));
    expect((await refusalOf(tasks.comment.mutate({ ...name, edit, message: "Late" }))).message).toContain(
      "has been shown",
    );
    await run.finish();
    expect((await show(name)).comments).toMatchObject([{ id: edit, content: "First", editable: false }]);
  });

  test("written during a turn is handed to that turn, before its loose files", async () => {
    const { name, run } = await startByHand(server, project);
    await note(name, "One more thing.");
    await run.write({ "loose.txt": "x" });
    expect(await run.finish("The report")).toMatchObject({
      name: "notes",
      prompt: expect.stringContaining("One more thing."),
    });
    expect((await show(name)).comments).toMatchObject([{ delivered_in_turn: null }]);
    expect(await run.finish("The report again")).toMatchObject({ name: "loose_files" });
    expect(await run.finish()).toBeNull();
    expect(await show(name)).toMatchObject({
      comments: [{ delivered_in_turn: 1 }],
      turns: [{ report: "The report again", uncommitted: ["loose.txt"] }],
      commits: [],
    });
    expect((await tasks.transcript.query(name)).at(-1).event.text).toMatch(/uncommitted.*loose\.txt/);
  });

  test("written during an ask waits for the next unblock", async () => {
    const name = await parked();
    await tasks.ask.mutate({ ...name, question: "Why?" });
    const { run } = await takeTurn(server);
    await note(name, "Meanwhile.");
    expect(await run.finish()).toBeNull();
    await tasks.unblock.mutate({ ...name, feedback: "" });
    expect((await runTurn()).prompt).toContain("Meanwhile.");
  });

  test("that races the turn's end is handed over or stays pending, and is never marked unread", async () => {
    for (let round = 0; round < 4; round++) {
      const { name, run } = await startByHand(server, project);
      await run.save();
      const [, step] = await Promise.all([note(name, "Just in time"), run.next()]);
      if (step) await run.finish();
      expect((await show(name)).comments).toMatchObject([{ delivered_in_turn: step ? 1 : null }]);
    }
  });
});

test("an ask is read-only, is refused all but the reading tools, and leaves the task as it was", async () => {
  const { name, run: first } = await startByHand(server, project);
  await first.tools.call("lazy_final");
  const inWork = await first.tools.names();
  await first.finish();
  const { turn } = await tasks.ask.mutate({ ...name, question: "Why so?" });
  const { run, step } = await takeTurn(server);
  expect([run.turn.read_only, step.name]).toEqual([true, "ask"]);
  expect(await run.tools.names()).toEqual(inWork);
  expect(await run.tools.call("lazy_raise", { title: "T", blocking: true })).toMatchObject({
    error: { code: "forbidden" },
  });
  await run.commit({ "a.txt": "a" });
  await run.finish("Because.");
  expect(await tasks.awaitTurn.query({ ...name, turn })).toMatchObject({ kind: "ask", report: "Because." });
  expect(await show(name)).toMatchObject({ status: "blocked", ending: "final", final: true, commits: [] });
});

test("a turn is dispatched only from a parked task, and a refused question is kept", async () => {
  const name = { project, task: (await tasks.create.mutate({ project, goal: "Not yet" })).code };
  const codes = async () => [
    (await refusalOf(tasks.resume.mutate(name))).code,
    (await refusalOf(tasks.ask.mutate({ ...name, question: "Well?" }))).code,
  ];
  expect(await codes()).toEqual(["wrong_status", "wrong_status"]);
  await tasks.start.mutate(name);
  expect(await codes()).toEqual(["busy", "busy"]);
  expect(await tasks.reject.mutate({ ...name, reason: "No" })).toMatchObject({
    status: "abandoned",
    rejected: true,
    ending: "stopped",
  });
  expect(await codes()).toEqual(["wrong_status", "wrong_status"]);
  expect((await show(name)).drafts).toMatchObject([{ kind: "ask", text: "Well?" }]);
});

describe("a raised item", () => {
  test("that blocks ends the turn as needs_input, and holds final and accept until it is answered", async () => {
    const { name, run } = await startByHand(server, project);
    await run.commit({ "question.txt": "?" });
    const { id } = await run.tools.call("lazy_raise", {
      title: "Cookie or header?",
      blocking: true,
      options: ["Cookie"],
    });
    expect((await run.tools.call("lazy_final")).error.message).toContain("Cookie or header?");
    await run.finish();
    expect(await show(name)).toMatchObject({ status: "blocked", ending: "needs_input", open_questions: 1 });
    expect((await refusalOf(accept(name))).reasons).toMatchObject([{ code: "open_blocking_items" }]);

    const answer = { project, item_id: id, resolution: "respond", message: "A cookie." };
    expect(await raised.resolve.mutate(answer)).toMatchObject({ status: "blocked", accept_blockers: [] });
    expect(await refusalOf(raised.resolve.mutate(answer))).toMatchObject({ code: "wrong_status" });
    await tasks.unblock.mutate({ ...name, feedback: "" });
    expect((await runTurn()).prompt).toMatch(/Cookie or header\?.*A cookie\./s);
    expect(await refusalOf(tasks.unblock.mutate({ ...name, feedback: "" }))).toMatchObject({
      code: "invalid",
    });
  });

  test("that does not block holds nothing, and can become a task after the accept", async () => {
    const { name, run } = await startByHand(server, project);
    await run.commit({ "finding.txt": "!" });
    const { id } = await run.tools.call("lazy_raise", {
      title: "Dead code",
      blocking: false,
      explanation: "In old.js.",
    });
    await run.finish();
    await accept(name);
    expect(await raised.list.query({ project })).toMatchObject([{ id, task: name.task }]);
    await raised.resolve.mutate({ project, item_id: id, resolution: "promote" });
    expect(await show({ project, task: "dead-code" })).toMatchObject({
      status: "backlog",
      prompt: expect.stringContaining("In old.js."),
    });
    expect(await raised.list.query({ project })).toEqual([]);
  });
});

test("a final does not end the turn, and a later turn that commits cancels it", async () => {
  const { name, run } = await startByHand(server, project);
  await run.tools.call("lazy_final");
  await run.tools.call("lazy_progress", { message: "Writing\nthe report" });
  expect(await show(name)).toMatchObject({ status: "working", progress: "Writing the report" });
  await run.finish();
  await tasks.resume.mutate(name);
  await runTurn();
  expect(await show(name)).toMatchObject({ final: true, progress: null });
  await tasks.resume.mutate(name);
  const { run: third } = await takeTurn(server);
  await third.commit({ "more.txt": "more" });
  await third.finish();
  expect(await show(name)).toMatchObject({ final: false });
});

test("two agents on one harness share a conversation, and another harness begins a new one with a summary", async () => {
  const { name, run } = await startByHand(server, project, { prompt: "The whole prompt" });
  await run.commit({ "a.txt": "a" }, "Add a");
  expect(await refusalOf(tasks.edit.mutate({ ...name, agent: "other" }))).toMatchObject({ code: "busy" });
  await run.finish("I added a.");
  await tasks.unblock.mutate({ ...name, feedback: "Next", agent: "twin" });
  expect(await runTurn()).toMatchObject({ fresh_conversation: false });
  await tasks.edit.mutate({ ...name, agent: "other" });
  await tasks.resume.mutate(name);
  const step = await runTurn();
  expect(step.fresh_conversation).toBe(true);
  for (const words of ["The whole prompt", "I added a.", "Add a", "Next"])
    expect(step.prompt).toContain(words);
});

test("a program is given the goal and prompt in every turn, and naming the usual agent keeps a chosen model", async () => {
  const { code } = await tasks.create.mutate({
    project,
    goal: "Forgetful",
    prompt: "The prompt",
    model: "m1",
  });
  const name = { project, task: code };
  expect(await tasks.start.mutate({ ...name, agent: "script" })).toMatchObject({ model: "m1" });
  await runTurn();
  await tasks.resume.mutate(name);
  expect((await runTurn()).prompt).toContain("The prompt");
});

test("an edited prompt reaches the agent once, and the journal never", async () => {
  const name = await parked({ agent: "other", prompt: "Old words", tags: ["Needs  Design!"] });
  await tasks.journal.mutate({ ...name, message: "For people only" });
  await tasks.edit.mutate({ ...name, prompt: "New words" });
  expect(await refusalOf(tasks.edit.mutate({ ...name, code: "renamed" }))).toMatchObject({
    code: "wrong_status",
  });
  await tasks.resume.mutate(name);
  const step = await runTurn();
  expect(step.prompt).toContain("New words");
  expect(JSON.stringify(step)).not.toContain("For people only");
  await tasks.resume.mutate(name);
  expect((await runTurn()).prompt).not.toContain("New words");
  await tasks.tag.mutate({ ...name, tag: "Später" });
  expect((await show(name)).tags).toEqual(["needs-design", "später"]);
  expect(await tasks.untag.mutate({ ...name, tag: "needs design" })).toMatchObject({
    tags: ["später"],
    journal: [{ content: "For people only", actor: "human" }],
  });
});

test("a reopened task stays open, and its second accept lands only what is new", async () => {
  const name = await finishedTask(server, project, { "kept.txt": "kept", "gone.txt": "gone" });
  await accept(name);
  expect(await tasks.reopen.mutate(name)).toMatchObject({
    status: "blocked",
    commits: [],
    last_accept: null,
  });
  await teammate.api.tasks.unblock.mutate({ ...name, feedback: "Delete it" });
  const { run } = await takeTurn(server);
  expect(run.turn.author.email).toBe(teammate.email);
  await run.commit({ "gone.txt": null });
  await run.git("merge", "--no-edit", "--strategy=ours", "origin/main");
  await run.finish("Deleted.");
  expect((await tasks.changes.query(name)).files).toContainEqual(
    expect.objectContaining({ path: "gone.txt", change: "deleted" }),
  );
  await accept(name);
  expect(await git(origin, "show", "--name-status", "--format=%b")).toMatch(
    /^Deleted\.\n\nLazy-Task: .*\s+D\tgone.txt$/,
  );
  const history = await tasks.history.query(name);
  expect(history.filter(({ kind }) => kind === "turn_queued").map(({ author }) => author)).toEqual([
    expect.any(String),
    "member 1",
  ]);
});

test("LAZY.md is in the system prompt of every step of work and ask turns, which is the same in all", async () => {
  const instructions = {
    files: [{ path: "LAZY.md", text: "Use make." }],
    left_out: ["big/LAZY.md"],
    left_out_count: 1,
  };
  const name = { project, task: (await tasks.create.mutate({ project, goal: "Instructed" })).code };
  const prompts = [];
  for (const begin of ["start", "unblock", "ask", "resume"]) {
    await tasks[begin].mutate({ ...name, feedback: "Words", question: "Words" });
    const run = await claimByHand(server);
    await run.write({ "loose.txt": begin });
    for (let step = await run.next(undefined, { instructions }); step; step = await run.finish())
      prompts.push(step.system_prompt);
  }
  expect(prompts).toEqual(Array(7).fill(prompts[0]));
  expect(prompts[0]).toMatch(/no authority.*point it out.*Use make\..*big\/LAZY\.md/s);
  expect((await show(name)).turns[0].instruction_files).toEqual(["LAZY.md"]);

  await tasks.resume.mutate(name);
  const { run, step } = await takeTurn(server);
  expect(step.system_prompt).not.toContain("LAZY.md");
  await run.finish();
});

test("a conversation keeps its system prompt when the check changes, and each later turn is told the current one", async () => {
  const { project } = await createProject(server, { "lazy.toml": commandAgent("true") + OTHERS });
  const name = {
    project,
    task: (await tasks.create.mutate({ project, goal: "Cached", agent: "other" })).code,
  };
  const steps = [];
  for (const check of ["make one", "make one", "make two", "make one"]) {
    const toml = `agents.other.credential = "none"\nautomation.accept_check = "${check}"`;
    await server.api.settings.save.mutate({ project, toml });
    await tasks[steps.length ? "resume" : "start"].mutate(name);
    const { run, step } = await takeTurn(server);
    await run.save({ conversation: { id: "kept", archive: "AAAA" } });
    await run.next();
    steps.push(step);
  }
  expect(new Set(steps.map((step) => step.system_prompt)).size).toBe(1);
  expect(steps[0].system_prompt).toContain("make one");
  expect(steps.map(({ prompt }) => /make \w+/.exec(prompt)?.[0])).toEqual([
    undefined,
    undefined,
    "make two",
    "make one",
  ]);
});

test("a prompt and feedback of a full megabyte arrive whole", async () => {
  const words = "é".repeat(512 * 1024);
  const name = await parked({ prompt: words });
  await tasks.unblock.mutate({ ...name, feedback: words });
  expect((await runTurn()).prompt.includes(words)).toBe(true);
  expect((await refusalOf(tasks.unblock.mutate({ ...name, feedback: `${words}!` }))).message).toMatch(
    /^feedback: the limit is 1 MB/,
  );
});
