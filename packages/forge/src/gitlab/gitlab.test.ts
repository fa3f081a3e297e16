import { LIMITS } from "@lazy/core/limits";
import { useGitlab } from "@lazy/testkit/gitlab/bench";
import { expect, test } from "vitest";
import { gitlab as kind } from "./gitlab";

const { gitlab, site, setUp } = await useGitlab();

test.each([
  ["https://gitlab.com", "a/b/c", undefined, "https://gitlab.com/api/v4", "a/b/c"],
  ["https://altssh.gitlab.com", "a/b", undefined, "https://gitlab.com/api/v4", "a/b"],
  ["https://x.test", "code/a/b", "https://x.test/code", "https://x.test/code/api/v4", "a/b"],
  ["https://x.test", "a/b", "https://x.test/code/api/v4", "https://x.test/code/api/v4", "a/b"],
  ["https://x.test", "code/b", "https://x.test/code", "https://x.test/code/api/v4", "code/b"],
])("%s/%s with the address %s is found", (site, path, typed, apiUrl, repository) => {
  expect(kind.locate({ site, path }, typed)).toEqual({ apiUrl, repository });
});

test.each(["alone", "a/b?c", "a//b"])("%s is no project's path", (path) => {
  expect(kind.locate({ site: "https://x.test", path }, undefined)).toBeNull();
});

test("a developer may write, by a role in a group too, and a reporter or a blocked user may not", async () => {
  const { project, forge } = await setUp();
  project.members.set("gone", 40);
  gitlab.user("gone").state = "blocked";
  const mayWrite = (login) => forge.mayWrite({ id: String(gitlab.user(login).id), login, isBot: false });
  expect(await Promise.all(["ben", "eve", "gone", "stranger"].map(mayWrite))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("connecting names what a token's scope or role will not allow", async () => {
  const { project, forge, open } = await setUp();
  project.protectedBranches.push("ma*");
  const missing = async (as) => (await as.missingPermissions()).map(({ permission }) => permission);
  expect(await Promise.all(["main", "work", "none"].map(forge.isProtected))).toEqual([true, false, false]);
  expect(await missing(forge)).toEqual([]);
  expect(await missing(open("ben"))).toEqual(["merge"]);
  expect(await missing(open("eve"))).toEqual(["push", "pulls", "gate"]);
  expect(await missing(open("lazy", ["read_api"]))).toEqual(["push", "pulls", "comments", "gate"]);
});

test("a project that is out of reach is an error, and not a branch or a member that it lacks", async () => {
  const forge = (await setUp()).open("stranger");
  for (const call of [
    () => forge.isProtected("main"),
    () => forge.kindOf(1),
    () => forge.mayWrite({ id: "1" }),
  ])
    await expect(call()).rejects.toMatchObject({ code: "forge_refused" });
});

test.each([
  [() => new Response("Retry later", { status: 429, headers: { "retry-after": "90" } }), /rate limit holds/],
  [() => new Response("Bad gateway", { status: 502 }), /does not answer/],
  [() => Response.json({ message: { error: "Request timed out" } }, { status: 408 }), /does not answer/],
  [() => new Response("<html>Sign in</html>"), /not one of GitLab's/],
])("a comment that fails is sent once, and is an outage (%#)", async (answer, message) => {
  const { forge } = await setUp();
  let sent = 0;
  gitlab.interfere = () => ++sent && answer();
  await expect(forge.postComment({ pull: 1 }, "Hello.")).rejects.toMatchObject({
    code: "forge_unreachable",
    message: expect.stringMatching(message),
  });
  expect(sent).toBe(1);
});

test("a list that never ends is refused", async () => {
  const { forge } = await setUp();
  let pages = 0;
  gitlab.interfere = () => Response.json([], { headers: { "x-next-page": String(++pages + 1) } });
  await expect(forge.listLabels()).rejects.toThrow("larger than Lazy reads");
  expect(pages).toBe(LIMITS.forgePages);
});

test("every request goes through the site's fetch, with the token in one header", async () => {
  const sent = [];
  const guarded = (url, init) => sent.push(init.headers) && fetch(url, init);
  const token = gitlab.addToken("project_7_bot_1a2b");
  expect(await kind.ownerOfToken({ ...site, fetch: guarded }, token)).toMatchObject({ isBot: true });
  expect(sent).toEqual([{ authorization: `Bearer ${token}` }]);
});

test("a delivery needs the secret, and points to its merge request and comment", async () => {
  const { project, request, forge } = await setUp();
  const sent = [];
  gitlab.post = (delivery) => sent.push(delivery);
  project.hook = { url: "", secret: "s3cret" };
  await project.addNote("ben", request, "Hello.");
  project.addJob(await project.addMergedResults(request), { name: "test", status: "failed" });

  const [note, pipeline] = sent.map(({ headers, body }) => kind.readDelivery(new Headers(headers), body));
  const [{ key }] = await forge.listComments(1);
  expect(note.id).toBe(sent[0].headers["idempotency-key"]);
  expect(note.hint).toEqual({
    repositoryId: `${project.json.id}`,
    event: "note.create",
    about: { pull: 1 },
    comment: key,
  });
  expect(pipeline.hint.about).toEqual({ pull: 1 });
  expect(await Promise.all(["s3cret", "s3cre", ""].map(note.isSignedWith))).toEqual([true, false, false]);
  expect(await kind.readDelivery(new Headers(), sent[0].body).isSignedWith("")).toBe(false);
});
