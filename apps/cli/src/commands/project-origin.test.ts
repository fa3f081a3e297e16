// @module-tag long
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { startGitea } from "@lazy/testkit/gitea";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { newProjectName } from "@lazy/testkit/projects";
import { commandAgent, createRepository, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const [server, gitea] = await Promise.all([startTestServer(), startGitea()]);
afterAll(() => Promise.all([server.close(), gitea.close()]));
const bench = await engineBench(server);
const { PATH } = process.env;
const cli = lazyCommand({ PATH, HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token });

/** Gitea manages tokens only under basic authentication. */
async function tokens(method, path, body?) {
  const response = await fetch(`${gitea.url}/api/v1/users/${gitea.token.split(":")[0]}/tokens${path}`, {
    method,
    headers: { authorization: `Basic ${btoa(gitea.token)}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  expect(response.ok).toBe(true);
  return response.status === 204 ? null : response.json();
}
const newToken = (scope = "write") =>
  tokens("POST", "", {
    name: crypto.randomUUID(),
    scopes: [`${scope}:repository`, "write:issue", "read:user"],
  });

async function onGitea() {
  const repository = await gitea.createRepository();
  const clone = await createRepository(server.scratch, { "lazy.toml": commandAgent("true") });
  await git(clone, "push", "--quiet", repository.signedUrl, "main");
  const [project, token] = [newProjectName(), await newToken()];
  await server.api.projects.create.mutate({ project, origin: repository.url, token: token.sha1 });
  const { task } = await bench.start(project, committing({ "a.txt": "a\n" }), { code: "work" });
  const lazy = (args, options?) => cli([...args, "--project", project], options);
  return { repository, project, task, token, lazy };
}

test("a token that Gitea has revoked strands nothing once it is replaced", async () => {
  const { repository, token, lazy } = await onGitea();
  const origin = (options, ...args) => lazy(["project", "origin", ...args], options);
  expect((await origin({ input: (await newToken("read")).sha1 })).stderr).toContain("but not push to it");
  await tokens("DELETE", `/${token.id}`);
  expect((await lazy(["accept", "work"])).stderr).toMatch(/refused the access token.*lazy project origin/s);

  for (const options of [{ input: "" }, { input: " \r\n" }, { terminal: true }]) {
    const { code, stdout, stderr } = await origin(options);
    expect([code === 0, stdout + stderr]).toEqual([false, expect.stringContaining("No token came")]);
  }
  expect((await origin({ input: "wrong" })).stderr).toContain("refused the access token");
  const { sha1 } = await newToken();
  const renewed = await origin({ input: `\uFEFF ${sha1} \r\n` }, repository.url);
  expect(renewed).toMatchObject({ code: 0, stdout: expect.stringMatching(/Credential +an access token\n$/) });
  const { commit } = JSON.parse((await lazy(["accept", "work", "--json"])).stdout);
  expect(await git(server.scratch, "ls-remote", repository.signedUrl, "main")).toContain(commit);
});

test("a pipe that stays open and silent ends the command, and changes nothing", async () => {
  const { repository, project, lazy } = await onGitea();
  const origin = repository.url.replace(/\.git$/, "");
  const { code, stderr } = await lazy(["project", "origin", origin], { input: null });
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining("< /dev/null")]);
  expect((await server.api.projects.origin.query({ project })).origin).toBe(repository.url);
});

test("a project follows a rename on Gitea with its token, and then moves to SSH with a new key", async () => {
  const { repository, lazy } = await onGitea();
  const name = `${repository.name}-renamed`;
  await gitea.api("PATCH", `/repos/${repository.name}`, { name: name.split("/")[1] });
  const renamed = (address) => address.replace(repository.name, name);
  expect((await lazy(["project", "origin", renamed(repository.url)], { terminal: true })).code).toBe(0);
  expect((await lazy(["project", "origin", "--no-credential"])).stderr).toContain("none was given");

  const toSsh = (...args) => lazy(["project", "origin", renamed(repository.sshUrl), ...args]);
  const { stdout, stderr } = await toSsh("--deploy-key");
  const [[key], [, id]] = [/ssh-ed25519 .*/.exec(stdout + stderr), /--deploy-key-id (\S+)/.exec(stderr)];
  const add = (read_only) => gitea.api("POST", `/repos/${name}/keys`, { title: "Lazy", key, read_only });
  const readOnly = await add(true);
  expect((await toSsh("--deploy-key-id", id)).stderr).toContain("Give the deploy key write access");
  await gitea.api("DELETE", `/repos/${name}/keys/${readOnly.id}`);
  await add(false);
  expect((await toSsh("--deploy-key-id", id)).stdout).toContain("a deploy key");
  expect((await lazy(["accept", "work"])).code).toBe(0);
});

test("a project that is connected to Gitea keeps its pull request through a new token and a rename", async () => {
  const { repository, project, token, lazy } = await onGitea();
  await server.api.github.connect.mutate({ project, forge: "gitea", token: token.sha1 });
  const submit = async () => JSON.parse((await lazy(["submit", "work", "--json"])).stdout);
  expect((await submit()).pull_request).toMatchObject({ number: 1, state: "open" });
  await tokens("DELETE", `/${token.id}`);
  expect((await lazy(["project", "origin"], { input: (await newToken()).sha1 })).code).toBe(0);

  const other = await gitea.createRepository();
  expect((await lazy(["project", "origin", other.url])).stderr).toContain("disconnect it first");
  await gitea.api("PATCH", `/repos/${repository.name}`, { name: "connected" });
  const renamed = repository.url.replace(/[^/]+$/, "connected.git");
  expect((await lazy(["project", "origin", renamed])).stdout).toContain("the connection to its forge");
  await bench.resume({ project, task: "work" }, committing({ "b.txt": "b\n" }));
  const { head, pull_request } = await submit();
  expect(pull_request).toMatchObject({ number: 1, state: "open", problem: null });
  const branch = await gitea.api(
    "GET",
    `/repos/${repository.name.split("/")[0]}/connected/branches/lazy/work`,
  );
  expect(branch.commit.id).toBe(head);
});
