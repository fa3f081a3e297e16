import { once } from "node:events";
import { mkdtemp, rename } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, createRepository, git } from "@lazy/testkit/repositories";
import { startSshServer } from "@lazy/testkit/ssh-server";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { landAccept } from "../landing/land-accept";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { api, engine, scratch } = server;
const bench = await engineBench(server);
const FILES = { "lazy.toml": commandAgent("true") };

const change = (project, input, as = api) => as.projects.changeOrigin.mutate({ project, ...input });
const refusal = async (...args) => (await refusalOf(change(...args))).message;
const shown = (project) => api.projects.origin.query({ project });
const signed = (url) => url.replace("://", `://me:${server.token}@`);

async function copyOf(source) {
  const folder = await mkdtemp(join(scratch, "copy-"));
  await git(folder, "clone", "--quiet", "--bare", source, ".");
  return folder;
}

/** A project whose origin is a hosted project's git address, with a token of its own. */
async function overHttp() {
  const upstream = await createHostedProject(server, newProjectName(), FILES);
  const origin = `${server.url}/git/${upstream}.git`;
  const token = await api.tokens.create.mutate({ name: upstream });
  const project = newProjectName();
  await api.projects.create.mutate({ project, origin, token: token.token });
  return { project, origin, token };
}

async function projectAdmin(project) {
  const member = await server.addMember("default", "member");
  await api.projects.setAdmin.mutate({ project, email: member.email, is_admin: true });
  return member.api;
}

test("a revoked token is named with the way out, and a project admin renews it on the operator's private host", async () => {
  const { project, origin, token } = await overHttp();
  const name = await bench.start(project, committing({ "a.txt": "a\n" }));
  await api.tokens.revoke.mutate(token);
  const wayOut = /refused the access token.*`lazy project origin`/;
  await expect(bench.accept(name)).rejects.toThrow(wayOut);
  expect((await refusalOf(api.tasks.start.mutate(await bench.create(project)))).message).toMatch(wayOut);
  const { checks } = await api.projects.doctor.query({ project });
  expect(checks.find(({ name }) => name === "Repository").message).toMatch(wayOut);

  const member = await server.addMember("default", "member");
  expect(await refusal(project, { token: server.token }, member.api)).toContain("needs the role admin");
  const admin = await projectAdmin(project);
  expect(await refusal(project, { origin: `${server.url}/other.git` }, admin)).toContain("private address");
  expect(await change(project, { token: `\uFEFF ${server.token}\r\n` }, admin)).toEqual({
    origin,
    credential: "token",
    public_key: null,
    can_push: true,
  });
  const { commit } = await bench.accept(name);
  expect(await git(scratch, "ls-remote", signed(origin), "main")).toContain(commit);
  const entry = await engine.db.auditEntry.findFirst({ where: { action: "project.origin_changed" } });
  expect(entry.detail).toBe(`${origin}; a new token`);
});

test("each failure has its own sentence, and changes nothing", async () => {
  const { project, origin } = await overHttp();
  const row = () => engine.db.project.findFirst({ where: { origin } });
  const before = await row();
  const viewer = await server.addMember("default", "viewer");
  for (const [input, words] of [
    [{ token: "wrong" }, "refused the access token"],
    [{ token: null }, "none was given"],
    [{ origin: `${server.url}/git/default/nothing.git` }, "Check the address"],
    [{ token: viewer.token }, "but not push to it"],
    [{ origin: "/tmp", token: "token" }, "needs an https origin"],
    [{ origin: "nonsense" }, "neither a git URL"],
    [{ token: server.token, seen_origin: "https://example.test/before.git" }, "just changed"],
    [{}, "Nothing to change"],
  ])
    expect(await refusal(project, input)).toContain(words);
  expect(await row()).toEqual(before);
});

test("the stored token goes to no other server", async () => {
  const { project } = await overHttp();
  const headers = [];
  const other = createServer((request, response) => {
    headers.push(request.headers.authorization);
    response.writeHead(401, { "www-authenticate": "Basic" }).end();
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void other.close());
  const origin = `http://127.0.0.1:${other.address().port}/r.git`;
  expect(await refusal(project, { origin })).toContain("for another host, and was not sent");
  expect(headers).toEqual([undefined]);
});

test("a project goes from HTTP to SSH, to a new key and back, and keeps no credential that it left", {
  tags: ["long"],
}, async () => {
  const { project, origin } = await overHttp();
  const ssh = await startSshServer(await copyOf(signed(origin)));
  onTestFinished(ssh.close);
  const first = await api.projects.createDeployKey.mutate({ project });
  const toSsh = { origin: ssh.url, deploy_key_id: first.id };
  expect(await refusal(project, toSsh)).toContain("Add a deploy key");
  ssh.authorised.push(first.public_key);
  expect(await change(project, toSsh)).toMatchObject({ public_key: first.public_key, can_push: true });

  const admin = await projectAdmin(project);
  const second = await admin.projects.createDeployKey.mutate({ project });
  ssh.authorised.splice(0, 1, second.public_key);
  await change(project, { deploy_key_id: second.id }, admin);
  expect(await refusal(project, { origin })).toContain("none was given");
  expect(await change(project, { origin, token: server.token })).toMatchObject({ credential: "token" });
  expect(await engine.db.deployKey.count({ where: { id: { in: [first.id, second.id] } } })).toBe(0);
});

test("an unrelated, empty or outdated repository is refused, and a moved one takes a running turn's work", async () => {
  const { project, origin } = await createProject(server);
  const outdated = await copyOf(origin);
  await bench.accept(await bench.start(project, committing({ "a.txt": "a\n" })));
  const to = (origin) => refusal(project, { origin });
  expect(await to(await createRepository(scratch, { other: "other\n" }))).toContain("shares no history");
  expect(await to(await createRepository(scratch, {}))).toContain("is empty");
  expect(await to(outdated)).toContain("lacks work that this project has in main");

  const moved = `${origin}-moved`;
  const name = await bench.start(project, async (worktree) => {
    await rename(origin, moved);
    await git(moved, "branch", "--move", "trunk");
    await commitFiles(moved, { "later.txt": "later\n" });
    await change(project, { origin: moved });
    await committing({ "b.txt": "b\n" })(worktree);
  });
  expect((await bench.accept(name)).commit).toBe(await git(moved, "rev-parse", "trunk"));
});

test("a hosted project moves only to an origin that has all its branches and tags", {
  tags: ["long"],
}, async () => {
  const project = await createHostedProject(server, newProjectName(), FILES);
  const hosted = signed(`${server.url}/git/${project}.git`);
  expect(await refusal(project, { token: "token" })).toContain("Lazy hosts this project");
  const origin = await copyOf(hosted);
  const name = await bench.start(project, committing({ "a.txt": "a\n" }));
  await git(origin, "push", hosted, "main:refs/heads/release", "main:refs/tags/v1");
  expect(await refusal(project, { origin })).toMatch(/lacks work .* release.*v1/);
  await git(origin, "branch", "release", "main");
  await git(origin, "tag", "v1", "main");
  await change(project, { origin });
  expect((await bench.accept(name)).commit).toBe(await git(origin, "rev-parse", "main"));
});

test("a landing accept holds a move back, unless it waits for an origin that is gone", {
  tags: ["long"],
}, async () => {
  const { project, origin } = await createProject(server);
  const next = await copyOf(origin);
  const name = await bench.start(project, committing({ "a.txt": "a\n" }));
  const { id } = await api.tasks.accept.mutate(name);
  // As a worker leaves it that died after it had stored its push.
  const [onto, top] = [await git(origin, "rev-parse", "main"), (await api.tasks.show.query(name)).head];
  await engine.db.accept.update({ where: { id }, data: { begunAt: new Date(), onto, top, commit: top } });
  expect(await refusal(project, { origin: next })).toContain("An accept is landing");
  expect((await shown(project)).origin).toBe(origin);

  await rename(origin, `${origin}-gone`);
  expect(await landAccept(engine, id)).not.toBe("done");
  await change(project, { origin: next });
  expect(await landAccept(engine, id)).toBe("done");
  expect(await git(next, "rev-parse", "main")).toBe(top);
});

test("a move is refused if a neighbour's task there follows the same branch", {
  tags: ["long"],
}, async () => {
  const { project, origin } = await createProject(server);
  await git(origin, "switch", "--quiet", "--create", "topic");
  await commitFiles(origin, { "topic.txt": "topic\n" });
  await git(origin, "switch", "--quiet", "main");
  const [neighbour, next] = [newProjectName(), await copyOf(origin)];
  await api.projects.create.mutate({ project: neighbour, origin: next });
  for (const one of [project, neighbour]) await api.tasks.adopt.mutate({ project: one, source: "topic" });
  expect(await refusal(project, { origin: next })).toContain("has a task on topic");
});
