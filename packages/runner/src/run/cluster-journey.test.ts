// @module-tag long
import { lazyTool, replay } from "@lazy/sample/branching-script";
import { refusalOf } from "@lazy/testkit/api-client";
import { startModelServer } from "@lazy/testkit/model-server";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { expect, onTestFinished, test } from "vitest";

// The real Claude Code CLI is the driver, every child and the reviewer. Each acts on what its tools answer.

const KEY = "sk-test-cluster-0123456789";
const FIRST_WAVE = ["stubborn", "risky", "left", "right", "hard"];
const bash = (command) => ({ calls: [{ name: "Bash", input: { command } }] });
const RESOLVE = (file) => bash(`sed -i '/^[<=>]\\{7\\}/d' ${file} && git commit -am "Keep both"`);

function* driver(me) {
  yield* lazyTool("edit", { task_id: me, review: "off" });
  for (const code of [...FIRST_WAVE, "late"])
    yield* lazyTool("create", { code, goal: `Do ${code}`, ...(code === "risky" && { review: "separate" }) });
  for (const task_id of FIRST_WAVE) yield* lazyTool("start", { task_id });
  yield* seeTo(FIRST_WAVE);
  const { conflicts } = yield* lazyTool("sync", { task_id: me });
  for (const file of conflicts) yield RESOLVE(file);
  yield* lazyTool("start", { task_id: "late" });
  yield* seeTo(["late"]);
  yield* lazyTool("final", {});
  return `Resolved ${conflicts}.`;
}

function* seeTo(codes) {
  for (let pending = codes; pending.length; ) {
    const waited = yield* lazyTool("wait", { task_ids: pending });
    pending = waited.pending;
    for (const { code: task_id, report, held_by, raised_items } of waited.settled) {
      yield* lazyTool("journal", { task_id, message: `It says: ${report}` });
      if (raised_items.length) yield* lazyTool("defer", { task_id, question: raised_items[0].title });
      else if (held_by.length || report.includes("Nearly")) {
        const { error } = yield* lazyTool("unblock", { task_id, feedback: "Mend it." });
        if (error) yield* lazyTool("close", { task_id, reason: error.message });
        else pending = [...pending, task_id];
      } else if ((yield* lazyTool("accept", { task_id })).error) {
        yield* lazyTool("sync", { task_id });
        yield* lazyTool("accept", { task_id });
      }
    }
  }
}

function* child(me, prompt) {
  if (me === "stubborn") return "Nearly there.";
  if (me === "hard") yield* lazyTool("raise", { title: "Which database?", blocking: true });
  else if (prompt.includes("A merge conflict")) yield RESOLVE("both.txt");
  else {
    const work = {
      left: "echo left > both.txt",
      right: "echo right > both.txt",
      late: "cp from-main.txt late.txt",
    }[me];
    yield bash(
      `${work ?? `echo ${prompt.includes("Unsafe") ? "safe" : "danger"} > risky.txt`}; git add . && git commit -m "Do ${me}"`,
    );
    yield* lazyTool("final", {});
  }
  return "Done.";
}

function* reviewer(isOwn) {
  const findings =
    !isOwn && (yield bash("cat risky.txt")).output.includes("danger")
      ? [{ severity: "high", title: "Unsafe" }]
      : [];
  yield* lazyTool("review_verdict", {
    verdict: findings.length ? "needs_work" : "clean",
    findings,
    security: "Read.",
    data_integrity: "Read.",
  });
  return "Reviewed.";
}

test("a cluster of six is driven to one commit, which waits for the answer to its question", {
  timeout: 400_000,
}, async () => {
  const server = await startTestServer();
  const { project, origin } = await createProject(server, { "lazy.toml": "", "both.txt": "old\n" });
  const model = await startModelServer({
    key: KEY,
    script({ system, prompt, results }) {
      const me = /working on the task "([^"]+)"/.exec(system)?.[1];
      if (!me || prompt.startsWith("# Self-review")) return replay(reviewer(Boolean(me)), results);
      return replay(system.includes("You drive this cluster") ? driver(me) : child(me, prompt), results);
    },
  });
  const runner = startTestRunner(server);
  onTestFinished(() => runner.stop().then(model.close).then(server.close));
  await server.api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  const show = (task) => server.api.tasks.show.query({ project, task });

  const cluster = await startTask(server, project, { type: "cluster" });
  await commitFiles(origin, { "from-main.txt": "new\n", "both.txt": "main\n" }, "Meanwhile");
  const ended = await cluster.settled();
  expect(ended).toMatchObject({
    turns: [{ ending: "final", report: "Resolved both.txt." }],
    reviews: [{ kind: "self", verdict: "clean" }],
    cluster_progress: { accepted: 4, total: 5, closed: 1, running: [], deferred: [{ code: "hard" }] },
  });
  expect(await show("stubborn")).toMatchObject({
    turns: { length: 4 },
    journal: { length: 4 },
    close_reason: expect.stringContaining("max_child_fix_rounds"),
  });
  expect((await show("risky")).reviews).toMatchObject([
    { findings: [{ severity: "high" }] },
    { verdict: "clean" },
  ]);
  expect(
    [...(await show("left")).turns, ...(await show("right")).turns].map(({ kind }) => kind).sort(),
  ).toEqual(["sync", "work", "work"]);

  expect((await refusalOf(acceptTask(server, cluster.ref))).reasons).toMatchObject([
    { code: "open_blocking_items" },
  ]);
  const [question, ...others] = ended.raised_items;
  expect([question.explanation.includes("Which database?"), others]).toEqual([true, []]);
  await server.api.raised.resolve.mutate({
    project,
    item_id: question.id,
    resolution: "respond",
    message: "Leave it for now.",
  });
  await acceptTask(server, cluster.ref);

  expect(await git(origin, "log", "--format=%s")).toBe("Do the work\nMeanwhile\nFirst commit");
  expect(await git(origin, "show", "--name-only", "--format=")).toBe("both.txt\nlate.txt\nrisky.txt");
  expect((await git(origin, "show", "main:both.txt", "main:risky.txt")).split("\n").sort()).toEqual([
    "left",
    "main",
    "right",
    "safe",
  ]);
  expect(await show("hard")).toMatchObject({ parent: null, status: "blocked" });
});
