import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { refusalOf } from "@lazy/testkit/api-client";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { servedProject } from "@lazy/testkit/served-project";
import { markedSleep, startTask, startTestRunner } from "@lazy/testkit/test-runner";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startPreviews } from "./listener";

const server = await startTestServer({ env: { LAZY_PREVIEW_PORT: "0" } });
const listener = await startPreviews(server.engine, server.engine.env.previews);
const runner = startTestRunner(server, { slots: 1 });
afterAll(async () => {
  await runner.stop();
  listener.stop();
  await server.close();
});
const lazy = lazyCommand({ HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token });

function send(url, { body = "", headers = {}, method = "GET" } = {}) {
  const { host, port, pathname, search } = new URL(url);
  return request({
    host: "127.0.0.1",
    port,
    path: pathname + search,
    method,
    headers: { host, ...headers },
  }).end(body);
}

async function get(url, options) {
  const [response] = await once(send(url, options), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function servedTask(command, files = {}) {
  const { project } = await createProject(server, { ...servedProject(command), ...files });
  const task = await startTask(server, project);
  const { services } = await task.settled();
  return { task, project, labels: services.map(({ url }) => url.split("/").at(-1)) };
}

async function enter({ api }, label) {
  let preview = await api.previews.enter.mutate({ label });
  while (!preview.enter) preview = await api.previews.enter.mutate({ label, id: preview.id });
  const cookie = (await get(preview.enter)).headers["set-cookie"][0].split(";")[0];
  return { ...preview, cookie, origin: new URL(preview.enter).origin };
}

test("a service is served from the task's latest commit, to members, with none of Lazy's cookies", async () => {
  const { task, project, labels } = await servedTask();
  const printed = await lazy(["url", task.id, "--project", project]);
  expect(printed).toMatchObject({ code: 0, stdout: `${server.url}/-/preview/${labels[0]}\n` });
  const member = await server.addMember("default", "member");
  const { origin, cookie, enter: link } = await enter(member, labels[0]);
  expect((await get(origin, { headers: { cookie } })).body).toContain("Shop of turn 1");

  const body = "x".repeat(3_000_000);
  const headers = { cookie: `lazy-session-3000=s; ${cookie}; cart=0`, origin };
  const echoed = await get(`${origin}/echo`, { method: "POST", body, headers });
  expect(echoed).toMatchObject({
    status: 201,
    headers: { location: `${origin}/next`, "set-cookie": ["cart=1; Path=/"] },
  });
  expect(JSON.parse(echoed.body)).toMatchObject({
    body,
    headers: { host: "localhost:3000", cookie: "cart=0" },
  });
  expect((await get(`${link}&path=//elsewhere.test/`)).headers.location).toBe(origin);

  const docs = await enter(member, labels[1]);
  expect(await get(docs.origin, { headers: { cookie: docs.cookie } })).toMatchObject({ status: 502 });
  const ticket = new URL(link).searchParams.get("ticket");
  for (const refused of [
    {},
    { cookie: docs.cookie },
    { cookie: `lazy-preview=${ticket}` },
    { cookie, origin: docs.origin },
  ])
    expect((await get(origin, { headers: refused })).status).toBe(403);
  const viewer = await server.addMember("default", "viewer");
  expect((await refusalOf(enter(viewer, labels[0]))).code).toBe("forbidden");

  // The one slot is free for a turn while the services run.
  await task.unblock();
  await enter(member, labels[0]);
  expect((await get(origin, { headers: { cookie } })).body).toContain("Shop of turn 2");

  const upgrade = { cookie, connection: "Upgrade", upgrade: "websocket", "sec-websocket-key": "key" };
  const [, socket] = await once(send(origin, { headers: upgrade }), "upgrade");
  const closed = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  socket.write(Buffer.from("\x81\x82\0\0\0\0hi", "latin1"));
  expect(String((await once(socket, "data"))[0])).toContain("echo hi");
  await server.api.teams.removeMember.mutate({ team: "default", email: member.email });
  await closed;
  expect((await get(origin, { headers: { cookie } })).status).toBe(403);
});

test("a preview outlives thousands of requests, finished or given up", async () => {
  const { labels } = await servedTask();
  const { origin, cookie } = await enter(server, labels[0]);
  const visit = async () => expect((await get(origin, { headers: { cookie } })).status).toBe(200);
  const giveUp = async () => {
    const upgrade = { cookie, connection: "Upgrade", upgrade: "websocket", "sec-websocket-key": "key" };
    const sent = send(origin, { headers: upgrade });
    sent.on("response", ({ statusCode }) => sent.destroy(new Error(`It answered ${statusCode}.`)));
    (await once(sent, "upgrade"))[1].resetAndDestroy();
  };
  for (const act of [visit, giveUp])
    for (let round = 0; round < 40; round++) await Promise.all(Array.from({ length: 50 }, act));
  await visit();
});

test.each([
  ["downloads", "/large", {}],
  ["uploads", "/slow", { method: "POST", body: Buffer.alloc(16_000_000) }],
])("a preview outlives 1,500 large %s that are given up", { tags: ["long"] }, async (_, path, options) => {
  const { labels } = await servedTask();
  const { origin, cookie } = await enter(server, labels[0]);
  const giveUp = async () => {
    const sent = send(origin + path, { ...options, headers: { cookie } }).on("error", () => {});
    const [response] = await once(sent, "response");
    response.on("error", () => {});
    // Lets the buffers on the way fill up.
    await setTimeout(200);
    sent.socket.resetAndDestroy();
    expect(response.statusCode).toBe(200);
  };
  for (let round = 0; round < 60; round++) await Promise.all(Array.from({ length: 25 }, giveUp));
  expect((await get(origin, { headers: { cookie } })).status).toBe(200);
});

test("services stop when idle, leave no process, and a later visit leads to the page that starts them", async () => {
  const sleep = markedSleep();
  const { labels } = await servedTask(`${sleep.command} & node server.mjs &`);
  const { origin, cookie } = await enter(server, labels[0]);
  expect(sleep.isRunning()).toBe(true);
  const { env } = server.engine;
  const usual = env.previewIdleMs;
  onTestFinished(() => Object.assign(env, { previewIdleMs: usual }));
  env.previewIdleMs = 1000;
  await expect.poll(sleep.isRunning).toBe(false);
  const headers = { cookie, "sec-fetch-dest": "document" };
  await expect
    .poll(async () => (await get(`${origin}/cart?id=1`, { headers })).headers.location)
    .toBe(`${server.url}/-/preview/${labels[0]}?path=%2Fcart%3Fid%3D1`);
});

test("a service that cannot be opened says why", async () => {
  const { task, project } = await servedTask("echo No such package; exit 7");
  const url = (...args) => lazy(["url", ...args, "--project", project]);
  expect(await url(task.id)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/start_services_cmd exited with code 7.\nNo such package/),
  });
  expect((await url(task.id, "api")).stderr).toContain("Choose one of web, docs.");
  await server.api.tasks.create.mutate({ project, goal: "Later" });
  expect(await url("later")).toMatchObject({ code: 3, stderr: expect.stringContaining("Start it first") });
});

test("a preview has the content of files in Git LFS", { tags: "long" }, async () => {
  const { task, labels } = await servedTask(undefined, {
    ".gitattributes": "title.txt filter=lfs\n",
    "title.txt": "",
  });
  expect(await task.git("show", `${(await task.show()).head}:title.txt`)).toContain("oid sha256:");
  const { origin, cookie } = await enter(server, labels[0]);
  expect((await get(origin, { headers: { cookie } })).body).toContain("Shop of turn 1");
});

test("a service runs on the snapshot that its task's turn built", async () => {
  const files = servedProject("cp made/title title.txt; node server.mjs");
  const install = "mkdir made; od -An -N8 -tx8 /dev/urandom | tr -d ' \\n' | tee made/title";
  const toml = `${files["lazy.toml"]}[automation]\ninstall = ${JSON.stringify(install)}`;
  const { task, labels } = await servedTask(undefined, { "lazy.toml": toml });
  const { origin, cookie } = await enter(server, labels[0]);
  const [built] = /^[0-9a-f]{16}/.exec(await task.printed());
  expect((await get(origin, { headers: { cookie } })).body).toContain(built);
});
