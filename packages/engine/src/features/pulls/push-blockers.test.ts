// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { afterAll, afterEach, expect, test } from "vitest";

const hub = await startGithubBench();
const { server, github, bench, addProject, poll, settle, submitted, through } = hub;
const { api } = server;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const SECRET = "deploy-7Hq2Lw9Xc4Vb";
const WORKFLOW = ".github/workflows/ci.yml";
const setSecret = (project) =>
  api.projects.setVariable.mutate({ project, name: "DEPLOY_KEY", value: SECRET });
const submit = (name, more = {}) => through(api.tasks.submit.mutate({ ...name, ...more }));
const everything = (repo) => repo.git("log", "--all", "--patch");
const codes = (reasons) => reasons.map(({ code }) => code);
const work = (name, change) => bench.resume(name, change).then(settle);

test.each([
  ["a file", committing({ ".env": SECRET })],
  ["a message", ({ folder }) => commitFiles(folder, { "a.txt": "a" }, `Use ${SECRET}`)],
  [
    "an earlier commit",
    async ({ folder }) => {
      await commitFiles(folder, { ".env": SECRET });
      await commitFiles(folder, { ".env": "none" });
    },
  ],
])("a secret in %s refuses a submit, until a person overrides", async (_, change) => {
  const { repo, project } = await addProject();
  await setSecret(project);
  const name = await bench.start(project, change, { code: "work" });
  expect(codes((await refusalOf(submit(name))).reasons)).toEqual(["secret"]);
  const builder = mcpClient(server.url, server.token);
  expect(
    await builder.call("lazy_submit", { project, task_id: "work", override_secret: true }),
  ).toHaveProperty("error");
  await poll();
  expect(await everything(repo)).not.toContain(SECRET);

  expect(await submit(name, { override_secret: true })).toMatchObject({ status: "submitted" });
  expect(await everything(repo)).toContain(SECRET);
});

test("a later turn's secret is not pushed, nor named on the pull request, and an amend lets the push go on", async () => {
  const { repo, project, name, show } = await submitted();
  await setSecret(project);
  const before = await repo.tip("lazy/work");
  await work(name, committing({ ".env": SECRET }));
  await work(name, committing({ ".env": "none" }));
  await poll();
  expect(await repo.tip("lazy/work")).toBe(before);
  const task = await show();
  expect(task.pull_request.problem).toContain("DEPLOY_KEY in .env");
  expect(codes(task.accept_blockers)).toEqual(["secret"]);
  expect(codes((await refusalOf(through(acceptTask(server, name)))).reasons)).toEqual(["secret"]);
  expect(JSON.stringify([repo.comments, repo.statuses])).not.toMatch(/DEPLOY_KEY|Someone has pushed/);

  await work(name, async ({ folder }) => {
    await git(folder, "reset", "-q", "--soft", before);
    await git(folder, "commit", "-qm", "Without it");
  });
  expect(await show()).toMatchObject({ head: await repo.tip("lazy/work"), pull_request: { problem: null } });
  expect(await everything(repo)).not.toContain(SECRET);
});

test("commits with a secret that a sync has put out of the agent's reach are pushed as one without it", async () => {
  const { repo, project } = await addProject();
  await setSecret(project);
  const name = await bench.start(project, committing({ ".env": SECRET }), { code: "work" });
  await repo.push("main", { "other.txt": "moved on" });
  await api.tasks.sync.mutate(name);
  await work(name, committing({ ".env": "none" }));
  const task = await submit(name);
  expect(task).toMatchObject({ status: "submitted", head: await repo.tip("lazy/work"), commits: [{}] });
  expect(await repo.git("diff", "--name-only", "main", "lazy/work")).toBe(".env");
  expect(await everything(repo)).not.toContain(SECRET);
});

test("a secret that only equals an author's address holds nothing, and one that a squash would keep is not squashed", async () => {
  const { repo, project } = await addProject();
  await api.projects.setVariable.mutate({ project, name: "SMTP_USER", value: server.email });
  await api.projects.setVariable.mutate({ project, name: "STAGE", value: "production" });
  const names = [];
  for (const code of ["plain", "fix-production"])
    names.push(await bench.start(project, committing({ "a.txt": "a" }), { code }));
  await repo.push("main", { "other.txt": "moved on" });
  for (const name of names) await api.tasks.sync.mutate(name);
  expect(await submit(names[0])).toMatchObject({ status: "submitted", journal: [] });
  await submit(names[1]);
  await poll();
  expect(await api.tasks.show.query(names[1])).toMatchObject({
    journal: [],
    pull_request: { state: "opening", problem: expect.stringContaining("STAGE in the message") },
  });
});

test("a new CI definition is protected, and is not pushed until that very content is approved", async () => {
  const { repo, project } = await addProject();
  const name = await bench.start(project, committing({ [WORKFLOW]: "one" }), { code: "work" });
  const approve = () => api.tasks.approve.mutate({ ...name, files: [{ path: WORKFLOW }] }).then(settle);
  expect(await api.tasks.show.query(name)).toMatchObject({
    status: "conflict",
    protected_files: [{ path: WORKFLOW }],
  });
  expect((await refusalOf(submit(name))).reasons).toMatchObject([
    { code: "protected_files", message: expect.stringContaining(WORKFLOW) },
  ]);
  expect(await everything(repo)).not.toContain(WORKFLOW);
  await approve();
  await submit(name);

  await work(name, committing({ [WORKFLOW]: "two" }));
  await poll();
  expect(await repo.git("show", `lazy/work:${WORKFLOW}`)).toBe("one");
  expect((await api.tasks.show.query(name)).pull_request.problem).toContain(WORKFLOW);
  expect(JSON.stringify(repo.comments), "the status is that of an older commit").toContain(
    "not on its pull request yet",
  );
  await approve();
  expect(await repo.git("show", `lazy/work:${WORKFLOW}`)).toBe("two");
});

test("an automatic submit waits for the approval, and a workflow that a person pushed holds no push", async () => {
  const { repo, project } = await addProject({}, "[forge]\nauto_submit = true\n");
  const name = await bench.start(
    project,
    async ({ folder, token }) => {
      await commitFiles(folder, { ".gitlab-ci.yml": "one" });
      await mcpClient(server.url, token).call("lazy_final");
    },
    { code: "work" },
  );
  await poll();
  expect([repo.pulls, await repo.git("branch", "--list", "lazy/*")]).toEqual([[], ""]);
  await api.tasks.approve.mutate({ ...name, files: [{ path: ".gitlab-ci.yml" }] });
  await settle();
  expect(repo.pulls).toHaveLength(1);

  await repo.push("lazy/work", { [WORKFLOW]: "by hand" });
  await poll();
  await work(name, committing({ "more.txt": "more" }));
  expect(await repo.git("show", "lazy/work:more.txt")).toBe("more");
});

test("checks that have failed or not finished warn, though the forge does not require them", async () => {
  const { repo, name, show } = await submitted();
  const head = await repo.tip("lazy/work");
  repo.check(head, "lint", null);
  repo.check(head, "optional", "failure");
  await poll();
  const { accept_blockers, accept_warnings } = await show();
  expect([accept_blockers, codes(accept_warnings)]).toEqual([
    [],
    ["failed_checks", "pending_checks", "no_check"],
  ]);
  expect((await through(acceptTask(server, name))).warnings).toEqual(accept_warnings);
});
