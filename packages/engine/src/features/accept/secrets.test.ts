// @module-tag long

import { refusalOf } from "@lazy/testkit/api-client";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { LFS_RULE, objectOf, pointerTo, signedGitUrl } from "@lazy/testkit/lfs";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { storeFile } from "../../kernel/files/file-store";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "3600000" } });
afterAll(() => server.close());
const { api } = server;
const SECRET = "npm_Zk3/vQ8+wR1tY6uP0aS5dF2gH7jL4xC9";
const NPMRC = `//registry.example.test/:_authToken=${SECRET}\n`;

async function projectWithSecret(files = {}) {
  const made = await createProject(server, files);
  await api.projects.setVariable.mutate({ project: made.project, name: "NPM_TOKEN", value: SECRET });
  return made;
}
const codes = (reasons) => reasons.map(({ code }) => code);
const blockers = async (name) => codes((await api.tasks.show.query(name)).accept_blockers);
const everything = (origin) => git(origin, "log", "--all", "--patch");

test("a committed secret is named to the agent in the same turn, holds the accept on every surface, and is masked in the diff", async () => {
  const { project, origin } = await projectWithSecret();
  const { name, run } = await startByHand(server, project);
  const head = await run.commit({ ".npmrc": NPMRC }, `Use ${SECRET}`);
  const step = await run.finish();
  expect(step).toMatchObject({ name: "secret", prompt: expect.stringContaining("NPM_TOKEN in .npmrc") });
  expect(await run.finish()).toBeNull();

  const task = await api.tasks.show.query(name);
  const builder = mcpClient(server.url, server.token);
  const input = { project, task_id: name.task };
  expect(codes(task.accept_blockers)).toEqual(["secret"]);
  expect((await refusalOf(acceptTask(server, name))).reasons).toEqual(task.accept_blockers);
  expect((await builder.call("lazy_accept", { ...input, override: ["secret"] })).error.reasons).toEqual(
    task.accept_blockers,
  );
  await api.changes.saveComment.mutate({
    ...name,
    path: ".npmrc",
    side: "new",
    commit: head,
    from: 1,
    to: 1,
    text: "No",
  });
  const shown = [
    step,
    task,
    await api.tasks.patch.query(name),
    await api.changes.file.query({ ...name, commit: head, path: ".npmrc" }),
    await builder.call("lazy_diff", input),
    await api.changes.comments.query({ ...name, base: task.base, head }),
  ];
  expect(JSON.stringify(shown)).not.toContain(SECRET);
  expect(shown[2].patch).toContain("+//registry.example.test/:_authToken=***\n");
  expect(await everything(origin)).not.toContain(SECRET);

  expect(await acceptTask(server, { ...name, override: ["secret"] })).toMatchObject({ overrode: ["secret"] });
  expect(await git(origin, "show", "main:.npmrc")).toContain(SECRET);
});

test.each([
  ["in base64, wrapped", Buffer.from(`ci:${SECRET}`).toString("base64").replace(/.{20}/g, "$&\n")],
  ["in a URL", `https://ci:${encodeURIComponent(SECRET)}@example.test`],
  ["deep in a binary file", Buffer.concat([Buffer.alloc(3 * 1024 ** 2 - 9), Buffer.from(SECRET)])],
])("a secret %s holds the accept", async (_, content) => {
  const { project } = await projectWithSecret();
  expect(await blockers(await finishedTask(server, project, { file: content }))).toEqual(["secret"]);
});

test("a secret in a Git LFS object holds the accept, though it was set after the turn", async () => {
  const { project } = await createProject(server, LFS_RULE);
  const { id } = await server.engine.db.project.findFirstOrThrow({ where: { slug: project.split("/")[1] } });
  await storeFile(server.engine.env, id, objectOf(NPMRC), [Buffer.from(NPMRC)]);
  const name = await finishedTask(server, project, { "dump.bin": pointerTo(NPMRC) });
  expect(await blockers(name)).toEqual([]);
  await api.projects.setVariable.mutate({ project, name: "NPM_TOKEN", value: SECRET });
  expect((await refusalOf(acceptTask(server, name))).reasons).toMatchObject([
    { code: "secret", message: expect.stringContaining("NPM_TOKEN in dump.bin") },
  ]);
});

test("a squash lands when only the history holds the secret, and its message is masked", async () => {
  const { project, origin } = await projectWithSecret();
  const { name, run } = await startByHand(server, project, { goal: `Rotate ${SECRET}`, code: "rotate" });
  await run.commit({ ".npmrc": NPMRC });
  await run.finish(`It was ${SECRET}.`);
  await run.commit({ ".npmrc": "//registry.example.test/:_authToken=$NPM_TOKEN\n" });
  await run.finish();
  expect(codes((await acceptTask(server, name)).warnings)).toEqual(["secret_in_history", "no_check"]);
  expect(await everything(origin)).not.toContain(SECRET);
  expect(await git(origin, "log", "-1", "--format=%B")).toMatch(/^Rotate \*\*\*\n\nIt was \*\*\*\./);
});

test("a file that already holds a secret on the target may be edited and moved, but not copied", async () => {
  const padded = `${NPMRC}${"# a comment\n".repeat(20)}`;
  const { project, origin } = await projectWithSecret({ ".npmrc": padded });
  const { name, run } = await startByHand(server, project);
  await run.commit({ ".npmrc": null, "app/.npmrc": `${padded}fund=false\n` });
  expect(await run.finish()).toBeNull();
  await commitFiles(origin, { "other.txt": "moved on" });
  expect(await api.tasks.show.query(name)).toMatchObject({
    accept_blockers: [],
    accept_warnings: [{ code: "no_check" }],
  });
  expect(await blockers(await finishedTask(server, project, { "copy.txt": padded }))).toEqual(["secret"]);
});

test("a driver cannot accept a child's secret into its cluster", async () => {
  const { project } = await projectWithSecret();
  const { run: driver } = await startByHand(server, project, { type: "cluster" });
  const task_id = (await driver.tools.call("lazy_create", { goal: "Part" })).code;
  await driver.tools.call("lazy_start", { task_id });
  const { run } = await takeTurn(server);
  await run.commit({ ".npmrc": NPMRC });
  while (await run.finish());
  const { error } = await driver.tools.call("lazy_accept", { task_id, reason: "Fine", override: ["secret"] });
  expect(codes(error.reasons)).toEqual(["secret"]);
});

test("a viewer's clone has no task's branch once the project has a secret, not even by its commit's id", async () => {
  const { project } = await createProject(server);
  const { head, branch } = await api.tasks.show.query(
    await finishedTask(server, project, { ".npmrc": NPMRC }),
  );
  const viewer = signedGitUrl(server, project, (await server.addMember("default", "viewer")).token);
  expect(await git(server.scratch, "ls-remote", viewer)).toContain(branch);

  await api.projects.setVariable.mutate({ project, name: "NPM_TOKEN", value: SECRET });
  await git(server.scratch, "clone", "--quiet", viewer, "viewers-clone");
  const clone = `${server.scratch}/viewers-clone`;
  expect(await git(clone, "ls-files")).toContain("README.md");
  expect(await everything(clone)).not.toContain(SECRET);
  await expect(git(clone, "fetch", "origin", head)).rejects.toThrow();
  await git(clone, "fetch", signedGitUrl(server, project, server.token), branch);
  expect(await git(clone, "rev-parse", "FETCH_HEAD")).toBe(head);
});

test("a secret in a file's name holds the accept, and neither a diff nor a search gives one away", async () => {
  const { project } = await projectWithSecret();
  const value = "tok_4Fq9zR27LmXw";
  await api.projects.setVariable.mutate({ project, name: "PAY_TOKEN", value });
  const { name, run } = await startByHand(server, project);
  await run.commit({ [`cache-${value}.json`]: "cached\n" }, `Cache ${value} here`);
  while (await run.finish());

  const task = await api.tasks.show.query(name);
  expect(task.accept_blockers).toMatchObject([
    { code: "secret", message: expect.stringContaining("PAY_TOKEN in cache-***.json") },
  ]);
  const changes = await api.tasks.changes.query(name);
  const one = await api.tasks.patch.query({ ...name, path: changes.files[0].path });
  expect(one.patch).toContain("+cached");
  expect(JSON.stringify([task, changes, one, await api.tasks.patch.query(name)])).not.toContain(value);
  expect(await api.changes.sinceReview.query(name)).toEqual(changes);
  const found = async (query) =>
    JSON.stringify(await api.search.tasks.query({ project, query })).includes(task.id);
  expect([await found("cache"), await found(value.slice(0, 8))]).toEqual([true, false]);
});

test("a secret in the name of a rescued file is masked", async () => {
  const { project } = await createProject(server);
  const value = "tok_8Hs2cV61NbQe";
  await api.projects.setVariable.mutate({ project, name: "PAY_TOKEN", value });
  const { name, run } = await startByHand(server, project);
  await run.commit({ "a.txt": "a\n" });
  while (await run.finish());
  await run.commit({ [`cache-${value}.json`]: "cached\n" });
  await run.runner.rescue.mutate({ lease: run.lease, worktree: await run.push() });

  const task = await api.tasks.show.query(name);
  expect(JSON.stringify(task)).not.toContain(value);
  expect(task.rescued_work).toMatchObject([{ paths: ["cache-***.json"] }]);
});

test("a secret in the name of a protected file is masked, and the file is approved by the name that is shown", async () => {
  const { project } = await projectWithSecret();
  const name = await finishedTask(server, project, { [`.github/workflows/${SECRET}.yml`]: "on: push\n" });
  const task = await api.tasks.show.query(name);
  expect(codes(task.accept_blockers)).toEqual(["secret", "protected_files"]);
  expect(JSON.stringify([task.protected_files, task.accept_blockers])).not.toContain(SECRET);

  await acceptTask(server, { ...name, override: ["secret"], approve_files: task.protected_files });
  expect((await api.tasks.show.query(name)).status).toBe("complete");
});
