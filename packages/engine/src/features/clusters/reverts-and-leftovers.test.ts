// @module-tag long
import { describeProgress } from "@lazy/core/clusters/children";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test, vi } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { api } = server;
const { tasks } = api;

/** The cluster `top`, whose driver has landed the child `done` and is still at work. */
async function clusterWithOneLanded() {
  const { project } = await createProject(server);
  await api.settings.save.mutate({ project, toml: "cluster.max_child_fix_rounds = 0" });
  const named = (task) => ({ project, task });
  const { run: driver } = await startByHand(server, project, { type: "cluster", code: "top" });
  await worked(driver, "done", { "done.txt": "done\n" });
  await driver.tools.call("lazy_accept", { task_id: "done" });
  return { project, named, driver, show: (task) => tasks.show.query(named(task)) };
}

async function worked(driver, code, files) {
  await driver.tools.call("lazy_create", { goal: code, code });
  await driver.tools.call("lazy_start", { task_id: code });
  await finish(files);
}

async function finish(files) {
  const { run } = await takeTurn(server);
  if (files) await run.commit(files);
  while (await run.finish());
}

test("a woken driver hears of a revert, and cannot accept that work until it has changed", async () => {
  const { project, named, driver: first, show } = await clusterWithOneLanded();
  while (await first.finish());
  await tasks.revert.mutate(named("done"));
  expect(await show("done")).toMatchObject({
    reverted: true,
    accept_blockers: [],
    accept_warnings: [{ code: "reverted" }, { code: "no_check" }],
  });
  expect(describeProgress((await show("top")).cluster_progress)).toBe("0 of 1 accepted; reverted: done");
  expect(await api.everywhere.inbox.query()).toContainEqual(
    expect.objectContaining({ project, code: "done", need: "reverted" }),
  );

  await tasks.create.mutate({ project, goal: "Arrival", parent: "top" });
  await vi.waitUntil(async () => (await show("top")).status === "working", 60_000);
  const { run: driver, step } = await takeTurn(server);
  expect(step.prompt).toContain("reverted done");
  const accept = async (task_id) => {
    const { error, status } = await driver.tools.call("lazy_accept", { task_id, reason: "It is fine" });
    return error?.reasons.map(({ code }) => code) ?? status;
  };
  const sendBack = (files) =>
    driver.tools.call("lazy_unblock", { task_id: "done", feedback: "Mend it" }).then(() => finish(files));
  expect(await accept("done")).toEqual(["reverted"]);
  await sendBack(null);
  expect(await accept("done"), "after a turn that changed nothing").toEqual(["reverted"]);
  await worked(driver, "sibling", { "sibling.txt": "s" });
  expect(await accept("sibling")).toBe("complete");
  await driver.tools.call("lazy_sync", { task_id: "done" });
  expect(await accept("done"), "after a sync").toEqual(["reverted"]);
  await worked(driver, "twin", { "done.txt": "done\n" });
  expect(await accept("twin"), "made anew by another child").toEqual(["reverted"]);

  await sendBack({ "done.txt": "mended\n" });
  expect((await show("done")).reverted).toBe(false);
  await sendBack({ "done.txt": "done\n" });
  expect(await accept("done"), "changed, and changed back").toEqual(["reverted"]);
  await sendBack({ "done.txt": "mended\n" });
  expect(await accept("done")).toBe("complete");
  while (await driver.finish());
});

test("reverted work stays so when its agent only resolves a conflict with a sibling", async () => {
  const { named, driver, show } = await clusterWithOneLanded();
  await tasks.revert.mutate(named("done"));
  await worked(driver, "sibling", { "done.txt": "sibling\n" });
  await driver.tools.call("lazy_accept", { task_id: "sibling" });
  await driver.tools.call("lazy_unblock", { task_id: "done", feedback: "Merge the parent" });
  const { run } = await takeTurn(server);
  await expect(run.git("merge", (await show("top")).head)).rejects.toThrow();
  await run.commit({ "done.txt": "sibling\ndone\n" });
  await run.save();
  expect(await show("done")).toMatchObject({ reverted: true, base: (await show("top")).head });
  await run.commit({ "done.txt": "sibling\nmended\n" });
  await run.finish();
  expect((await show("done")).reverted).toBe(false);
});

test("a person may accept work that was reverted", async () => {
  const { named, driver, show } = await clusterWithOneLanded();
  while (await driver.finish());
  await tasks.revert.mutate(named("done"));
  await acceptTask(server, named("done"));
  expect(await show("done")).toMatchObject({ status: "complete", reverted: false });
});

test.each([
  ["accepted", (name) => acceptTask(server, name)],
  ["closed", (name) => tasks.close.mutate(name)],
])(
  "a cluster that is %s keeps its deferred child in view, and the child takes its answer along",
  async (_, end) => {
    const { project, named, driver, show } = await clusterWithOneLanded();
    await worked(driver, "hard", { "hard.txt": "half" });
    await driver.tools.call("lazy_defer", { task_id: "hard", question: "Which database?" });
    while (await driver.finish());
    const [{ id: item_id }] = (await show("top")).raised_items;
    await api.raised.resolve.mutate({ project, item_id, resolution: "respond", message: "Use SQLite" });
    expect((await show("top")).accept_warnings).toMatchObject([
      { code: "unread_answers" },
      { code: "unfinished_children" },
      expect.objectContaining({ code: "no_check" }),
    ]);
    await end(named("top"));

    const top = await show("top");
    expect(describeProgress(top.cluster_progress)).toBe("1 of 2 accepted; left unfinished: hard");
    expect(top.left_unfinished).toMatchObject([{ code: "hard", parent: null }]);
    expect((await api.clusters.list.query({ project }))[0].cluster_progress).toEqual(top.cluster_progress);
    expect((await api.clusters.show.query(named("top"))).lanes.map(({ code }) => code)).toEqual([
      "top",
      "done",
      "hard",
    ]);

    await tasks.unblock.mutate({ ...named("hard"), feedback: "Go on" });
    const { run, step } = await takeTurn(server);
    expect(step.prompt).toContain("Use SQLite");
    await run.finish();
  },
);

test.each([
  [undefined, "working"],
  [true, "blocked"],
])(
  "closing a parent with stop_children %s leaves its running subtask %s, and a parked one as it was",
  async (stop_children, status) => {
    const { project } = await createProject(server);
    const parent = await finishedTask(server, project, { "a.txt": "a" });
    const parked = await finishedTask(server, project, { "b.txt": "b" }, { parent: parent.task });
    const running = {
      project,
      task: (await tasks.create.mutate({ project, goal: "Run", parent: parent.task })).code,
    };
    await tasks.start.mutate(running);
    const { left_unfinished } = await tasks.close.mutate({ ...parent, stop_children });
    expect(left_unfinished).toMatchObject([
      { code: parked.task, stopped: false },
      { code: running.task, status },
    ]);
    await tasks.close.mutate(running);
  },
);
