// @module-tag long
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Api, apiClient } from "@lazy/testkit/api-client";
import { HELD_CLUSTER_FILES, heldCluster } from "@lazy/testkit/held-cluster";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { type Install, startInstall } from "@lazy/testkit/install";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { npmRun } from "@lazy/testkit/npm-script";
import { prepareProduction } from "@lazy/testkit/production/topology";
import { acceptTask } from "@lazy/testkit/projects";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const KEY = "sk-test-under-load-0123456789";
const CHILDREN = ["early", "during-1", "during-2", "late"];
const PATIENTLY = { timeout: 1_200_000 };
const PARKED = { project: "default/talk", task: "parked" };

let scratch: string;
let archive: string;
let model: ModelServer;
let source: Install;

async function settled(api: Api) {
  while ((await api.tasks.wait.query({ ...PARKED, tasks: [PARKED.task], timeout_ms: 20_000 })).timed_out);
  return api.tasks.show.query(PARKED);
}

/** An install under `npm start`, backed up while children finish and are accepted, and notes pour in. */
beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-under-load-"));
  archive = join(scratch, "lazy.tar.gz");
  model = await startModelServer({
    key: KEY,
    script: ({ prompt, results }) => {
      const command = prompt.includes("Go on")
        ? "cat first loose && git add . && git commit -qm Second"
        : "echo one > first && git add . && git commit -qm First && echo two > loose";
      const begins = !results.length && /Go on|The first prompt/.test(prompt);
      return begins ? { calls: [{ name: "Bash", input: { command } }] } : { text: "The word is marmalade." };
    },
  });
  source = await startInstall({ dataDir: join(scratch, "source"), env: { LAZY_SLOTS: "6" } });
  const api = apiClient(source.url, source.token);
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  await createHostedProject({ ...source, api, scratch }, PARKED.project, {
    "lazy.toml": 'review.mode = "off"',
  });
  await api.tasks.create.mutate({ ...PARKED, code: PARKED.task, goal: "Talk", prompt: "The first prompt" });
  await api.tasks.start.mutate(PARKED);
  expect((await settled(api)).turns).toMatchObject([{ uncommitted: ["loose"] }]);

  const project = await createHostedProject({ ...source, api, scratch }, "default/pile", HELD_CLUSTER_FILES);
  const cluster = heldCluster(api, project, CHILDREN);
  await cluster.start();
  await cluster.letGo("early");
  await cluster.untilAccepted(1);
  let backingUp = true;
  const backup = npmRun("backup", [archive], { LAZY_DATA_DIR: source.dataDir }).finally(() => {
    backingUp = false;
  });
  for (let round = 1; backingUp; round++) {
    await api.tasks.journal.mutate({ project, task: "top", message: `Entry ${round}` });
    if (round === 1) await cluster.letGo("during-1");
    if (round === 20) await cluster.letGo("during-2");
  }
  expect(await backup).toEqual({ code: 0, output: expect.stringContaining("2 projects and 6 tasks") });
  await source.stop();
}, PATIENTLY.timeout);

afterAll(async () => {
  await source?.stop();
  await model.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

async function expectWorkToGoOn(api: Api): Promise<void> {
  const before = model.requests.length;
  await api.tasks.unblock.mutate({ ...PARKED, feedback: "Go on" });
  const { commits, turns } = await settled(api);
  expect(turns.at(-1)).toMatchObject({ sequence: 2, problem: null, uncommitted: [] });
  expect(commits.map(({ message }) => message.trim()).sort()).toEqual(["First", "Second"]);
  const heard = model.requests.slice(before).findLast(({ body }) => body.includes("Go on"))?.body;
  expect(heard).toMatch(/The first prompt.*The word is marmalade.*Go on.*one\\ntwo/s);

  const cluster = heldCluster(api, "default/pile", CHILDREN);
  for (const task of CHILDREN) {
    const { tags } = await api.tasks.show.query({ project: "default/pile", task });
    if (!tags.includes("go")) await cluster.letGo(task);
  }
  expect(await cluster.landed()).toEqual(CHILDREN.toSorted());
  expect(await acceptTask({ api }, { project: "default/pile", task: "top" })).toMatchObject({
    state: "landed",
  });
}

test(
  "a backup taken under load restores into an empty install, where a parked task continues its conversation",
  PATIENTLY,
  async () => {
    const dataDir = join(scratch, "restored");
    expect(await npmRun("restore", [archive], { LAZY_DATA_DIR: dataDir })).toMatchObject({ code: 0 });
    const restored = await startInstall({ dataDir });
    onTestFinished(restored.stop);
    await expectWorkToGoOn(apiClient(restored.url, source.token));
  },
);

test("the same archive moves the install to production, under a new secret key", PATIENTLY, async () => {
  const LAZY_SECRET_KEY_PREVIOUS = String(execFileSync("tar", ["-xzOf", archive, "secret-key"])).trim();
  const { control, innerUrl, startAll } = await prepareProduction({ LAZY_SECRET_KEY_PREVIOUS });
  const restore = (more = {}) => control.run(["restore", "-"], readFileSync(archive), more);
  expect((await restore({ LAZY_SECRET_KEY_PREVIOUS: "" })).stderr).toContain("The old key is in the archive");
  expect(await restore()).toMatchObject({ code: 0 });
  await startAll();
  await expectWorkToGoOn(apiClient(innerUrl, source.token));

  const { stdout } = await control.run(["backup", "-"]);
  const files = String(execFileSync("tar", ["-tzf", "-"], { input: stdout }));
  expect(files.match(/\.pack$|secret-key/gm)).toEqual([".pack", ".pack"]);
});

test("an install that is stopped is backed up too", async () => {
  const stopped = await npmRun("backup", [join(scratch, "stopped.tar.gz")], {
    LAZY_DATA_DIR: source.dataDir,
  });
  expect(stopped).toEqual({ code: 0, output: expect.stringContaining("2 projects and 6 tasks") });
});
