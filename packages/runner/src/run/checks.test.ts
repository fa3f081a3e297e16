// @module-tag long
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { markedSleep, startTask, startTestRunner, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer();
const runner = startTestRunner(server, { slots: 1 });
afterAll(async () => {
  await runner.stop();
  await server.close();
});
const { checks, projects } = server.api;

const commit = (script) => `${script}; git add -A; git commit -qm Work`;
const FINAL = toolCall("lazy_final");

async function projectWith(check, scripts, more = "") {
  const automation = `[automation]\naccept_check = ${JSON.stringify(check)}\n${more}`;
  return (await createProject(server, { ...stepsAgent(scripts, automation), ".gitignore": "ignored\n" }))
    .project;
}

async function wholeOutput(name, after = undefined) {
  const { output, has_more, cursor } = await checks.read.query({ ...name, cursor: after });
  return has_more ? output + (await wholeOutput(name, cursor)) : output;
}

test("on one slot, a final is checked without the agent's ignored files, mended in the same turn and checked again", async () => {
  const project = await projectWith("cat ignored 2>/dev/null || cat needed.txt", {
    "1.work": `touch ignored; ${commit("echo a > a.txt")}; ${FINAL} >/dev/null; echo All tests pass`,
    "1.check": `grep -q 'needed.txt: No such file'; ${commit("echo there > needed.txt")}; echo Mended`,
  });
  const task = await startTask(server, project);
  expect(await task.settled()).toMatchObject({
    turns: [{ ending: "final", report: "Mended" }],
    evidence: { check: { state: "passed", earlier_failures: 1, output: expect.stringContaining("there") } },
  });
  await acceptTask(server, task.ref);
  expect(await checks.list.query(task.ref)).toHaveLength(2);
});

test("a check that hangs is killed at its limit, and its output shows meanwhile", async () => {
  const sleep = markedSleep();
  const scripts = { "1.work": commit("echo a > a.txt") };
  const project = await projectWith(`echo began; ${sleep.command}`, scripts, "accept_check_timeout = 3");
  const task = await startTask(server, project);
  await task.settled();
  await checks.start.mutate(task.ref);
  const current = async () => (await task.show()).evidence.check;
  await expect.poll(current).toMatchObject({ state: "running", output: expect.stringMatching(/^began$/m) });
  await expect
    .poll(current)
    .toMatchObject({ state: "failed", problem: expect.stringContaining("did not finish in 3 s") });
  expect(sleep.isRunning()).toBe(false);
});

test("a check that floods its output keeps the start and the end, with no secret and no control codes", async () => {
  const flood = `printf 'first \\033[31m%s\\033]0;x\\007\\n' "$TOKEN"; yes noise | head -n 3000000; echo "last $TOKEN"; exit 1`;
  const project = await projectWith(flood, { "1.work": commit("echo a > a.txt") });
  await projects.setVariable.mutate({ project, name: "TOKEN", value: "hunter2-hunter2", is_secret: true });
  const task = await startTask(server, project);
  await task.settled();
  await checks.start.mutate(task.ref);
  await expect.poll(async () => (await task.show()).check.state).toBe("failed");
  const all = await wholeOutput(task.ref);
  expect(all.length).toBeLessThan(1_200_000);
  expect(all).toMatch(/^first \*\*\*.*^last \*\*\*$/ms);
  for (const unwanted of ["hunter2", "\x1b", "\x07"]) expect(all).not.toContain(unwanted);
  expect((await task.show()).evidence.check.output).toMatch(/^noise\n.*last \*\*\*\n$/s);
});

test("a separate reviewer gets the notes and the check, and builds in a copy that is thrown away", async () => {
  const project = await projectWith("echo not ok; false", {
    "1.work": `${commit("echo a > a.txt")}; ${FINAL}`,
    "2.review": `cat; ${commit("echo built > a.txt")}; touch ignored built.txt; echo It builds`,
    "3.work": "cat a.txt; ls",
  });
  const task = await startTask(server, project);
  const { head } = await task.settled();
  await server.api.tasks.comment.mutate({ ...task.ref, message: "Mind the rounding" });
  await server.api.tasks.review.mutate(task.ref);
  const reviewed = await task.settled();
  expect(reviewed.turn.report).toMatch(/Mind the rounding.*It failed.*not ok.*It builds$/s);
  expect([reviewed.head, reviewed.turn.uncommitted, reviewed.rescued_work]).toEqual([head, [], []]);
  expect((await task.unblock()).turn.report).toBe("a\nREADME.md\na.txt\nlazy.toml");
  const worktrees = dirname(dirname(task.worktree(runner.dir)));
  await expect.poll(() => readdirSync(worktrees)).toEqual([task.id]);
});
