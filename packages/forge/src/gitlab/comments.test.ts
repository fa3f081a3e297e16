import { inertText } from "@lazy/core/forge/outside-text";
import { useGitlab } from "@lazy/testkit/gitlab/bench";
import { expect, test } from "vitest";
import { hunkAt } from "./hunks";

const { gitlab, setUp } = await useGitlab();

const ago = (seconds) => new Date(Date.now() - 1000 * seconds);
const bodies = (comments) => comments.map(({ body }) => body);

test("nothing that Lazy sends runs a quick action, and an agent's words are stored as they were sent", async () => {
  const { project, request, forge } = await setUp();
  const words = "Done.\n/approve\n/merge\n/close";
  const { discussion } = await project.addNote("ben", request, "Why?", { resolved: false });
  await forge.postComment({ pull: 1 }, inertText(words));
  await forge.postComment({ pull: 1 }, words, discussion);
  const [, stored] = await forge.listComments(1);
  expect(stored.body).toBe(inertText(words));
  await forge.editComment(stored.key, words);
  await forge.editPull(1, { body: words });
  await project.push("more", { "b.txt": "b" });
  await forge.openPull({ branch: "more", target: "main", title: "More", body: words, draft: false });
  expect(project.quickActions).toEqual([]);

  await project.addNote("ben", request, "/close");
  expect(project.quickActions).toEqual(["ben /close"]);
});

test("discussions are threads, a line comment has its hunk, and system and internal notes are left out", async () => {
  const { project, request, forge } = await setUp();
  await project.addNote("ben", request, "added 1 commit", { system: true });
  await project.addNote("ben", request, "The customer is Initech.", { internal: true });
  await project.addNote("ben", request, "Plain.");
  const thread = await project.addNote("ben", request, "Settled.", { resolved: true });
  const onLine = await project.addDiffNote("ben", request, { path: "a.txt", line: 2, body: "A digit." });
  await forge.postComment({ pull: 1 }, "Yes.", onLine.discussion);

  const place = { path: "a.txt", line: 2, hunk: "@@ -1,3 +1,3 @@\n 1\n-2\n+two" };
  expect(await forge.listComments(1)).toMatchObject([
    { body: "Plain.", kind: "conversation", thread: null },
    { body: "Settled.", kind: "conversation", thread: thread.discussion, standing: "resolved" },
    {
      body: "A digit.",
      kind: "line",
      thread: onLine.discussion,
      place,
      url: `${request.web_url}#note_${onLine.id}`,
    },
    { body: "Yes.", thread: onLine.discussion, author: { login: "lazy" } },
  ]);
});

test("a hunk ends at its line, on either side", () => {
  const diff = "@@ -1,2 +1,1 @@\n-a\n b\n@@ -10,2 +9,2 @@ main\n c\n-d\n\\ No newline at end of file\n+e\n";
  expect(hunkAt(diff, { old_line: 11 })).toBe("@@ -10,2 +9,2 @@ main\n c\n-d");
  expect(hunkAt(diff, { new_line: 10 })).toBe("@@ -10,2 +9,2 @@ main\n c\n-d\n+e");
  expect(hunkAt(diff, { old_line: 6, new_line: 5 })).toBe("");
});

test("an issue and a merge request with one number keep their own comments and reactions", async () => {
  const { project, request, forge } = await setUp();
  const issue = await project.openIssue("ben", { title: "One" });
  const notes = [
    await project.addNote("ben", issue, "On #1"),
    await project.addNote("ben", request, "On !1"),
  ];
  const comments = [...(await forge.readIssueComments(1)), ...(await forge.listComments(1))];
  expect(bodies(comments)).toEqual(["On #1", "On !1"]);
  for (const { key } of [...comments, ...comments]) await forge.acknowledge(key);
  expect(notes.map(({ awards }) => awards)).toEqual([["eyes"], ["eyes"]]);

  await project.openIssue("ben", { title: "Two" });
  expect(await Promise.all([1, 2, 3].map(forge.kindOf))).toEqual(["pull", "issue", null]);
});

test("a confidential issue is never read", async () => {
  const { project, forge } = await setUp();
  const issue = await project.openIssue("ben", {
    title: "A hole",
    description: "@lazy",
    labels: ["bug"],
    confidential: true,
  });
  await project.addNote("ben", issue, "@lazy fix it");
  expect(await forge.listIssueComments(ago(60))).toEqual([]);
  expect(await forge.listOpenIssues("bug")).toEqual([]);
  await expect(forge.readIssue(1)).rejects.toThrow("confidential");
});

test("a service account is known for a bot, whatever its name", async () => {
  const { project, request, forge } = await setUp();
  gitlab.user("renovate").bot = true;
  for (const name of ["renovate", "ben", "ghost"]) await project.addNote(name, request, "Hello.");
  expect((await forge.listComments(1)).map(({ author }) => [author.isBot, author.id === ""])).toEqual([
    [true, false],
    [false, false],
    [false, true],
  ]);
});

test("a note is found though it came too soon to change its parent's time", async () => {
  const { project, request, forge } = await setUp();
  const issue = await project.openIssue("ben", { title: "One" });
  for (const parent of [issue, request]) {
    parent.updated_at = ago(30).toISOString();
    await project.addNote("ben", parent, "First");
  }
  expect(bodies(await forge.listIssueComments(ago(10)))).toEqual(["First"]);
  await project.addNote("ben", issue, "Second");
  expect(bodies(await forge.listIssueComments(ago(10)))).toEqual(["First", "Second"]);
  expect(await forge.listChangedPulls(ago(10))).toMatchObject([{ number: 1 }]);
});

test("an idle poll reads two lists and no notes, and still finds the next one", async () => {
  const { project, request, forge } = await setUp();
  const issue = await project.openIssue("ben", { title: "One", description: "Opening" });
  for (const parent of [issue, request]) {
    await project.addNote("ben", parent, "Old");
    parent.updated_at = ago(600).toISOString();
  }
  const poll = async () => {
    await forge.listChangedPulls(ago(900));
    return bodies([...(await forge.listIssueComments(ago(900))), ...(await forge.listComments(1))]);
  };
  await poll();
  gitlab.requests.length = 0;
  expect(await poll()).toEqual(["Opening", "Old", "Old"]);
  expect(gitlab.requests).toEqual(["GET ~/merge_requests", "GET ~/issues"]);

  for (const parent of [issue, request]) await project.addNote("ben", parent, "New");
  expect(await poll()).toEqual(["Opening", "Old", "New", "Old", "New"]);
});

test("all pages of a long conversation are read", async () => {
  const { project, request, forge } = await setUp();
  const words = Array.from({ length: 205 }, (_, at) => `Note ${at}`);
  for (const body of words) await project.addNote("ben", request, body);
  expect(bodies(await forge.listComments(1))).toEqual(words);
});

test("the last words of a reviewer who still asks for changes are marked so", async () => {
  const { project, request, forge } = await setUp();
  for (const name of ["eve", "eve", "ben"]) await project.addNote(name, request, "Hm.");
  request.reviewers = { eve: "requested_changes", ben: "reviewed" };
  const comments = await forge.listComments(1);
  expect(comments.map(({ standing }) => standing)).toEqual([undefined, "asks_for_changes", undefined]);
});
