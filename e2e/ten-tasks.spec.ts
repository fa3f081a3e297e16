import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRedis } from "@lazy/infra/redis";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { expect, test } from "@playwright/test";
import { signIn } from "./pages/app";

const KEY = "dummy-key-for-ten-tasks";
const CODES = Array.from({ length: 10 }, (_, at) => `part-${at}`);

let scratch: string;
let redis: Awaited<ReturnType<typeof startRedis>>;
let install: Install;
let model: ModelServer;

test.beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-ten-"));
  const asking = new Set<string>();
  let allAreAsking: () => void;
  const sideBySide = new Promise<void>((resolve) => {
    allAreAsking = resolve;
  });
  model = await startModelServer({
    key: KEY,
    // No agent gets an answer until all ten are waiting for one, so they cannot pass one after another.
    script: async ({ prompt, results }) => {
      const [code] = /part-\d/.exec(prompt);
      if (asking.add(code).size === CODES.length) allAreAsking();
      await sideBySide;
      const command = `echo ${code} > ${code}.txt && git add . && git commit -m "Write ${code}"`;
      return results.length ? { text: `Wrote ${code}.` } : { calls: [{ name: "Bash", input: { command } }] };
    },
  });
  redis = await startRedis();
  install = await startInstall({ env: { LAZY_SLOTS: "10", REDIS_URL: redis.url } });
});

test.afterAll(async () => {
  await install?.stop();
  await Promise.all([model?.close(), redis?.stop()]);
  rmSync(scratch, { recursive: true, force: true });
});

test("ten tasks run side by side and all land, and another team's member finds none of them", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  const { project, origin } = await createProject({ api, scratch }, { "lazy.toml": "" });
  const names = CODES.map((task) => ({ project, task }));

  await Promise.all(
    names.map(async (name) => {
      await api.tasks.create.mutate({ project, code: name.task, goal: `Add ${name.task}` });
      await api.tasks.start.mutate(name);
    }),
  );
  const statuses = async () =>
    (await api.tasks.list.query({ project, all: true })).map(({ status }) => status);
  await expect.poll(statuses, { timeout: 180_000 }).toEqual(CODES.map(() => "blocked"));
  await Promise.all(names.map((name) => api.tasks.accept.mutate(name)));
  await expect.poll(statuses).toEqual(CODES.map(() => "complete"));

  const subjects = (await git(origin, "log", "--format=%s")).split("\n");
  expect(subjects.sort()).toEqual([...CODES.map((code) => `Add ${code}`), "First commit"]);
  for (const code of CODES) expect(await git(origin, "show", `main:${code}.txt`)).toBe(code);
  expect(await git(origin, "status", "--short")).toBe("");
  const worktrees = join(install.dataDir, "worktrees");
  await expect
    .poll(() => readdirSync(worktrees).flatMap((folder) => readdirSync(join(worktrees, folder))))
    .toEqual([]);

  await api.teams.create.mutate({ team: "others" });
  const invitation = new URL((await api.teams.invite.mutate({ team: "others", role: "owner" })).url);
  const outsider = {
    url: install.url,
    email: "outsider@example.test",
    name: "Outsider",
    password: "a long password",
  };
  await apiClient(install.url, null).account.register.mutate({
    ...outsider,
    token: invitation.searchParams.get("token"),
  });
  await signIn(page, outsider);
  const created = await page.request.post(`${install.url}/api/trpc/tokens.create`, {
    data: { name: "test" },
  });
  const theirs = apiClient(install.url, (await created.json()).result.data.token);
  for (const name of names) {
    expect(await refusalOf(theirs.tasks.show.query(name))).toMatchObject({ code: "not_found" });
    await page.goto(`${install.url}/${project}/tasks/${name.task}`);
    await expect(page.getByRole("heading", { name: /not found/i })).toBeVisible();
  }
});
