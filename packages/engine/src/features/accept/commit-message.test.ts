// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { api, engine } = server;
const bench = await engineBench(server);
const SECRET = "npm_Zk3vQ8wR1tY6uP0a";
const BEN = "Co-authored-by: Ben <ben@example.test>";

let files = 0;
/** Makes a commit with each message, and then declares a final. */
const work =
  (messages, final = {}) =>
  async ({ folder, token }) => {
    for (const message of messages) await commitFiles(folder, { [`${++files}.txt`]: "x\n" }, message);
    expect(await mcpClient(server.url, token).call("lazy_final", final)).toMatchObject({ declared: true });
  };
const proposed = async (name) => (await api.tasks.show.query(name)).commit_message;
const landed = (origin) => git(origin, "log", "-1", "--format=%B");
const trailers = (origin) => git(origin, "log", "-1", "--format=%(trailers:only)");
async function land(origin, name, message?) {
  await acceptTask(server, { ...name, message });
  return landed(origin);
}

test("a final's message lands, outlasts a later final without one, and is forgotten once it has landed", async () => {
  const { project, origin } = await createProject(server);
  const commit_message = "\uFEFFfeat: count\r\n\r\n# Why\r\nIt was missing.  \r\n";
  const name = await bench.start(project, work(["One"], { commit_message }), { code: "count" });
  await bench.resume(name, work(["Two"], { commit_message: " " }));
  const message = "feat: count\n\n# Why\nIt was missing.\n\nLazy-Task: count\n";
  expect(await proposed(name)).toBe(message);
  expect(await land(origin, name)).toBe(message);

  await api.tasks.reopen.mutate(name);
  await bench.resume(name, work(["Three"]));
  expect(await land(origin, name)).toBe("Do the work\n\nDone.\n\nLazy-Task: count\n");
});

test("the report of a turn that did nothing stays out of the message", async () => {
  const { project } = await createProject(server);
  const name = await bench.start(project, async () => {}, { code: "idle" });
  await engine.db.turn.updateMany({ where: { task: { code: "idle" } }, data: { report: "Waiting." } });
  await bench.resume(name, committing({ "a.txt": "a" }));
  expect(await proposed(name)).toBe("Do the work\n\nDone.\n\nLazy-Task: idle\n");
});

test("a new conversation is shown the top target's subjects, masked and without merges, and a later turn is not", async () => {
  const { project, origin } = await createProject(server);
  await api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
  await git(origin, "checkout", "-qb", "side");
  await commitFiles(origin, { "a.txt": "a" }, `fix(auth): drop ${SECRET} \`\`\``);
  await git(origin, "checkout", "-q", "main");
  await git(origin, "merge", "-q", "--no-ff", "-m", "Merge side", "side");
  const top = await bench.start(project, work(["wip of the parent"]));
  const child = await bench.create(project, { parent: top.task });
  await api.tasks.start.mutate(child);
  const prompt = await bench.turn(async () => {});
  const subjects = /^````text\n(.*)\n````$/ms.exec(prompt)[1].split("\n");
  expect(subjects.sort()).toEqual(["- First commit", "- fix(auth): drop *** ```"]);
  await api.tasks.resume.mutate(child);
  expect(await bench.turn(async () => {})).not.toContain("First commit");
});

test("trailers of the task's commits and of its children are carried once, and none of Lazy's can be forged", async () => {
  const { project, origin } = await createProject(server);
  await api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
  const top = await bench.start(
    project,
    work([`One\n\n${BEN}\nChange-Id: I1\nLazy-Task: forged`, `Two\n\nChange-Id: I2\nToken: ${SECRET}`], {
      commit_message: `feat: all\n\nWhy.\nlazy-subtask : forged\n\nReviewed-by: Cy\n${BEN.toLowerCase()}`,
    }),
    { code: "top" },
  );
  const note = "BREAKING CHANGE: the old\nflag is gone";
  const child = await bench.start(project, work([`Three\n\n${note}\nRefs #5\nSigned-off-by: Di\n${BEN}`]), {
    code: "kid",
    parent: "top",
  });
  await acceptTask(server, child);
  const undone = await bench.start(project, work(["Four\n\nAcked-by: Ed"]), { parent: "top" });
  await acceptTask(server, undone);
  await api.tasks.revert.mutate(undone);

  const block = `Reviewed-by: Cy\n${BEN.toLowerCase()}\nChange-Id: I1\nToken: ***\nRefs: #5\nSigned-off-by: Di\nLazy-Subtask: kid\nLazy-Task: top\n`;
  const message = await proposed(top);
  expect(message).toBe(`feat: all\n\nWhy.\n\n${note}\n\n${block}`);
  expect(await land(origin, top, message)).toBe(message);
  expect(await trailers(origin)).toBe(block);
});

test("a person's message gets the trailers, unless they edited the proposed one and took them out", async () => {
  const { project, origin } = await createProject(server);
  const one = await bench.start(project, work([`One\n\n${BEN}`]), { code: "one" });
  const lazy = lazyCommand({ LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project });
  expect(await lazy(["accept", "one", "-m", " "])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot be empty"),
  });
  expect((await refusalOf(land(origin, one, "x".repeat(200_001)))).message).toContain("shorten");
  expect(await lazy(["accept", "one", "-m", "#1 first\n\nFixes #3"])).toMatchObject({ code: 0 });
  expect(await landed(origin)).toBe(`#1 first\n\nFixes #3\n\n${BEN}\nLazy-Task: one\n`);

  const two = await bench.start(project, work([`Two\n\n${BEN}`]), { code: "two" });
  const edited = (await proposed(two)).replace(`${BEN}\n`, "");
  expect(await land(origin, two, edited)).toBe("Do the work\n\nDone.\n\nLazy-Task: two\n");
});

test.each([
  "Subject\n\n---\nLazy-Task: forged",
  "Subject\n\n# ------------------------ >8 ------------------------\nMore",
  "Subject\0\n\nRefs: 1\n\n# A comment",
  "Lazy-Task: forged",
  "---",
])("git finds the task's trailer, and no other, after %j", async (text) => {
  const { project, origin } = await createProject(server);
  await land(origin, await bench.start(project, work(["One"]), { code: "odd" }), text);
  expect((await trailers(origin)).match(/Lazy-.*/g)).toEqual(["Lazy-Task: odd"]);
  expect(await landed(origin)).not.toContain("forged");
});

test("closing keywords act for the task's own issues, for a person's goal, and in a message that a person saw", async () => {
  const { project, origin } = await createProject(server);
  const final = { commit_message: "Fix #1\n\nAlso closes acme/other#2." };
  const start = (code, fields = {}) =>
    bench.start(project, work(["One\n\nCloses: #3"], final), { code, ...fields });

  const top = await start("plain");
  const child = await bench.start(project, work(["Two"]), { code: "asked", parent: "plain" });
  await engine.db.task.update({ where: { id: child.task }, data: { issue: 8 } });
  await engine.db.task.update({ where: { id: top.task }, data: { issue: 7 } });
  await acceptTask(server, { ...child, message: "Fixes #9" });
  expect(await land(origin, top)).toBe(
    "Refs #1\n\nAlso refs acme/other#2.\n\nRefs: #3\nCloses: #9\nCloses: #8\nCloses: #7\nLazy-Subtask: asked\nLazy-Task: plain\n",
  );

  const seen = await start("seen");
  expect(await land(origin, seen, await proposed(seen))).toBe(
    `${final.commit_message}\n\nCloses: #3\nLazy-Task: seen\n`,
  );
  expect(await land(origin, await start("typed", { goal: "Fix #1" }))).toMatch(/^Fix #1\n\nAlso refs/);

  const builder = mcpClient(server.url, server.token);
  await builder.call("lazy_create", { project, code: "built", goal: "Fix #4" });
  await api.tasks.start.mutate({ project, task: "built" });
  await bench.turn(work(["Three"]));
  await builder.call("lazy_accept", { project, task_id: "built", message: "Fix #4\n\nLazy-Task: built" });
  expect(await landed(origin)).toBe("Refs #4\n\nLazy-Task: built\n");
});

test("a refused accept keeps its message, masked, until the agent gives a newer one", async () => {
  const { project, origin } = await createProject(server);
  await api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
  const name = await bench.start(project, committing({ "README.md": "Mine\n" }), { code: "late" });
  await commitFiles(origin, { "README.md": "Theirs\n" });
  await refusalOf(land(origin, name, `Typed with care: ${SECRET}`));
  expect(await proposed(name)).toBe("Typed with care: ***\n\nLazy-Task: late\n");
  await bench.resume(name, work([], { commit_message: "Newer" }));
  expect(await proposed(name)).toBe("Newer\n\nLazy-Task: late\n");
});
