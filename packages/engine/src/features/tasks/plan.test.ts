// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { treeOf } from "../../lifecycle/allowance";
import { readSpend } from "../../runs/check-spend";

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { tasks, everywhere } = server.api;
const clock = takeClock(server);
const { project } = await createProject(server, { "lazy.toml": commandAgent("true") });
await server.api.settings.save.mutate({
  project,
  toml: '[daemon]\nauto_resume = true\nauto_react_backoff = "none"',
});

const named = (task) => ({ project, task });
const needOf = async ({ task }) => (await everywhere.inbox.query()).find(({ code }) => code === task);
const kinds = async (name) => (await tasks.show.query(name)).turns.map(({ kind }) => kind);

async function planned(plan = "First the parser, then the page.", fields = {}) {
  const { name, run } = await startByHand(server, project, { plan: true, ...fields });
  expect(await run.finish(plan)).toBeNull();
  return name;
}

async function endTurn(report = "Done.") {
  const { run, step } = await takeTurn(server);
  while (await run.finish(report));
  return step;
}

test("a plan turn keeps no change, its report is the plan, and the inbox says that it is ready", async () => {
  const { name, run, step } = await startByHand(server, project, { plan: true });
  expect([step.name, run.turn.read_only]).toEqual(["plan", true]);
  expect(step.prompt).toContain("Your closing message is the plan");
  expect(await run.tools.call("lazy_final")).toMatchObject({
    error: { code: "forbidden", message: expect.stringContaining("This is a plan turn") },
  });
  await run.commit({ "early.txt": "too soon\n" });
  expect(await run.finish("## Plan\nFirst the parser.\n\nThen the page.")).toBeNull();

  expect(await tasks.show.query(name)).toMatchObject({
    status: "blocked",
    planning: true,
    plan_ready: true,
    plan: { turn: 1, text: "## Plan\nFirst the parser.\n\nThen the page." },
    commits: [],
  });
  expect(await needOf(name)).toMatchObject({ need: "plan", detail: "First the parser." });
});

test("a correction, a resume and a question approve nothing, and an empty unblock then begins the work", async () => {
  const name = await planned();
  await tasks.unblock.mutate({ ...name, feedback: "Leave the schema alone.", plan: true });
  expect((await endTurn("Second plan.")).prompt).toMatch(/First the parser.*Leave the schema alone/s);
  await tasks.resume.mutate(name);
  await endTurn("Third plan.");
  await tasks.ask.mutate({ ...name, question: "Why?" });
  await endTurn("Because.");
  expect(await needOf(name)).toMatchObject({ need: "plan", detail: "Third plan." });

  const stale = await refusalOf(tasks.unblock.mutate({ ...name, feedback: "", plan_turn: 1 }));
  expect(stale.message).toContain("has changed since turn 1");
  await tasks.unblock.mutate({ ...name, feedback: "", plan_turn: 3 });
  const { run, step } = await takeTurn(server);
  expect([step.name, run.turn.read_only]).toEqual(["work", false]);
  expect(step.prompt).toMatch(/Third plan\..*has approved the plan/s);
  while (await run.finish());

  await tasks.unblock.mutate({ ...name, feedback: "One more thing." });
  expect((await endTurn()).prompt).not.toContain("has approved the plan");
  expect(await kinds(name)).toEqual(["plan", "plan", "plan", "ask", "work", "work"]);
});

test("a crashed plan turn is resumed as one, and an approval is heard although its turn crashes", async () => {
  const crash = { kind: "crashed", detail: "Killed." };
  const { name, run } = await startByHand(server, project, { plan: true });
  await run.next(crash);
  await clock.pass(1);
  expect((await endTurn("The plan.")).prompt).toContain("cut off before the plan was finished");
  await tasks.unblock.mutate({ ...name, feedback: "" });
  await (await takeTurn(server)).run.next(crash);
  await clock.pass(1);
  expect((await endTurn()).prompt).toContain("has approved the plan");
  expect(await kinds(name)).toEqual(["plan", "plan", "work", "work"]);
});

test("feedback after a plan turn that failed is not an approval", async () => {
  const { name, run } = await startByHand(server, project, { plan: true });
  await run.next({ kind: "failed", cause: "bad_key", detail: "" });
  expect(await needOf(name)).toMatchObject({ need: "failure" });
  await tasks.unblock.mutate({ ...name, feedback: "The key is fixed." });
  expect((await endTurn()).name).toBe("plan");
});

test("the answer to a plan turn's question is not an approval, and work can begin without one", async () => {
  const { name, run } = await startByHand(server, project, { plan: true });
  await run.tools.call("lazy_raise", { title: "Which store?", blocking: true });
  await run.finish("I cannot plan until I know.");
  await tasks.unblock.mutate({ ...name, feedback: "Redis." });
  const second = await takeTurn(server);
  expect(second.step.name).toBe("plan");
  await second.run.next({ kind: "failed", cause: "bad_key", detail: "" });

  await tasks.unblock.mutate({ ...name, feedback: "", plan: false });
  const { name: step, prompt } = await endTurn();
  expect([step, prompt]).toEqual(["work", expect.stringContaining("without an approved plan")]);
  expect(prompt).not.toContain("The plan that was approved");
});

test("a note during a plan turn reaches it, and a refused correction is kept as a correction", async () => {
  const { name, run } = await startByHand(server, project, { plan: true });
  await tasks.comment.mutate({ ...name, message: "Mind the cache." });
  await refusalOf(tasks.unblock.mutate({ ...name, feedback: "No schema.", plan: true }));
  expect((await run.finish("A plan.")).prompt).toMatch(/Change your plan.*Mind the cache/s);
  await run.finish("A plan, with the cache.");
  expect(await tasks.show.query(name)).toMatchObject({
    plan: { text: "A plan, with the cache." },
    drafts: [{ kind: "plan", text: "No schema." }],
  });
});

test("a driver's plan is its children, which it cannot start until a person has approved them", async () => {
  const { name, run: driver } = await startByHand(server, project, { type: "cluster", plan: true });
  const tools = await driver.tools.names();
  for (const code of ["keep", "reword", "remove", "mistake"])
    await driver.tools.call("lazy_create", { goal: code, code });
  expect(await driver.tools.call("lazy_edit", { task_id: "keep", prompt: "More." })).toEqual({
    code: "keep",
    status: "backlog",
  });
  await driver.tools.call("lazy_close", { task_id: "mistake" });
  for (const [tool, input] of [
    ["lazy_start", { task_id: "keep" }],
    ["lazy_create", { goal: "eager", code: "eager", start: true }],
    ["lazy_sync", { task_id: name.task }],
  ])
    expect((await driver.tools.call(tool, input)).error.message).toContain("This is a plan turn");
  expect(await driver.finish("All at once.")).toBeNull();

  await clock.pass(1);
  await tasks.edit.mutate({ ...named("reword"), goal: "Reworded" });
  await tasks.close.mutate(named("remove"));
  await tasks.create.mutate({ project, goal: "added", code: "added", parent: name.task });
  await clock.pass(2);
  const woken = await takeTurn(server);
  expect(woken.step.name).toBe("plan");
  expect(woken.step.prompt).toMatch(/The child added.*stands: reword, added\..*says: remove\./s);
  for (const [tool, input] of [
    ["lazy_edit", { task_id: "reword", goal: "As it was" }],
    ["lazy_close", { task_id: "added" }],
  ])
    expect((await woken.run.tools.call(tool, input)).error.message).toContain("A person has added or edited");
  expect(
    await woken.run.tools.call("lazy_comment", { task_id: "added", message: "Context." }),
  ).toHaveProperty("entry_id");
  await woken.run.finish("With the new one.");
  const { children } = await tasks.show.query(name);
  expect(children.filter(({ status }) => status !== "backlog").map(({ code }) => code)).toEqual([
    "remove",
    "mistake",
  ]);

  await tasks.unblock.mutate({ ...name, feedback: "" });
  const { run, step } = await takeTurn(server);
  expect(step.prompt).toMatch(/their text now stands: reword, added\..*whatever your prompt says: remove\./s);
  expect(await run.tools.names()).toEqual(tools);
  expect(await run.tools.call("lazy_start", { task_id: "keep" })).toMatchObject({ status: "working" });
  expect((await endTurn()).name).toBe("work");
  while (await run.finish());

  // Each approved child adds a tenth to what the tree may spend unattended.
  const { db } = server.engine;
  const row = await db.task.findFirstOrThrow({ where: { code: name.task } });
  const tree = await treeOf(db, row);
  await db.allowanceUse.create({ data: { allowanceId: tree.allowanceId, taskId: row.id, usd: 1 } });
  const limits = { max_usd_without_human: 1 };
  expect((await readSpend({ tx: db, now: new Date() }, row, tree, { limits })).approved).toBe(4);
});

test("a driver can neither approve nor skip the plan that a person asked of its child", async () => {
  const { name, run: driver } = await startByHand(server, project, { type: "cluster" });
  const { code } = await tasks.create.mutate({ project, goal: "Risky", parent: name.task, plan: true });
  await driver.tools.call("lazy_start", { task_id: code, plan: false });
  expect((await endTurn("My plan.")).name).toBe("plan");
  const { settled } = await driver.tools.call("lazy_wait", { task_ids: [code] });
  expect(settled[0].held_by[0]).toContain("until a person has approved");
  const { error } = await driver.tools.call("lazy_unblock", { task_id: code, feedback: "Go." });
  expect(error.message).toContain("waits for a person to approve its plan");
  expect(await needOf({ task: code })).toMatchObject({ need: "plan" });
  while (await driver.finish());
});

test("a builder asks for a plan, corrects it and approves it", async () => {
  const builder = mcpClient(server.url, server.token);
  const { code: task_id } = await builder.call("lazy_create", { goal: "Ask", plan: true, start: true });
  await endTurn();
  await builder.call("lazy_unblock", { task_id, feedback: "Smaller.", plan: true });
  await endTurn();
  await builder.call("lazy_unblock", { task_id, feedback: "" });
  await endTurn();
  expect(await kinds(named(task_id))).toEqual(["plan", "plan", "work"]);
});
