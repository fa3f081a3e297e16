import { versionOf } from "@lazy/core/changes/views";
import { refusalOf } from "@lazy/testkit/api-client";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { api } = server;
const bench = await engineBench(server);
const colleague = await server.addMember("default", "member");

const text = (...lines: string[]) => `${lines.join("\n")}\n`;

test("comments on lines are private until one unblock takes them, follow their lines, and are outdated when those change", async () => {
  const { project } = await createProject(server, { "a.txt": text("gone", "one") });
  const name = await bench.start(project, committing({ "a.txt": text("one", "two", "three", "four") }));
  const { base, head } = await api.tasks.show.query(name);
  const save = (more) =>
    api.changes.saveComment.mutate({ ...name, path: "a.txt", side: "new", commit: head, ...more });
  const stays = await save({ from: 4, to: 3, text: "First try" });
  await save({ ...stays, from: 4, to: 3, text: "Keep these." });
  await save({ from: 2, to: 2, text: "Spell it ``` out." });
  await save({ side: "old", commit: base, from: 1, to: 1, text: "Why drop it?" });
  expect((await refusalOf(save({ from: 4, to: 5, text: "Past the end" }))).message).toContain("no line 5");
  expect((await refusalOf(save({ path: "../a.txt", from: 1, to: 1, text: "Outside" }))).code).toBe("invalid");
  expect(await colleague.api.changes.comments.query({ ...name, base, head })).toEqual([]);

  const { pending_line_comments: line_comments } = await api.tasks.show.query(name);
  const unblock = (who, more = {}) =>
    who.tasks.unblock.mutate({ ...name, feedback: "", line_comments, ...more });
  expect((await refusalOf(unblock(colleague.api))).code).toBe("busy");
  await refusalOf(unblock(api, { agent: "nobody" }));
  expect(await unblock(api, { feedback: "Nearly." })).toMatchObject({ pending_line_comments: [] });
  const prompt = await bench.turn(committing({ "a.txt": text("zero", "one", "2", "three", "four") }));
  expect(prompt).toMatch(
    /Nearly\..*line 1 before your change:\ngone.*line 2 at \w+:\ntwo\n.*Spell it.*lines 3 to 4 at \w+:\nthree\nfour\n.*Keep these/s,
  );

  const later = await api.tasks.show.query(name);
  expect(await colleague.api.changes.comments.query({ ...name, base, head: later.head })).toMatchObject([
    { text: "Keep these.", lines: { from: 4, to: 5 }, sent_in_turn: 2 },
    { lines: null, written: { snippet: "two" } },
    { side: "old", lines: { from: 1, to: 1 } },
  ]);
});

test("the changes of a turn, or since one, leave out what a sync brought in, and a tick holds for one version", async () => {
  const { project, origin } = await createProject(server);
  const name = await bench.start(project, committing({ "first.txt": "1", "both.txt": "1" }));
  const changed = async (range) => (await api.tasks.changes.query({ ...name, ...range })).files;
  const paths = async (range) => (await changed(range)).map(({ path }) => path);
  for (const file of await changed({}))
    await api.changes.markViewed.mutate({ ...name, path: file.path, version: versionOf(file) });
  await bench.resume(name, committing({ "both.txt": "2" }));
  await commitFiles(origin, { "theirs.txt": "t" });
  await api.tasks.sync.mutate(name);
  await bench.resume(name, committing({ "third.txt": "3" }));

  expect(await paths({ from_turn: 2 })).toEqual(["both.txt", "third.txt"]);
  expect(await paths({ from_turn: 2, to_turn: 2 })).toEqual(["both.txt"]);
  expect(await paths({ from_turn: 1, to_turn: 1 })).toEqual(["both.txt", "first.txt"]);
  expect((await refusalOf(changed({ from_turn: 4 }))).code).toBe("not_found");
  const viewed = new Map(await api.changes.viewed.query(name));
  expect((await changed({})).filter((file) => viewed.get(file.path) === versionOf(file))).toMatchObject([
    { path: "first.txt" },
  ]);
  expect(await colleague.api.changes.viewed.query(name)).toEqual([]);
});

test("an image is known by its bytes, and an SVG or a page that is named as one is text", async () => {
  const { project } = await createProject(server);
  const files = {
    "real.bin": Buffer.from("\x89PNG\r\n\0", "latin1"),
    "fake.png": "<script>",
    "logo.svg": "<svg/>",
  };
  const name = await bench.start(project, committing(files));
  const { head: commit } = await api.tasks.show.query(name);
  const kinds = [...Object.keys(files), "missing", "*"].map(
    async (path) => (await api.changes.file.query({ ...name, commit, path })).kind,
  );
  expect(await Promise.all(kinds)).toEqual(["image", "text", "text", "other", "other"]);
});

test("only looking at the changes counts as a review, and looking again does not empty what is new", async () => {
  const { project, origin } = await createProject(server);
  const name = await bench.start(project, committing({ "first.txt": "1" }));
  const headNow = async () => (await api.tasks.show.query(name)).head;
  const look = async (head?) => api.changes.markReviewed.mutate({ ...name, head: head ?? (await headNow()) });
  const news = async (who = api) => (await who.changes.sinceReview.query(name)).files.map(({ path }) => path);
  const feedback = () => api.tasks.unblock.mutate({ ...name, feedback: "Go on." });
  const first = await headNow();
  await look();
  expect(await news()).toEqual(["first.txt"]);
  await feedback();
  expect(await news()).toEqual([]);
  await bench.turn(committing({ "second.txt": "2" }));
  await look(first);
  await feedback();
  await look();
  await bench.turn(committing({ "third.txt": "3" }));
  await commitFiles(origin, { "theirs.txt": "t" });
  await api.tasks.sync.mutate(name);

  expect(await news()).toEqual(["second.txt", "third.txt"]);
  await look();
  await look();
  expect(await news()).toEqual(["second.txt", "third.txt"]);
  expect(await news(colleague.api)).toEqual(["first.txt", "second.txt", "third.txt"]);
  await bench.resume(name, committing({ "fourth.txt": "4" }));
  expect(await news()).toEqual(["fourth.txt"]);
});
