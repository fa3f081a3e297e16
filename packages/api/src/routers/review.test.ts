import { refusalOf } from "@lazy/testkit/api-client";
import { claimByHand, finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { tasks, settings } = server.api;
const { project } = await createProject(server, { "locked/a.txt": "a\n", "locked/b.txt": "b\n" });
await settings.save.mutate({ project, toml: 'permissions.protected = ["locked/"]' });
const builder = mcpClient(server.url, server.token, { "lazy-project": project });

const show = (name) => tasks.show.query(name);
const accept = (name, more = {}) => acceptTask(server, { ...name, ...more });
const heldBy = async (name, more = {}) =>
  (await refusalOf(accept(name, more))).reasons.map(({ code }) => code);
const HIGH = {
  severity: "high",
  category: "security",
  file: "work.txt",
  line: 1,
  title: "The token is logged",
};
const say = (run, verdict, findings = []) =>
  run.tools.call("lazy_review_verdict", { verdict, findings, security: "Read.", data_integrity: "Read." });

let count = 0;
/** A task whose agent has committed and declared a final, and the step that follows. */
async function declared(fields) {
  const { name, run } = await startByHand(server, project, fields);
  await run.commit({ [`work-${++count}.txt`]: "work" });
  await run.tools.call("lazy_final");
  await run.save({ conversation: { id: "author", archive: "" } });
  return { name, run, step: await run.next() };
}

async function reviewed(verdict, findings = []) {
  const { run, step } = await takeTurn(server);
  await say(run, verdict, findings);
  await run.finish();
  return step;
}

describe("a self-review", () => {
  test("follows a final in the same conversation at the review's effort, and a clean one ends the turn", async () => {
    const { name, run, step } = await declared({ review: "self" });
    expect(step).toMatchObject({ name: "self_review", effort: "high", fresh_conversation: false });
    expect((await show(name)).activity).toBe("reviewing");
    await say(run, "clean");
    expect(await run.finish()).toBeNull();
    expect(await show(name)).toMatchObject({
      ending: "final",
      reviews: [{ kind: "self", verdict: "clean" }],
    });
  });

  test("is revised once, and under the gate always holds with what the revision left", async () => {
    const { name, run } = await declared({ review: "self", review_gate: "always" });
    await say(run, "needs_work", [HIGH, { ...HIGH, file: "other.txt", title: "Left alone" }]);
    expect(await run.finish()).toMatchObject({
      name: "revise",
      prompt: expect.stringContaining("The token is logged"),
    });
    await run.commit({ "work.txt": "mended" });
    expect(await run.finish()).toBeNull();
    const [{ message }] = (await show(name)).accept_blockers;
    expect([message.includes("Left alone"), message.includes("token")]).toEqual([true, false]);
  });

  test("and its revision both have LAZY.md", async () => {
    const { code } = await tasks.create.mutate({ project, goal: "Instructed", review: "self" });
    await tasks.start.mutate({ project, task: code });
    const run = await claimByHand(server);
    const instructions = { files: [{ path: "LAZY.md", text: "Use make." }], left_out: [], left_out_count: 0 };
    await run.next(undefined, { instructions });
    await run.commit({ "instructed.txt": "work" });
    await run.tools.call("lazy_final");
    const review = await run.finish();
    await say(run, "needs_work", [HIGH]);
    const system_prompt = expect.stringContaining("Use make.");
    expect([review, await run.finish()]).toMatchObject([
      { name: "self_review", system_prompt },
      { name: "revise", system_prompt },
    ]);
    await run.finish();
  });

  test("does not run without a final or without changes, and its tool is not offered outside it", async () => {
    const { run } = await startByHand(server, project, { review: "self" });
    expect(await say(run, "clean")).toMatchObject({ error: { code: "forbidden" } });
    await run.tools.call("lazy_final");
    expect(await run.finish()).toBeNull();
  });
});

describe("a separate review", () => {
  test("is a read-only turn with a fresh conversation and no LAZY.md, and its finding holds the accept", async () => {
    const { name } = await declared({ review: "separate", prompt: "What was wanted" });
    expect(await tasks.wait.query({ project, tasks: [name.task], timeout_ms: 0 })).toMatchObject({
      timed_out: true,
    });
    const run = await claimByHand(server);
    const instructions = { files: [{ path: "LAZY.md", text: "Use make." }], left_out: [], left_out_count: 0 };
    const step = await run.next(undefined, { instructions });
    expect(run).toMatchObject({ turn: { read_only: true }, agent: { effort: "high" }, conversation: null });
    expect(step).toMatchObject({
      name: "review",
      fresh_conversation: true,
      prompt: expect.stringContaining("What was wanted"),
    });
    expect(step.system_prompt).not.toContain("Use make.");
    expect(
      (await run.tools.names()).filter((tool) => !/list|show|diff|search|agents|check_log/.test(tool)),
    ).toEqual(["lazy_raise", "lazy_attach", "lazy_review_verdict"]);
    await say(run, "needs_work", [HIGH]);
    await run.save({ conversation: { id: "reviewer", archive: "" } });
    await run.next();

    expect(await show(name)).toMatchObject({
      status: "blocked",
      final: true,
      verdict: "needs_work",
      effort: "medium",
    });
    expect((await refusalOf(accept(name))).message).toContain("The token is logged (high, work.txt:1)");
    expect(
      await builder.call("lazy_accept", { task_id: name.task, reason: "Trust me", override: ["review"] }),
    ).toMatchObject({ error: { code: "not_acceptable" } });

    await tasks.unblock.mutate({ ...name, feedback: "" });
    const fix = await takeTurn(server);
    expect([fix.run.conversation.id, fix.step.prompt.includes("The token is logged")]).toEqual([
      "author",
      true,
    ]);
    await fix.run.finish();
    expect(await accept(name, { override: ["review"], reason: "It is a test token." })).toMatchObject({
      overrode: ["review"],
    });
    expect((await show(name)).journal).toMatchObject([
      { actor: "human", content: expect.stringContaining("test token") },
    ]);
  });

  test.each([
    ["says nothing", (run) => run.finish()],
    ["sends a malformed verdict", (run) => say(run, "fine").then(() => run.finish())],
    [
      "crashes after a clean verdict",
      (run) => say(run, "clean").then(() => run.next({ kind: "crashed", detail: "" })),
    ],
  ])("that %s holds the accept until one that is asked for passes", async (_name, act) => {
    const { name } = await declared({ review: "separate" });
    await act((await takeTurn(server)).run);
    expect(await show(name)).toMatchObject({ status: "blocked", verdict: "failed" });
    expect(await heldBy(name)).toEqual(["review"]);
    await tasks.review.mutate(name);
    await reviewed("clean");
    expect((await show(name)).accept_blockers).toEqual([]);
  });

  test("with auto_fix sends its findings to the author, for two rounds at most", async () => {
    const { name } = await declared({ review: "separate", review_auto_fix: true });
    for (const round of [1, 2]) {
      await reviewed("needs_work", [HIGH]);
      const { run, step } = await takeTurn(server);
      expect(step.prompt).toContain("The token is logged");
      await run.commit({ "work.txt": `round ${round}` });
      await run.finish();
    }
    expect((await reviewed("needs_work", [HIGH])).prompt).toContain("The last review found");
    const { status, turns } = await show(name);
    expect([status, ...turns.map(({ cause }) => cause)].join(" ")).toBe(
      "blocked start auto_review auto_fix auto_review auto_fix auto_review",
    );
  });

  test("that has not run holds the builder, only warns a person, and cannot be switched off by the builder", async () => {
    const name = await finishedTask(server, project, { "unseen.txt": "x" }, { review: "separate" });
    const task_id = name.task;
    expect((await builder.call("lazy_accept", { task_id })).error.reasons).toMatchObject([
      { code: "unreviewed" },
    ]);
    expect((await builder.call("lazy_edit", { task_id, review: "off" })).error.message).toContain(
      "no agent may loosen",
    );
    await tasks.comment.mutate({ ...name, message: "Unread" });
    expect((await show(name)).accept_warnings).toMatchObject([
      { code: "unreviewed" },
      { code: "unread_notes" },
      expect.objectContaining({ code: "no_check" }),
    ]);
    await accept(name);
  });
});

describe("a protected file", () => {
  async function changing(files, fields = {}) {
    const { name, run } = await startByHand(server, project, fields);
    await run.commit(files);
    const step = await run.finish();
    if (step) await run.finish("It was needed.");
    return { name, step };
  }

  test("is asked about once, parks the task as conflict through an ask, and needs approval of that very content", async () => {
    const { name, step } = await changing({ "locked/a.txt": "changed\n", "locked/new.txt": "new\n" });
    expect(step).toMatchObject({
      name: "protected",
      prompt: expect.stringContaining("- locked/a.txt (modified)\n\n"),
    });
    await tasks.ask.mutate({ ...name, question: "Why?" });
    await (await takeTurn(server)).run.finish();
    const task = await show(name);
    expect(task).toMatchObject({ status: "conflict", protected_justification: "It was needed." });
    expect(await heldBy(name)).toEqual(["protected_files"]);
    expect(await tasks.approve.mutate({ ...name, files: task.protected_files })).toMatchObject({
      status: "blocked",
    });

    await tasks.resume.mutate(name);
    const { run } = await takeTurn(server);
    await run.commit({ "locked/a.txt": "changed again\n" });
    await run.finish();
    await run.finish();
    expect(
      (await refusalOf(tasks.approve.mutate({ ...name, files: task.protected_files }))).message,
    ).toContain("changed again");
    const approve_files = [{ path: "locked/a.txt" }];
    expect(await builder.call("lazy_accept", { task_id: name.task, approve_files })).toMatchObject({
      error: { code: "not_acceptable" },
    });
    await accept(name, { approve_files });
  });

  test("counts when it is moved away, and lazy.toml always does", async () => {
    const { name } = await changing({ "locked/b.txt": null, "free.txt": "b\n", "lazy.toml": "" });
    expect((await show(name)).protected_files).toMatchObject([
      { path: "locked/b.txt", change: "deleted" },
      { path: "lazy.toml" },
    ]);
  });

  test("that the agent puts back leaves nothing to decide, and a new pattern counts at once", async () => {
    const { name, run } = await startByHand(server, project);
    await run.commit({ "locked/b.txt": "changed\n", "README.md": "changed\n" });
    await run.finish();
    await run.commit({ "locked/b.txt": "b\n" });
    await run.finish();
    expect((await show(name)).status).toBe("blocked");
    await settings.save.mutate({ project, toml: 'permissions.protected = ["locked/", "*.md"]' });
    expect(await heldBy(name)).toEqual(["protected_files"]);
    expect((await show(name)).status).toBe("conflict");
  });
});
