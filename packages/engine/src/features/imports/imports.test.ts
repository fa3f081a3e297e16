import { randomUUID } from "node:crypto";
import { describeRaced } from "@lazy/core/imports/views";
import { refusalOf } from "@lazy/testkit/api-client";
import { engineBench } from "@lazy/testkit/engine-bench";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { api, engine } = server;
const long = { tags: ["long"] };

async function newProject(files?) {
  const { project } = await createProject(server, files);
  return {
    project,
    preview: (fields) => api.imports.preview.mutate({ project, ...fields }),
    create: (fields, as = api) => as.imports.create.mutate({ project, ...fields }),
    codes: async (parent?) =>
      (await api.tasks.list.query({ project, parent, all: true })).map(({ code }) => code).reverse(),
  };
}

test("the previewed rows become a cluster's children, and no later import makes twins or an empty cluster", async () => {
  const { project, preview, create, codes } = await newProject();
  const text = "- Fix login\n  - It loops\n- [x] Old\n- Add export\n- Later";
  const { rows } = await preview({ text });
  expect(await codes()).toEqual([]);
  const send = { text, rows: [rows[0].id, rows[2].id], cluster: "Week 3", idempotency_key: "one" };
  const result = await create(send);
  expect(result).toMatchObject({ cluster: "week-3", url: `${server.url}/${project}/tasks/week-3` });
  expect(result.skipped.map(({ reason }) => reason)).toEqual(["done", "left_out"]);
  expect(await create(send)).toEqual(result);
  expect(await api.tasks.show.query({ project, task: "week-3" })).toMatchObject({
    type: "cluster",
    status: "backlog",
    children: [{ code: "fix-login", status: "backlog" }, { code: "add-export" }],
  });
  expect(await api.tasks.show.query({ project, task: "fix-login" })).toMatchObject({
    prompt: "- It loops",
    issue: null,
  });

  await api.tasks.edit.mutate({ project, task: "fix-login", goal: "Mend signing in" });
  await api.tasks.close.mutate({ project, task: "add-export", reason: "Not now" });
  const saved = { text: "Title;Who\nadd export.;Al\nFix login;Bo", cluster: "Week 4" };
  expect(await create(saved)).toMatchObject({
    cluster: null,
    created: [],
    skipped: [
      { reason: "closed", task: "add-export" },
      { reason: "open", task: "fix-login" },
    ],
  });
  expect(await codes()).toHaveLength(3);
  expect((await refusalOf(create({ ...send, text: "- Other", idempotency_key: "two" }))).message).toBe(
    "2 rows changed or went away after the preview, so nothing was imported. Preview again.",
  );
  expect((await refusalOf(create({ text, rows: ["1", "2"] }))).message).toContain(
    '"1" is not the id of a row',
  );
});

test("a title alone makes no twin of a row with a key or of a schedule's run, and a late twin is named", async () => {
  const { project, preview, create } = await newProject();
  await create({ text: "- Crash\n  - On save\n- Hang\n  - On load" });
  const jira = await preview({ text: "Summary,Issue key,Description\nCrash,A-1,On exit\nHang,A-2,On load" });
  expect(jira.rows).toMatchObject([
    { skip: null, notes: [expect.stringMatching(/^crash has the same goal/)] },
    { skip: { message: "It is already hang." } },
  ]);

  const text = "- Update the dependencies";
  await api.tasks.create.mutate({ project, goal: "Update the dependencies", code: "nightly" });
  expect((await preview({ text })).rows[0].earlier.code).toBe("nightly");
  await engine.db.task.updateMany({ where: { code: "nightly" }, data: { scheduleId: randomUUID() } });
  const { rows } = await preview({ text });
  expect(rows[0].skip).toBeNull();

  await create({ text });
  const { skipped } = await create({ text, rows: [rows[0].id] });
  expect(describeRaced(rows, skipped)).toBe(
    "1 row had been imported in the meantime: update-the-dependencies.",
  );
});

test(
  "two people who import at once, or both import a closed task's row again, make each task once",
  long,
  async () => {
    const { project, create, codes } = await newProject();
    const other = await server.addMember("default", "member");
    const both = (fields) => Promise.all([create(fields), create(fields, other.api)]);
    await both({ text: "- One\n- Two", cluster: "Both" });
    expect((await codes()).sort()).toEqual(["both", "one", "two"]);
    await api.tasks.close.mutate({ project, task: "one", reason: "Not now" });
    await both({ text: "- One\n- Two", again: ["one"] });
    expect((await codes()).sort()).toEqual(["both", "one", "one-2", "two"]);
  },
);

test("a thousand rows keep their order, and wake a parked cluster with one note", long, async () => {
  const { project, create, codes } = await newProject();
  const name = await (await engineBench(server)).start(project, async () => {}, {
    type: "cluster",
    code: "pile",
  });
  const numbers = Array.from({ length: 1000 }, (_, at) => at + 1);
  await create({ text: numbers.map((number) => `- Step ${number}`).join("\n"), parent: "pile" });
  expect(await codes("pile")).toEqual(numbers.map((number) => `step-${number}`));
  const { comments } = await api.tasks.show.query(name);
  expect(comments).toMatchObject([
    { content: expect.stringMatching(/^1000 children were added .* and 990 more/) },
  ]);
  expect(await engine.db.outbox.count({ where: { job: "task.wake", subjectId: name.task } })).toBe(1);
});

test(
  "a builder previews and imports, within its limit on subtasks, and a finished parent takes none",
  long,
  async () => {
    const { project, create, codes } = await newProject();
    await api.settings.save.mutate({ project, toml: "limits.max_tasks_without_human = 2" });
    const call = (fields) => mcpClient(server.url, server.token).call("lazy_import", { project, ...fields });
    const text = "- One\n- Two\n- Three";
    const { rows } = await call({ text, dry_run: true });
    expect((await call({ text, cluster: "Pile" })).error.code).toBe("budget_spent");
    expect(await codes()).toEqual([]);
    expect(await call({ text, cluster: "Pile", rows: [rows[0].id, rows[1].id] })).toMatchObject({
      created: [{ code: "one" }, { code: "two" }],
      summary: "1 row skipped: 1 left out.",
    });
    await api.tasks.close.mutate({ project, task: "one", reason: "Not now" });
    expect((await refusalOf(create({ text, parent: "one" }))).message).toContain("one is finished");
    expect((await refusalOf(create({ issues: "ready" }))).message).toContain("is not connected to a forge");
  },
);
