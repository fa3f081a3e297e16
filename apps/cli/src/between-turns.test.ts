import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { project } = await createProject(server, { "LAZY.md": "Use make." });
const env = { LAZY_URL: server.url, LAZY_TOKEN: server.token, LAZY_PROJECT: project, HOME: server.scratch };
const lazy = lazyCommand(env);
const json = async (args, options?) => JSON.parse((await lazy([...args, "--json"], options)).stdout);

test("ask prints the answer, and a question that is refused can be sent later", async () => {
  const { name, run } = await startByHand(server, project);
  expect(await lazy(["ask", name.task], { input: "Why?" })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining(`lazy ask ${name.task} --draft`),
  });
  await run.finish();
  const asking = lazy(["ask", name.task, "--draft"]);
  await expect.poll(async () => (await server.api.tasks.show.query(name)).status).toBe("working");
  const turn = await takeTurn(server);
  expect(turn.step.prompt).toContain("Why?");
  await turn.run.finish("Because.");
  expect(await asking).toMatchObject({ code: 0, stdout: "Because.\n" });
});

test("notes, answers, tags and the journal all show on the task, and an empty unblock sends what waits", async () => {
  const { name, run } = await startByHand(server, project);
  const { task } = name;
  const { id: item } = await run.tools.call("lazy_raise", { title: "Which one?", blocking: true });
  await run.finish();
  expect(await lazy(["unblock", task])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no feedback"),
  });
  const { id } = await json(["comment", task, "-m", "--version"]);
  await Promise.all([
    lazy(["comment", task, "--edit", id], { input: Buffer.from("\uFEFFFirst\r\n", "utf16le") }),
    lazy(["tag", task, "Needs Design"]),
    lazy(["journal", task, "-m", "Decided"]),
    lazy(["create", "--goal", "Below", "--parent", task, "--tag", "a", "--tag", "b"]),
  ]);
  expect((await lazy(["raised"])).stdout).toMatch(new RegExp(`${item}.*blocking.*Which one\\?`, "s"));
  expect(await json(["raised", "respond", item, "-m", "The left"])).toMatchObject({ status: "responded" });
  expect(await json(["list", task])).toMatchObject([{ code: "below", parent: task, tags: ["a", "b"] }]);
  expect((await lazy(["show", task])).stdout).toMatch(
    /needs-design.*below.*The left.*pending\)\n {2}First.*Decided/s,
  );

  await lazy(["unblock", task, "-m", ""]);
  const turn = await takeTurn(server);
  expect(turn.step.prompt).toMatch(/First.*The left/s);
  await turn.run.finish();
});

test("feedback comes from a file, and show names what the turn left uncommitted", async () => {
  const { task } = await finishedTask(server, project, {});
  const file = join(server.scratch, "feedback.md");
  writeFileSync(file, "From a file.\r\n");
  await lazy(["unblock", task, "-f", file]);
  const { run, step } = await takeTurn(server);
  expect(step.prompt).toContain("From a file.");
  await run.write({ "loose.txt": "l" });
  while (await run.finish());
  expect((await lazy(["show", task])).stdout).toContain("Not committed: loose.txt");
});

test("a task edited into a cluster shows its children that run, are deferred and are closed", async () => {
  const { tasks } = server.api;
  await tasks.create.mutate({ project, goal: "Pile", code: "pile" });
  await lazy(["edit", "pile", "--type", "cluster"]);
  const child = (code, tags = []) => tasks.create.mutate({ project, goal: code, code, tags, parent: "pile" });
  await child("aside", ["deferred-by-pile"]);
  await tasks.close.mutate({ project, task: (await child("dropped")).code });
  await tasks.start.mutate({ project, task: "pile" });
  const driver = (await takeTurn(server)).run;
  const { run } = await startByHand(server, project, { code: "going", parent: "pile" });
  expect((await lazy(["show", "pile"])).stdout).toMatch(
    /0 of \d accepted; running: going; deferred: aside; 1 closed/,
  );
  for (const each of [run, driver]) while (await each.finish());
});

test("a task is edited, rejected, reopened and resumed", async () => {
  const { task } = await finishedTask(server, project, {});
  expect(await json(["edit", task, "--goal", "Better", "--effort", "high"])).toMatchObject({
    goal: "Better",
    effort: "high",
  });
  expect(await json(["reject", task])).toMatchObject({ status: "abandoned", rejected: true });
  expect(await json(["reopen", task])).toMatchObject({ status: "blocked", rejected: false });
  expect((await json(["resume", task])).turns[1]).toMatchObject({ cause: "resume", effort: "high" });
  await (await takeTurn(server)).run.finish();
});

test("on a terminal, feedback is written in the editor, and is kept if the editor fails", async () => {
  const name = await finishedTask(server, project, {});
  const onTerminal = (EDITOR) =>
    lazyCommand({ ...env, PATH: process.env.PATH, TMPDIR: server.scratch, EDITOR })(["unblock", name.task], {
      terminal: true,
    });
  const failed = await onTerminal(`sh -c 'echo Half > "$0"; exit 1'`);
  expect(readFileSync(/is in (\S+):/.exec(failed.stdout)[1], "utf8")).toBe("Half\n");
  expect((await onTerminal("true")).stdout).toContain("empty, so nothing was sent");
  await onTerminal("echo From the editor >");
  const turn = await takeTurn(server);
  expect(turn.step.prompt).toContain("From the editor");
  await turn.run.finish();
});

test("config sets, gets and explains the settings, and doctor prices LAZY.md under the system prompt", async () => {
  const file = join(server.scratch, "settings.toml");
  writeFileSync(file, Buffer.from("\uFEFF[limits]\r\nmax_turns_without_human = 3\r\n", "utf16le"));
  await lazy(["config", "set", "-f", file]);
  expect(await lazy(["config", "set", "-f", "-"], { input: "[limits" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("line 1"),
  });
  expect((await lazy(["config", "get"])).stdout).toBe("[limits]\nmax_turns_without_human = 3\n");
  expect((await lazy(["config"])).stdout).toMatch(
    /agent_id +lazy\.toml.*max_turns_without_human +Configuration +3/s,
  );
  expect(await lazy(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /No runner is online.*system prompt: .*\n {2}LAZY\.md: \d+ characters.*\n {4}LAZY\.md: 9 characters/s,
    ),
  });
});
