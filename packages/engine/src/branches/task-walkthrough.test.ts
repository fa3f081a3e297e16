// @module-tag long
import { execFileSync } from "node:child_process";
import { startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { tasks } = server.api;
const lazy = lazyCommand({ HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token });
const walkthroughOf = async (name) => (await tasks.show.query(name)).evidence.walkthrough;

async function declare(run, files, final = {}) {
  await run.commit(files);
  await run.save();
  const answer = await run.tools.call("lazy_final", final);
  while (await run.finish());
  return answer;
}

test("a walkthrough with wrong paths is taken, follows later commits, orders the CLI's diff, and ends with the accept", async () => {
  const { project, origin } = await createProject(server);
  const name = { project, task: "tax" };
  const { run } = await startByHand(server, project, { code: "tax" });
  const walkthrough = [
    { title: "The rule", summary: "Adds tax.\nRounds.", paths: ["/workspace/src", "nowhere.js"] },
    { title: "Docs", summary: "Says so.", paths: ["./docs/tax.md"] },
  ];
  const files = {
    "src/tax.js": "tax\n",
    "docs/tax.md": "Tax\n",
    "b.test.js": 'it.skip("later", () => {});\n',
  };
  expect(await declare(run, files, { walkthrough })).toMatchObject({
    declared: true,
    unmatched_paths: ["nowhere.js"],
    other_changes: ["b.test.js"],
  });

  await tasks.unblock.mutate({ ...name, feedback: "More" });
  await declare((await takeTurn(server)).run, { "src/vat.js": "vat\n", "a.txt": "a\n" });
  expect(await walkthroughOf(name)).toEqual([
    { title: "The rule", summary: "Adds tax. Rounds.", paths: ["src/tax.js", "src/vat.js"] },
    { title: "Docs", summary: "Says so.", paths: ["docs/tax.md"] },
    { title: "Other changes", summary: "", paths: ["a.txt", "b.test.js"] },
  ]);

  const print = async (...args) => (await lazy([...args, "tax", "--project", project])).stdout;
  expect(await print("show")).toMatch(
    /Tests skipped: 1 test skipped: "later".*The rule \(2 files\): Adds tax/s,
  );
  expect(await print("diff", "--walkthrough", "--stat")).toMatch(
    /# The rule.*vat\.js.*# Docs.*# Other changes.*a\.txt/s,
  );
  const patch = await print("diff", "--walkthrough");
  expect(patch).toMatch(
    /^# The rule\n# Adds tax\. Rounds\.\ndiff --git a\/src\/tax\.js.*# Docs.*\+Tax\n# Other changes/s,
  );
  const applied = execFileSync("git", ["apply", "--numstat"], {
    cwd: origin,
    input: patch,
    encoding: "utf8",
  });
  expect(applied.trim().split("\n")).toHaveLength(5);

  await acceptTask(server, name);
  expect(await walkthroughOf(name)).toHaveLength(3);
  await tasks.reopen.mutate(name);
  await tasks.unblock.mutate({ ...name, feedback: "Again" });
  await declare((await takeTurn(server)).run, { "src/tax.js": "new\n" });
  expect(await walkthroughOf(name)).toEqual([]);
});

test("a cluster's groups are its accepted children in the order that they landed, and its driver's files come last", async () => {
  const { project } = await createProject(server, { "old.txt": "moved\n" });
  const { run: driver } = await startByHand(server, project, { type: "cluster", code: "top" });
  for (const [code, files] of [
    ["first", { "shared.txt": "1\n2\n3\n", "old.txt": null, "new.txt": "moved\n" }],
    ["second", { "shared.txt": "1\n2\n3\n4\n", "a.txt": "a\n" }],
  ]) {
    await driver.tools.call("lazy_create", { goal: `Do the ${code}`, code });
    await driver.tools.call("lazy_start", { task_id: code });
    await declare((await takeTurn(server)).run, files, { note: `Did the ${code}.` });
    await driver.tools.call("lazy_accept", { task_id: code });
  }
  await driver.commit({ "own.txt": "own\n" });
  while (await driver.finish());
  const top = { project, task: "top" };
  expect(await walkthroughOf(top)).toEqual([
    {
      task: "first",
      title: "Do the first",
      summary: "Did the first.",
      paths: ["new.txt", "shared.txt"],
      also_changed: [],
    },
    {
      task: "second",
      title: "Do the second",
      summary: "Did the second.",
      paths: ["a.txt"],
      also_changed: ["shared.txt"],
    },
    { title: "Other changes", summary: "", paths: ["own.txt"] },
  ]);
  await tasks.revert.mutate({ project, task: "second" });
  expect((await walkthroughOf(top)).map(({ title }) => title)).toEqual(["Do the first", "Other changes"]);
});
