import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { LIMITS } from "@lazy/core/limits";
import { listHashedFiles } from "@lazy/git/hashed-files";
import { startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { attachedFolder } from "../../kernel/files/file-store";

const SECRET = "plänted-secret-0123456789";
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { api, engine } = server;
const { project } = await createProject(server);
await api.projects.setVariable.mutate({ project, name: "TOKEN", value: SECRET });
await api.settings.save.mutate({ project, toml: 'review.mode = "off"' });

const get = (url, headers = {}) =>
  fetch(url, { headers: { authorization: `Bearer ${server.token}`, ...headers } });

async function start(fields = {}, inProject = project) {
  const { name, run } = await startByHand(server, inProject, fields);
  const files = async () => (await api.tasks.show.query(name)).evidence.files;
  const file = async (called) => (await files()).find((one) => one.name === called);
  const bytesOf = async (called) => Buffer.from(await (await get((await file(called)).url)).arrayBuffer());
  const folder = attachedFolder(engine.env, run.project.id, run.task.id);
  const end = async () => {
    while (await run.finish());
  };
  return { name, run, files, file, bytesOf, folder, end };
}

test("a file's kind comes from its content, and nothing is served as a page", async () => {
  const { run, file } = await start();
  const text = ["text", "text/plain; charset=utf-8", "inline"];
  const other = ["other", "application/octet-stream", "attachment"];
  for (const [name, content, expected] of [
    ["picture.html", PNG, ["image", "image/png", "inline"]],
    ["page.png", "<!doctype html><script>alert(1)</script>", text],
    ["drawing.svg", '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>', text],
    ["both.gif", "GIF89a<script>alert(1)</script>", text],
    ["legacy.log", Buffer.from("Le café est prêt, and the rest of this line is plain.\n", "latin1"), text],
    ["paper.pdf", "%PDF-1.4\n", other],
    ['ü "odd"; 100%#?.bin', Buffer.concat([Buffer.from([1, 2, 3]), Buffer.alloc(99)]), other],
  ]) {
    expect(await run.attach(name, content)).toEqual({});
    const { kind, url } = await file(name);
    const response = await get(url);
    const header = (key) => response.headers.get(key);
    expect([kind, header("content-type"), header("content-disposition").split(";")[0]], name).toEqual(
      expected,
    );
    expect(header("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
    expect(header("x-content-type-options")).toBe("nosniff");
    expect(Buffer.from(await response.arrayBuffer())).toEqual(Buffer.from(content));
  }
});

test("a range of a file is served, and an outsider learns nothing from its address", async () => {
  const { run, file } = await start();
  await run.attach("digits", "0123456789");
  const { url } = await file("digits");
  const answerTo = async (headers) => {
    const response = await get(url, headers);
    return [response.status, response.headers.get("content-range"), await response.text()];
  };
  expect(await answerTo({ range: "bytes=2-4" })).toEqual([206, "bytes 2-4/10", "234"]);
  expect(await answerTo({ range: "bytes=-2" })).toEqual([206, "bytes 8-9/10", "89"]);
  expect(await answerTo({ range: "bytes=10-" })).toEqual([416, "bytes */10", ""]);
  expect(await answerTo({ range: "nonsense" })).toEqual([200, null, "0123456789"]);
  expect(await answerTo({ "if-none-match": (await get(url)).headers.get("etag") })).toEqual([304, null, ""]);

  await api.teams.create.mutate({ team: "rivals" });
  const outsider = await server.addMember("rivals", "owner");
  const unknown = await get(`${server.url}/api/files/none`);
  expect(await answerTo({ authorization: `Bearer ${outsider.token}` })).toEqual([
    404,
    null,
    await unknown.text(),
  ]);
});

test("a secret is masked in text, a name and a caption, and a binary that holds one is refused", async () => {
  const { run, files, bytesOf, folder } = await start();
  const wide = (text) => Buffer.from(text, "utf16le");
  const lines = (word) => `a ${word} b\n`.repeat(30_000);
  await run.attach("long.log", lines(SECRET));
  await run.attach("le.log", wide(`\uFEFFa ${SECRET} €\r\n`));
  await run.attach("be.log", wide(`\uFEFFa ${SECRET} €\r\n`).swap16());
  await run.attach(`${SECRET}.txt`, "text", { caption: `With ${SECRET}` });
  expect(String(await bytesOf("long.log")) === lines("***")).toBe(true);
  for (const name of ["le.log", "be.log"]) expect(String(await bytesOf(name))).toBe("a *** €\r\n");

  for (const parts of [
    [PNG, Buffer.from(SECRET)],
    [PNG, wide(SECRET)],
    [randomBytes(300_001), wide(SECRET).swap16()],
    [Buffer.from(lines("plain")), wide(SECRET)],
  ])
    expect((await run.attach("leak", Buffer.concat(parts))).error.message).toMatch(/secret TOKEN.*not kept/);
  expect((await files()).at(-1)).toMatchObject({ name: "***.txt", caption: "With ***" });
  expect([(await listHashedFiles(folder)).length, readdirSync(join(folder, "../tmp"))]).toEqual([3, []]);
});

test("an upload acts once under its key, and a name's next file replaces it, bytes and all", async () => {
  const { run, files, bytesOf, folder, end } = await start();
  await Promise.all([1, 2].map(() => run.attach("a/log", "first", { key: "one" })));
  const [first] = await files();
  await run.attach("b/log", "second", { key: "two" });
  await run.attach("a/log", "first", { key: "one" });
  expect([(await files()).length, String(await bytesOf("log"))]).toEqual([1, "second"]);
  expect(await run.tools.call("lazy_attach", { path: "b/log", caption: "A file" }, "two")).toEqual({
    attached: true,
    name: "log",
    kind: "text",
    bytes: 6,
    replaced: true,
  });
  expect((await get(first.url)).status).toBe(404);
  expect(await listHashedFiles(folder)).toMatchObject([{ size: 6 }]);
  await end();
  expect((await run.attach("late", "text")).error.code).toBe("unauthenticated");
});

test("a file stays current when what the worktree held is committed, and no longer", async () => {
  const { run, file } = await start();
  await run.write({ "README.md": "New\n", "page.html": "one", "scratch.png": "x" });
  await run.save();
  await run.attach("shown", PNG);
  expect(await file("shown")).toMatchObject({ head: run.branch.head, uncommitted: true, outdated: false });
  await run.git("clean", "-f", "scratch.png");
  await run.git("add", ".");
  await run.git("commit", "-m", "All of it");
  await run.save();
  await run.git("commit", "--amend", "-m", "Other words");
  await run.save();
  expect((await file("shown")).outdated).toBe(false);

  await run.commit({ "page.html": "two" });
  await run.write({ "README.md": "Staged for the picture\n" });
  await run.save();
  await run.attach("staged", PNG);
  expect([(await file("shown")).outdated, (await file("staged")).outdated]).toEqual([true, false]);
  await run.git("checkout", "README.md");
  await run.save();
  expect((await file("staged")).outdated).toBe(true);
});

test("a parent lists its subtasks' files, which no sibling outdates, and a closed one's are left out", {
  tags: "long",
}, async () => {
  const parent = await start({ code: "parent" });
  await parent.run.attach("own", PNG);
  await parent.end();
  const children = [];
  for (const code of ["first", "second", "closed"]) {
    const child = await start({ code, parent: "parent" });
    await child.run.commit({ [code]: code });
    await child.run.save();
    await child.run.attach("page.png", PNG);
    await child.end();
    children.push(child.name);
  }
  await api.tasks.close.mutate({ ...children[2], reason: "Not needed" });
  await acceptTask(server, children[0]);
  await api.tasks.sync.mutate(children[1]);
  const synced = await api.tasks.show.query(children[1]);
  expect(synced.head).not.toBe(synced.evidence.files[0].head);
  expect(await parent.files()).toMatchObject([
    { task: "parent", outdated: true },
    { task: "first", outdated: false, unaccepted: false },
    { task: "second", outdated: false, unaccepted: true },
  ]);
  await api.tasks.reopen.mutate({ ...children[0], reason: "There is more to do" });
  expect((await parent.files())[1]).toMatchObject({ task: "first", outdated: true, unaccepted: true });
});

test("a separate reviewer attaches beside the author, and an ask cannot attach", {
  tags: "long",
}, async () => {
  const { name, run, files, end } = await start({ review: "separate" });
  await run.commit({ made: "made" });
  await run.save();
  await run.attach("page.png", PNG);
  await run.tools.call("lazy_final");
  await end();
  const reviewer = (await takeTurn(server)).run;
  await reviewer.attach("page.png", PNG);
  await reviewer.tools.call("lazy_review_verdict", {
    verdict: "clean",
    findings: [],
    security: "Fine.",
    data_integrity: "Fine.",
  });
  while (await reviewer.finish());
  await api.tasks.ask.mutate({ ...name, question: "Why?" });
  expect((await (await takeTurn(server)).run.attach("more", "text")).error.code).toBe("forbidden");
  expect(await files()).toMatchObject([
    { turn: 1, by_reviewer: false, outdated: false },
    { turn: 2, by_reviewer: true, outdated: false },
  ]);
});

test("past the count or the caption's length a file is refused, but one can still be replaced", async () => {
  const { run } = await start();
  const caption = "x".repeat(LIMITS.captionChars + 1);
  expect((await run.attach("log", "text", { caption })).error.message).toMatch(/caption: the limit is 1000/);
  await run.attach("log", "text");
  const { id: _, ...row } = await engine.db.attachedFile.findFirst({ where: { taskId: run.task.id } });
  const data = Array.from({ length: LIMITS.attachedFiles - 1 }, (_, at) => ({ ...row, name: `log-${at}` }));
  await engine.db.attachedFile.createMany({ data });
  expect((await run.attach("more", "text")).error.message).toMatch(/may have 200 attached files/);
  expect(await run.attach("log", "newer")).toEqual({});
});

test("files count against the project's room, are exported, and go with the project", {
  tags: "long",
}, async () => {
  const own = (await createProject(server)).project;
  const { run, folder, end } = await start({ code: "heavy" }, own);
  engine.env.repositoryMb = 1;
  onTestFinished(() => {
    engine.env.repositoryMb = null;
  });
  const content = "unmistakable\n".repeat(50_000);
  expect(await run.attach("first.log", content)).toEqual({});
  const { error } = await run.tools.call("lazy_attach", { path: "second.log", caption: "More" });
  expect(error.wanted_file.max_bytes).toBeLessThan(2 ** 20 - content.length);
  expect((await run.attach("second.log", content)).error.message).toMatch(
    /room for .* KB.*LAZY_REPOSITORY_MB/,
  );
  await end();

  const archive = String(
    gunzipSync(await (await get(`${server.url}/api/export?project=${own}`)).arrayBuffer()),
  );
  expect([archive.includes("tasks/heavy.files/first.log"), archive.includes(content)]).toEqual([true, true]);
  expect(existsSync(folder)).toBe(true);
  await api.projects.delete.mutate({ project: own, confirm: own });
  await expect.poll(() => existsSync(folder)).toBe(false);
});
