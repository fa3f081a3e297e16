// @module-tag long
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { startCompanyNetwork } from "@lazy/testkit/company-network";
import { startTestGitea } from "@lazy/testkit/forges/gitea";
import { startInstall } from "@lazy/testkit/install";
import { startModelServer } from "@lazy/testkit/model-server";
import { startRegistry } from "@lazy/testkit/npm-registry";
import { acceptTask } from "@lazy/testkit/projects";
import { startReceiver } from "@lazy/testkit/receivers";
import { expect, onTestFinished, test } from "vitest";

const KEY = "dummy-key-behind-a-proxy";
const NAME = { project: "default/shop", task: "greet" };
/** It also prints all that it can see of any process, where the proxy's password must not be. */
const WORK = `node -p 'require("greeting")' > greeting.txt && git add greeting.txt && git commit -qm Greet
cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\\0' '\\n' | grep -i proxy | sort -u`;

const script = ({ results }) =>
  results.length ? { text: "Done." } : { calls: [{ name: "Bash", input: { command: WORK } }] };

test("behind a proxy with a login and a private authority, a task goes from a clone to a merged pull request", async () => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-company-"));
  const company = await startCompanyNetwork();
  const [install, forge, model, registry, receiver] = await Promise.all([
    startInstall({ env: company.env }),
    startTestGitea(scratch),
    startModelServer({ key: KEY, script }),
    startRegistry(scratch),
    startReceiver(),
  ]);
  onTestFinished(async () => {
    await install.stop();
    await Promise.all([forge, model, registry, receiver, company].map((one) => one.close()));
    rmSync(scratch, { recursive: true, force: true });
  });
  // Only the proxy knows these names, and Lazy is given no other address.
  const urls = { git: forge.url, model: model.url, npm: registry.url, chat: receiver.url };
  for (const [label, url] of Object.entries(urls)) company.host(label, url);
  const repo = await forge.addRepository({
    "package.json": JSON.stringify({ dependencies: { greeting: "1.0.0" } }),
    ".npmrc": "registry=https://npm.acme.example\naudit=false\npackage-lock=false\nupdate-notifier=false\n",
    ".gitignore": "node_modules\n",
    "lazy.toml": '[review]\nmode = "off"\n[automation]\ninstall = "npm install"\n',
  });

  const api = apiClient(install.url, install.token);
  const { project } = NAME;
  const token = await forge.tokenFor("lazy");
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: "https://model.acme.example" });
  await api.projects.create.mutate({ project, origin: `https://git.acme.example/${repo.name}.git`, token });
  await api.github.connect.mutate({ project, forge: "gitea", token });
  await api.projects.setWebhook.mutate({ project, url: "https://chat.acme.example/hook" });
  await api.settings.save.mutate({ project, toml: 'sandbox.allow_hosts = ["npm.acme.example"]' });
  await api.tasks.create.mutate({ project, code: NAME.task, goal: "Greet" });
  await api.tasks.start.mutate(NAME);
  while ((await api.tasks.wait.query({ project, tasks: [NAME.task], timeout_ms: 20_000 })).timed_out);
  expect((await api.tasks.show.query(NAME)).turns).toMatchObject([{ report: "Done." }]);
  await expect
    .poll(() => receiver.posts.map(({ body }) => JSON.parse(body).task?.url).join())
    .toContain("/greet");

  const { number } = (await api.tasks.submit.mutate(NAME)).pull_request;
  expect(await acceptTask({ api }, NAME)).toMatchObject({ state: "landed" });
  expect(await repo.readPull(number)).toMatchObject({ state: "merged" });
  expect(await repo.git("show", "main:greeting.txt")).toBe("Hello from the registry");

  expect([...new Set(company.log)].sort()).toEqual(
    ["chat", "git", "model", "npm"].map((label) => `CONNECT ${label}.acme.example:443`),
  );
  const transcript = JSON.stringify(await api.tasks.transcript.query({ ...NAME, limit: 1000 }));
  expect(transcript).toContain("HTTPS_PROXY=http://127.0.0.1");
  for (const text of [transcript, install.output(), JSON.stringify([model.requests, receiver.posts])])
    expect(text).not.toMatch(company.password);
});
