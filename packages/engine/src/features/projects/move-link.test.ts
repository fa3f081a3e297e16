// @module-tag long
import { refusalOf } from "@lazy/testkit/api-client";
import { committing } from "@lazy/testkit/engine-bench";
import { startGithubBench } from "@lazy/testkit/github/bench";
import { afterAll, expect, test } from "vitest";
import { remoteOf } from "../../connections/origin-remote";

const hub = await startGithubBench();
afterAll(() => hub.close());
const { server, github, bench } = hub;
const { api, engine } = server;

const change = (project, input) => api.projects.changeOrigin.mutate({ project, ...input });
const refusal = async (project, input) => (await refusalOf(change(project, input))).message;
const linkOf = ({ json }) => engine.db.forgeLink.findFirst({ where: { repositoryId: String(json.id) } });

/** Also returns the repository's new address. */
function rename({ json }) {
  for (const key of ["name", "full_name", "html_url"]) json[key] += "-renamed";
  json.clone_url = `${json.html_url}.git`;
  return json.clone_url;
}

async function expectPushes({ repo, name, show }) {
  await bench.resume(name, committing({ "work.txt": "two\n" }));
  await hub.settle();
  const { head, pull_request } = await show();
  expect(pull_request).toMatchObject({ state: "open", problem: null });
  expect(await repo.tip("lazy/work")).toBe(head);
}

test("a new token renews the link, which keeps its webhook's secret and its pull request", async () => {
  const made = await hub.submitted();
  const { repo, project } = made;
  expect(await refusal(project, { token: github.tokenFor("ana") })).toContain("makes its own tokens");
  await api.github.connect.mutate({ project, token: github.tokenFor("ben") });
  const before = await linkOf(repo);
  repo.writers.delete("ben");

  await refusal(project, { token: "wrong" });
  expect(await refusal(project, { token: null })).toContain("disconnect first");
  expect(await linkOf(repo)).toEqual(before);
  expect(await change(project, { token: github.tokenFor("ana") })).toMatchObject({
    credential: "forge",
    can_push: true,
  });
  expect(await linkOf(repo)).toMatchObject({
    writesAs: "ana",
    sealedWebhookSecret: before.sealedWebhookSecret,
  });
  await expectPushes(made);
});

test("work that began before a move to another host does not send the old host the new token", async () => {
  const { repo, project } = await hub.submitted();
  await api.github.connect.mutate({ project, token: github.tokenFor("ben") });
  const before = await engine.db.project.findUnique({ where: { id: (await linkOf(repo)).projectId } });
  const token = github.tokenFor("ana");
  await change(project, { origin: before.origin.replace("127.0.0.1", "localhost"), token });
  const after = await engine.db.project.findUnique({ where: { id: before.id } });
  expect((await remoteOf(engine, after)).token).toContain(token);
  expect((await remoteOf(engine, before)).token ?? "").not.toContain(token);
});

test("the operator's new token does not make a team's address the operator's", async () => {
  const { repo, project } = await hub.submitted();
  const token = github.tokenFor("ben");
  await api.github.connect.mutate({ project, token });
  // As if an admin had entered it while it was a public one.
  const { projectId, apiUrl } = await linkOf(repo);
  await engine.db.forgeLink.update({ where: { projectId }, data: { setByOperator: false } });
  expect(await refusal(project, { token })).toContain("private address");
  expect((await refusalOf(api.github.connect.mutate({ project, token }))).message).toContain(
    "private address",
  );
  await api.github.connect.mutate({ project, token, api_url: apiUrl });
  expect((await linkOf(repo)).setByOperator).toBe(true);
});

test.each(["the App", "a token"])("a link by %s follows a rename, and no other move", async (way) => {
  const made = await hub.submitted();
  const { repo, project } = made;
  if (way === "a token") await api.github.connect.mutate({ project, token: github.tokenFor("ben") });
  const other = await github.addRepository(`${repo.json.full_name}-fork`, { "a.txt": "a\n" }, ["ben"]);
  expect(await refusal(project, { origin: other.json.clone_url })).toContain("disconnect it first");
  expect(await refusal(project, { origin: repo.bare })).toContain("disconnect it first");
  const elsewhere = `${server.url}/${repo.json.full_name}.git`;
  expect(await refusal(project, { origin: elsewhere })).toContain("never sent to another host");

  await change(project, { origin: rename(repo) });
  expect((await linkOf(repo)).repository).toBe(repo.json.full_name);
  await expectPushes(made);
});
