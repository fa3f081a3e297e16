// @module-tag long
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { FINE_GRAINED } from "@lazy/testkit/github/permissions";
import { afterAll, afterEach, expect, test } from "vitest";

const hub = await startGithubBench();
const { server, github, bench, addProject, pass, settle, submitted, turn } = hub;
const { api } = server;
afterAll(() => hub.close());
afterEach(async () => {
  await hub.reset();
  expect(github.faults.splice(0)).toEqual([]);
});

const connect = (project: string, access?) =>
  api.github.connect.mutate({
    project,
    token: github.tokenFor("ana", access),
    api_url: `${github.url}/api/v3`,
  });
const willNotWork = async (project: string, access?) =>
  (await connect(project, access)).connection.will_not_work;
const withPermissions =
  (permissions) =>
  async ({ project }) =>
    void (await connect(project, { permissions }));

test("a fine-grained token reads CI through Actions, with its logs, and an idle poll stays free", async () => {
  const { repo, show } = await submitted("", withPermissions(FINE_GRAINED));
  const { sha } = repo.pulls[0].head;
  repo.status(sha, { context: "deploy", state: "success" });
  repo.check(sha, "lint", "success");
  expect(await hub.paidWhenIdle()).toEqual([]);
  repo.check(sha, "test", "failure", { log: "expected 2, got 3" });
  repo.check(sha, "broken.yml", "startup_failure");
  await hub.poll();
  expect((await show()).pull_request.checks.map(({ name, state }) => `${name} ${state}`).sort()).toEqual([
    "broken.yml failed",
    "deploy passed",
    "lint passed",
    "test failed",
  ]);
  await pass(10);
  expect(await turn()).toMatch(/Run it.*expected 2, got 3/s);
});

test("a token that may read neither checks nor Actions is a problem, and not a lack of checks", async () => {
  const { show } = await submitted("", withPermissions({ ...FINE_GRAINED, actions: undefined }));
  expect((await show()).pull_request.problem).toMatch(/403.*Actions/);
});

test("connecting says what each kind of token cannot do, and changes nothing", async () => {
  const { repo, project } = await addProject();
  const refs = await repo.git("for-each-ref");
  expect(await willNotWork(project)).toEqual([]);
  expect(await willNotWork(project, { scopes: ["repo"] })).toEqual([
    expect.stringMatching(/CI definition.*scope workflow/),
  ]);
  expect(await willNotWork(project, { permissions: FINE_GRAINED })).toEqual([
    expect.stringContaining("other apps' checks"),
    expect.stringMatching(/^Not tested.*Workflows/),
  ]);
  const permissions = { contents: "write", pull_requests: "read", statuses: "read" };
  const lacking = (await willNotWork(project, { permissions })).join("\n");
  for (const name of [
    "Pull requests: Read and write",
    "Issues: Read and write",
    "Commit statuses: Read and write",
    "Actions: Read-only",
  ])
    expect(lacking).toContain(name);
  expect(lacking).not.toContain("Contents");
  expect([await repo.git("for-each-ref"), repo.pulls, repo.issues, repo.statuses]).toEqual([
    refs,
    [],
    [],
    [],
  ]);
});

test("connecting or creating a project through an App names a permission that its installation lacks", async () => {
  const { project } = await addProject();
  const again = async () => (await api.github.connect.mutate({ project })).connection.will_not_work;
  expect(await again()).toEqual([]);
  const { manifest } = github.app;
  const { merge_queues: _, ...older } = manifest.default_permissions;
  github.app.manifest = { ...manifest, default_permissions: older };
  expect(await again()).toEqual([expect.stringContaining("Merge queues: Read-only")]);
  const { connection } = await api.github.connection.query({ project: (await addProject()).project });
  expect(connection.will_not_work).toEqual([expect.stringContaining("Merge queues: Read-only")]);
  github.app.manifest = manifest;
});

test("a push that GitHub refuses for a workflow says which permission to give", async () => {
  const { repo, name, show } = await submitted(
    "",
    withPermissions({ ...FINE_GRAINED, workflows: undefined }),
  );
  repo.nextPushChanges = ".github/workflows/ci.yml";
  await bench.resume(name, committing({ "more.txt": "x" }));
  await settle();
  expect((await show()).pull_request.problem).toContain("Workflows: Read and write");
});

test("a project that may not push adopts nothing, which would hold that work for every project on the repository", async () => {
  const { project, adopt } = await hub.begun();
  await connect(project, { permissions: { ...FINE_GRAINED, contents: "read" } });
  await expect(adopt()).rejects.toThrow(/cannot push.*Contents: Read and write/);
});
