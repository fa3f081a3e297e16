// @module-tag long

import { existsSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { LIMITS } from "@lazy/core/limits";
import { refusalOf } from "@lazy/testkit/api-client";
import { takeClock } from "@lazy/testkit/clock";
import { finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { mcpClient } from "@lazy/testkit/mcp-client";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { noisePicture, upload } from "@lazy/testkit/uploads";
import sharp from "sharp";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { runJob } from "../../jobs/run-job";
import { uploadsFolder } from "../../kernel/files/file-store";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" }, control: false });
afterAll(() => server.close());
const { api, engine } = server;
const clock = takeClock(server);
const { project } = await createProject(server);
await api.settings.save.mutate({ project, toml: 'review.mode = "off"\ndaemon.auto_resume = false' });
const key = "sk-unused-0123456789";
const model = await startModelServer({ key });
afterAll(() => model.close());
for (const provider of ["anthropic", "openai"])
  await api.teams.setModelKey.mutate({ team: "default", provider, key, endpoint: model.url });
const teammate = await server.addMember("default", "member");

const send = (name, content = name) => upload(server, project, name, content);
const ids = async (...names) => (await Promise.all(names.map((name) => send(name)))).map(({ id }) => id);
const get = (url, token = server.token) => fetch(url, { headers: { authorization: `Bearer ${token}` } });
const bytesAt = async (url) => Buffer.from(await (await get(url)).arrayBuffer());
const listed = ({ prompt }) => [...prompt.matchAll(/^- "(.*)" \(/gm)].map(([, name]) => name);
const conversation = { id: "session", archive: btoa("words") };
async function end(run) {
  await run.save({ conversation });
  while (await run.finish());
}
async function runDueJobs(name) {
  for (const { id, tries } of await engine.db.outbox.findMany({
    where: { job: name, dueAt: { lte: engine.now() } },
  }))
    await runJob(engine, { name, outboxId: id, tries });
}

test("two files of one name both survive, each byte for byte, and none is served as a page", async () => {
  const contents = [
    await noisePicture(),
    Buffer.from("<!doctype html><script>alert(1)</script>"),
    Buffer.from("\ufeffa;b\r\n", "utf16le"),
  ];
  const attachments = [];
  for (const content of contents) attachments.push((await send("../image.png", content)).id);
  const task = await api.tasks.create.mutate({ project, goal: "Look", attachments });
  expect(task.attachments).toMatchObject([
    { name: "image.png", kind: "image", on: "task", delivered_in_turn: null },
    { name: "image-2.png", kind: "text", picture_url: null },
    { name: "image-3.png", kind: "text" },
  ]);
  expect(await Promise.all(task.attachments.map(({ url }) => bytesAt(url)))).toEqual(contents);
  expect(Object.fromEntries((await get(task.attachments[1].url)).headers)).toMatchObject({
    "content-type": "text/plain; charset=utf-8",
    "content-disposition": expect.stringContaining("image-2.png"),
    "content-security-policy": expect.stringContaining("sandbox"),
  });
});

test("an empty file, an oversized one and the 101st are refused by name, and the words are kept", async () => {
  await expect(send("empty.log", "")).rejects.toMatchObject({
    message: expect.stringMatching(/^empty.log is empty/),
  });
  await expect(send("huge.log", Buffer.alloc(LIMITS.attachmentBytes + 1))).rejects.toMatchObject({
    code: "over_limit",
    message: expect.stringMatching(/^huge.log is .*25 MB/),
  });
  const name = await finishedTask(server, project, {});
  const [one, last] = await ids("one.log", "last.log");
  const row = await engine.db.upload.findUnique({ where: { id: one } });
  const copies = Array.from({ length: 99 }, () => ({ ...row, id: crypto.randomUUID() }));
  await engine.db.upload.createMany({ data: copies });
  await api.tasks.edit.mutate({ ...name, attachments: [one, ...copies.map(({ id }) => id)] });
  const refusal = await refusalOf(
    api.tasks.unblock.mutate({ ...name, feedback: "See this", attachments: [last] }),
  );
  expect(refusal.message).toMatch(/100 attachments, so there is no room for last.log/);
  expect(await api.tasks.show.query(name)).toMatchObject({
    turns: [{}],
    drafts: [{ text: "See this", attachments: [{ id: last }] }],
  });

  await api.tasks.edit.mutate({ ...name, remove_attachments: ["one-7.log"] });
  const sent = await api.tasks.unblock.mutate({ ...name, feedback: "See this", draft_id: refusal.draft_id });
  expect([sent.drafts, sent.attachments.at(-1)]).toMatchObject([
    [],
    { name: "last.log", on: "feedback", turn: 2 },
  ]);
  await end((await takeTurn(server)).run);
});

test("a model's copy of a picture is small and upright, and a damaged picture has none", async () => {
  const shown = async (content) => {
    const { picture_url } = await send("shot", content);
    return picture_url && bytesAt(picture_url);
  };
  const small = await noisePicture();
  expect(await shown(small)).toEqual(small);
  expect(await shown(small.subarray(0, 2000))).toBeNull();
  const large = await shown(await noisePicture(2400, 2400));
  expect(large.length).toBeLessThanOrEqual(LIMITS.pictureBytes);
  expect((await sharp(large).metadata()).width).toBeLessThanOrEqual(LIMITS.picturePixels);
  const tall = sharp({ create: { width: 900, height: 9000, channels: 3, background: "red" } });
  expect(await sharp(await shown(await tall.png().toBuffer())).metadata()).toMatchObject({
    format: "png",
    width: 200,
    height: 2000,
  });
  const turned = await sharp(small).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(await sharp(await shown(turned)).metadata()).toMatchObject({ width: 30, height: 40 });
});

test("a project's secret is masked in a log, and a binary file that holds one is refused by name", async () => {
  const value = "planted-secret-0123456789";
  await api.projects.setVariable.mutate({ project, name: "TOKEN", value });
  expect(String(await bytesAt((await send("run.log", `token=${value}\n`)).url))).toBe("token=***\n");
  await expect(
    send("dump.bin", Buffer.concat([Buffer.alloc(999), Buffer.from(value)])),
  ).rejects.toMatchObject({
    message: expect.stringMatching(/^dump.bin was not attached.*secret TOKEN/),
  });
});

test("an upload is its sender's alone until it is sent, and a turn reads only its own task's", async () => {
  const mine = await send("mine.log");
  expect((await get(mine.url, teammate.token)).status).toBe(404);
  const other = (await createProject(server)).project;
  for (const taken of [
    teammate.api.tasks.create.mutate({ project, goal: "Take it", attachments: [mine.id] }),
    api.tasks.create.mutate({ project: other, goal: "Move it", attachments: [mine.id] }),
  ].map(refusalOf))
    expect((await taken).code).toBe("not_found");

  const {
    attachments: [given],
  } = await api.tasks.create.mutate({ project, goal: "Send it", attachments: [mine.id] });
  const { run } = await startByHand(server, project);
  expect([
    (await get(given.url, teammate.token)).status,
    (await get(given.url, run.turn_token)).status,
  ]).toEqual([200, 404]);
  await end(run);
});

test("each file is told once, with its words; again after a crash; and all of them to a new conversation", async () => {
  const { name, run, step } = await startByHand(server, project, {
    agent: "claude-code",
    attachments: await ids("spec.md"),
  });
  expect(listed(step)).toEqual(["spec.md"]);
  await api.tasks.comment.mutate({ ...name, message: "", attachments: await ids("live.log") });
  const live = await run.runner.notes.mutate({ lease: run.lease, step: step.index, known: [] });
  expect([listed(live), live.attachments.files.length]).toEqual([["live.log"], 2]);
  await run.commit({ file: "text" });
  await run.save({ conversation });
  expect(listed(await run.finish())).toEqual(["live.log"]);
  await end(run);

  await api.tasks.edit.mutate({ ...name, attachments: await ids("later.md") });
  await api.tasks.unblock.mutate({ ...name, feedback: "Like this", attachments: await ids("fix.diff") });
  const crashing = await takeTurn(server);
  expect(listed(crashing.step)).toEqual(["later.md", "fix.diff"]);
  expect(crashing.step.prompt).toContain('Like this\n\nAttached: "fix.diff"');
  await crashing.run.next({ kind: "crashed", detail: "Killed" });
  const next = async (begin) => {
    await begin;
    const { run, step } = await takeTurn(server);
    await end(run);
    return listed(step);
  };
  expect(await next(api.tasks.resume.mutate(name))).toEqual(["later.md", "fix.diff"]);
  expect(
    await next(api.tasks.ask.mutate({ ...name, question: "Why?", attachments: await ids("why.txt") })),
  ).toEqual(["why.txt"]);
  expect(await next(api.tasks.resume.mutate(name))).toEqual([]);
  const all = ["spec.md", "live.log", "later.md", "fix.diff", "why.txt"];
  expect(await next(api.tasks.review.mutate(name))).toEqual(all);
  expect(await next(api.tasks.resume.mutate({ ...name, agent: "codex" }))).toEqual(all);
});

test("a builder uploads a file, and a driver gives it to a child by name", async () => {
  const builder = mcpClient(server.url, server.token);
  const picture = await noisePicture();
  const { id } = await builder.call("lazy_upload", {
    project,
    name: "shot.png",
    base64: picture.toString("base64"),
  });
  const log = await builder.call("lazy_upload", { project, name: "run.log", text: "It failed" });
  await builder.call("lazy_create", {
    project,
    goal: "Drive",
    type: "cluster",
    attachments: [id, log.id],
    start: true,
  });
  const { run, step } = await takeTurn(server);
  expect(step.prompt).toContain("`attachments` of lazy_create");
  const wrong = await run.tools.call("lazy_create", { goal: "Part", attachments: [id] });
  expect(wrong.error.message).toMatch(/has no attachment named .* It has shot.png, run.log/);
  const { code: task } = await run.tools.call("lazy_create", { goal: "Part", attachments: ["shot.png"] });
  await run.tools.call("lazy_comment", { task_id: task, message: "And this", attachments: ["run.log"] });

  await api.tasks.edit.mutate({ project, task: run.task.id, remove_attachments: ["shot.png"] });
  await runDueJobs("uploads.sweep");
  const { attachments } = await api.tasks.show.query({ project, task });
  expect(attachments).toMatchObject([
    { name: "shot.png", actor: "agent" },
    { name: "run.log", on: "note" },
  ]);
  expect(await bytesAt(attachments[0].url)).toEqual(picture);
  await run.next({ kind: "stopped" });
});

test("a removed file goes at once, and one that was never sent after a week, unless a draft holds it", async () => {
  const [kept, removed, drafted, unsent] = await ids("kept", "removed", "drafted", "unsent");
  const { projectId } = await engine.db.upload.findUnique({ where: { id: kept } });
  const onDisk = async () => {
    await runDueJobs("uploads.sweep");
    return [kept, removed, drafted, unsent].filter((id) =>
      existsSync(uploadsFolder(engine.env, projectId, id)),
    );
  };
  const { code: task } = await api.tasks.create.mutate({
    project,
    goal: "Wait",
    attachments: [kept, removed],
  });
  const { draft_id } = await refusalOf(
    api.tasks.ask.mutate({ project, task, question: "Why?", attachments: [drafted] }),
  );
  await api.tasks.edit.mutate({ project, task, remove_attachments: ["removed"] });
  expect(await onDisk()).toEqual([kept, drafted, unsent]);
  expect(await engine.db.outbox.count({ where: { job: "uploads.sweep", subjectId: projectId } })).toBe(1);
  await clock.pass(LIMITS.unsentUploadDays * 86_400);
  expect(await onDisk()).toEqual([kept, drafted]);
  await api.tasks.discardDraft.mutate({ project, task, draft_id });
  expect(await onDisk()).toEqual([kept]);
  expect(await engine.db.outbox.count({ where: { job: "uploads.sweep" } })).toBe(0);
});

test("attachments count against the project's quota, are in its export, and go with it", async () => {
  const own = (await createProject(server)).project;
  const { repositoryMb } = engine.env;
  engine.env.repositoryMb = 1;
  onTestFinished(() => (engine.env.repositoryMb = repositoryMb));
  const content = "A line of the log.\n".repeat(30_000);
  const { id } = await upload(server, own, "first.log", content);
  await upload(server, own, "draft.log", "Never sent");
  await expect(upload(server, own, "second.log", content)).rejects.toMatchObject({
    message: expect.stringMatching(/^second.log was not attached.*room for .* KB.*LAZY_REPOSITORY_MB/),
  });
  await api.tasks.create.mutate({ project: own, goal: "Heavy", attachments: [id] });
  const archive = String(gunzipSync(await bytesAt(`${server.url}/api/export?project=${own}`)));
  expect(
    ["tasks/heavy.attachments/first.log", content, "Never sent"].map((part) => archive.includes(part)),
  ).toEqual([true, true, false]);

  const folder = uploadsFolder(engine.env, (await engine.db.upload.findUnique({ where: { id } })).projectId);
  expect(existsSync(folder)).toBe(true);
  await api.projects.delete.mutate({ project: own, confirm: own });
  await runDueJobs("project.erase");
  expect(existsSync(folder)).toBe(false);
});

test("an attachment can be erased from a closed task", async () => {
  const { code: task, attachments } = await api.tasks.create.mutate({
    project,
    goal: "Oops",
    attachments: await ids("secret.txt"),
  });
  await api.tasks.close.mutate({ project, task });
  await api.tasks.edit.mutate({ project, task, remove_attachments: ["secret.txt"] });
  expect((await get(attachments[0].url)).status).toBe(404);
});
