import { useGitlab } from "@lazy/testkit/gitlab/bench";
import { expect, test } from "vitest";

const { setUp } = await useGitlab();

const MUST_SUCCEED = { only_allow_merge_if_pipeline_succeeds: true };
const gate = (state) => ({ state, description: "Words.", url: "https://lazy.test/task" });
const gateIn = (pipeline) => pipeline.jobs.find(({ name }) => name === "lazy/accept")?.status;
const statesOf = (checks) => Object.fromEntries(checks.map(({ name, state }) => [name, state]));

test("where pipelines must succeed, Lazy's status makes none, and joins the real one when it comes", async () => {
  const { project, head, forge, mergeability } = await setUp(MUST_SUCCEED);
  await forge.setGate(head, gate("passed"));
  expect(project.pipelines).toEqual([]);
  expect(await mergeability()).toBe("blocked");
  expect((await forge.readPull(1)).unmet).toEqual([{ kind: "check", name: "pipeline" }]);

  const pipeline = project.addPipeline(head, "work");
  project.addJob(pipeline, { name: "test", status: "failed" });
  expect((await forge.readPull(1)).unmet).toEqual([{ kind: "check", name: "test" }]);
  project.addJob(pipeline, { name: "test", status: "success" });
  expect((await forge.readPull(1)).lacksGate).toBe(true);
  await forge.setGate(head, gate("failed"));
  expect(await forge.readPull(1)).toMatchObject({ lacksGate: false, mergeability: "blocked" });
  await forge.setGate(head, gate("passed"));
  expect(await mergeability()).toBe("ready");
});

test.each(["failed", "skipped"])(
  "Lazy's status does not make a success of a pipeline that %s with no job",
  async (status) => {
    const { project, head, forge, mergeability } = await setUp(MUST_SUCCEED);
    project.addPipeline(head, "work", { status });
    await forge.setGate(head, gate("passed"));
    expect(project.pipelines).toMatchObject([{ status }]);
    expect(await mergeability()).toBe("blocked");
  },
);

test("a configuration that is not valid is a failed check, with GitLab's words", async () => {
  const { project, head, forge } = await setUp();
  project.addPipeline(head, "work", { status: "failed", yaml_errors: "jobs:test has no script" });
  const [check] = await forge.listChecks(head);
  expect(check.state).toBe("failed");
  expect((await forge.readFailure(head, check)).summary).toBe("jobs:test has no script");
});

test("a merged results pipeline has the head's checks and Lazy's status, until the head moves", async () => {
  const { project, head, request, forge } = await setUp();
  const pipeline = await project.addMergedResults(request);
  project.addJob(pipeline, { name: "test", status: "failed", trace: "no" });
  await forge.setGate(head, gate("passed"));
  expect(project.pipelines).toHaveLength(1);
  expect(gateIn(pipeline)).toBe("success");
  expect(statesOf(await forge.listChecks(head))).toEqual({ test: "failed" });
  expect(await forge.listChecks(await project.push("work", { "b.txt": "b" }))).toEqual([]);
});

test("a pending status can be set twice, and keeps no pipeline running once Lazy has moved on", async () => {
  const { project, head, forge } = await setUp();
  const first = project.addPipeline(head, "work");
  project.addJob(first, { name: "test", status: "success" });
  await forge.setGate(head, gate("pending"));
  await forge.setGate(head, gate("pending"));
  expect(first.status).toBe("running");

  await forge.setGate(await project.push("work", { "b.txt": "b" }), gate("pending"));
  expect(project.pipelines.map(({ status }) => status)).toEqual(["success", "pending"]);
  await forge.retireGate(1);
  expect(project.pipelines.map(({ status }) => status)).toEqual(["success", "skipped"]);
});

test("while GitLab has yet to follow a push or a status, nothing is taken for a verdict", async () => {
  const { project, head, forge, mergeability } = await setUp(MUST_SUCCEED);
  project.addJob(project.addPipeline(head, "work"), { name: "test", status: "success" });
  await forge.setGate(head, gate("failed"));
  project.isBusy = true;
  await forge.setGate(head, gate("passed"));
  expect(await mergeability()).toBe("unknown");
  await project.catchUp();
  expect(await mergeability()).toBe("ready");

  project.isBusy = true;
  await forge.setGate(await project.push("work", { "b.txt": "b" }), gate("passed"));
  await project.catchUp();
  expect(await mergeability()).toBe("blocked");
});

test("jobs that were retried, may fail or wait for a person are no failures, and a child's jobs count", async () => {
  const { project, head, forge } = await setUp();
  const add = (pipeline, name, status, more = {}) => project.addJob(pipeline, { name, status, ...more });
  add(project.addPipeline(head, "work"), "rerun", "failed");
  const [parent, child] = [
    project.addPipeline(head, "work"),
    project.addPipeline(head, "work", { source: "parent_pipeline" }),
  ];
  add(parent, "rerun", "success");
  add(parent, "flaky", "failed");
  add(parent, "flaky", "running");
  add(parent, "audit", "failed", { allow_failure: true });
  add(parent, "deploy", "manual");
  add(parent, "web", "failed", { type: "bridge", downstream_pipeline: child });
  const trace = [
    "2026-01-02T03:04:05.000006Z 00O section_start:1767323045:step_script[collapsed=true]\r\x1b[0K$ npm test",
    "2026-01-02T03:04:05.000007Z 01E expected 1 ",
    "2026-01-02T03:04:05.000008Z 01E+to be 2",
    "2026-01-02T03:04:06.000000Z 00O section_end:1767323046:step_script\r",
  ].join("\n");
  add(child, "unit", "failed", { trace });
  await project.postStatus("ci", head, { name: "jenkins", state: "failed", description: "3 tests failed" });

  const checks = await forge.listChecks(head);
  expect(statesOf(checks)).toEqual({
    ...{ rerun: "passed", flaky: "pending", audit: "skipped", deploy: "skipped" },
    ...{ "web / unit": "failed", jenkins: "failed" },
  });
  const failure = (wanted) =>
    forge.readFailure(
      head,
      checks.find(({ name }) => name === wanted),
    );
  expect((await failure("web / unit")).log).toBe("\x1b[0K$ npm test\nexpected 1 to be 2\n");
  expect(await failure("jenkins")).toMatchObject({ summary: "3 tests failed", log: "" });
});

test("a status in an earlier pipeline of the head does not make that the one that GitLab judges by", async () => {
  const { project, head, request, forge, mergeability } = await setUp(MUST_SUCCEED);
  const ofBranch = project.addPipeline(head, "work");
  project.addJob(ofBranch, { name: "lint", status: "success" });
  await forge.setGate(head, gate("pending"));
  project.addJob(await project.addMergedResults(request), { name: "test", status: "failed" });
  await forge.setGate(head, gate("failed"));
  expect(await mergeability()).toBe("blocked");
  await forge.retireGate(1);
  expect(await mergeability()).toBe("blocked");

  project.close("ben", request);
  await forge.retireGate(1);
  expect(gateIn(ofBranch)).toBe("skipped");
});

test("with GitLab's own CI turned off, another system's failure counts and Lazy's status is set", async () => {
  const { project, head, forge } = await setUp({
    builds_access_level: "disabled",
    issues_access_level: "disabled",
  });
  const earlier = project.addPipeline(head, "work");
  await project.postStatus("ci", head, { name: "jenkins", state: "failed", description: "3 tests failed" });
  await forge.setGate(head, gate("passed"));
  expect(gateIn(earlier)).toBe("success");
  const checks = await forge.listChecks(head);
  expect(statesOf(checks)).toEqual({ jenkins: "failed" });
  expect((await forge.readFailure(head, checks[0])).summary).toBe("3 tests failed");
  expect(await forge.listIssueComments(new Date(0))).toEqual([]);
  expect((await forge.missingPermissions()).map(({ permission }) => permission)).toEqual(["issues"]);
});
