import { startByHand } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { project } = await createProject(server);
const lazy = lazyCommand({
  HOME: server.scratch,
  LAZY_URL: server.url,
  LAZY_TOKEN: server.token,
  LAZY_PROJECT: project,
});

await server.api.tasks.create.mutate({ project, code: "dropped", goal: "Round the totals" });
await server.api.tasks.close.mutate({ project, task: "dropped" });
const { name, run } = await startByHand(server, project, { code: "cents", goal: "Count in cents" });

test("an agent searches its project, and gets a fault as an error", async () => {
  expect(await run.tools.call("lazy_search", { query: "TOTALS" })).toMatchObject({
    tasks: [{ code: "dropped", status: "abandoned" }],
  });
  expect(await run.tools.call("lazy_search", { query: "a OR" })).toMatchObject({
    error: { code: "invalid", message: expect.stringContaining("character 3") },
  });
});

test("what a turn, its commits, a comment and a raised item said is found in its place, after an accept too", async () => {
  await run.commit({ "a.txt": "a\n" }, "Use integers\n\nFloats drift by a walrus.");
  await run.tools.call("lazy_raise", { title: "Which pelican?", explanation: "Two fit.", blocking: false });
  await run.finish("The heron is done.");
  await server.api.tasks.comment.mutate({ ...name, message: "Mind the otter." });
  await server.api.tasks.accept.mutate(name);
  await expect.poll(async () => (await server.api.tasks.show.query(name)).status).toBe("complete");
  const words = { commits: "walrus", raised: "pelican", turns: "heron", comments: "otter" };
  const count = async (query) => (await server.api.search.tasks.query({ project, query })).length;
  for (const [place, word] of Object.entries(words)) {
    const elsewhere = Object.keys(words).filter((other) => other !== place);
    const queries = [word, `in:${place} ${word}`, `${word} in:${elsewhere.join("|")}`];
    expect(await Promise.all(queries.map(count)), place).toEqual([1, 1, 0]);
  }
});

test("lazy search prints a table or an array, finished tasks too, and exits 2 on a fault", async () => {
  const [table, json, none, fault] = await Promise.all([
    lazy(["search", "round", "totals"]),
    lazy(["search", 'goal:"in cents" OR status:abandoned', "--json"]),
    lazy(["search", "--json", "--", "--absent"]),
    lazy(["search", "cents stauts:blocked"]),
  ]);
  expect(table.stdout).toMatch(/^CODE.*\ndropped +abandoned +Round the totals\n$/);
  expect(JSON.parse(json.stdout).map(({ code }) => code)).toEqual(["cents", "dropped"]);
  expect([none.code, JSON.parse(none.stdout)]).toEqual([0, []]);
  expect(fault).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/character 7.*Did you mean "status:"/),
  });
});
