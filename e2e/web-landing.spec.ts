import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { button, field, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const SECRET = "npm_Zk3vQ8wR1tY6uP0a";
/** Each task's prompt ends with what its agent runs. */
const AGENT = `test $LAZY_STEP != work || eval "$(sed -n 's/^run: //p' | tail -1)"`;
const commits = (path, text) => `run: echo ${text} > ${path}; git add -A; git commit -qm Work`;

let scratch: string;
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-landing-"));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function setUp() {
  const api = apiClient(install.url, install.token);
  const { project, origin } = await createProject(
    { api, scratch },
    { "lazy.toml": commandAgent("sh", "-c", AGENT) },
  );
  async function start(code, fields) {
    await api.tasks.create.mutate({ project, code, ...fields });
    await api.tasks.start.mutate({ project, task: code });
  }
  async function work(code, fields) {
    await start(code, fields);
    await expect
      .poll(async () => (await api.tasks.show.query({ project, task: code })).status)
      .toBe("blocked");
  }
  return { api, project, origin, start, work, url: (code) => `${install.url}/${project}/tasks/${code}` };
}

test("the page and its dialog list the same things in the way, a conflict that has just arisen too", {
  tag: "@long",
}, async ({ page }) => {
  const { api, project, origin, work, url } = await setUp();
  await api.projects.setVariable.mutate({ project, name: "NPM_TOKEN", value: SECRET });
  await work("publish", { goal: "Publish the package", prompt: commits(".npmrc", "_authToken=$NPM_TOKEN") });
  await signIn(page, { ...install, url: url("publish") });
  const inTheWay = page.getByRole("region", { name: "Evidence" });
  await expect(inTheWay).toContainText("NPM_TOKEN in .npmrc");
  await taskPage(page).open("Changes");
  await expect(taskPage(page).file(".npmrc")).toContainText("_authToken=***");
  await taskPage(page).open("Overview");

  await commitFiles(origin, { ".npmrc": "fund=false\n" });
  await button(page, "Accept").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toHaveText([/conflicts with main/, /NPM_TOKEN/]);
  await dialog.getByLabel("Land it with the secret").check();
  await saveScreenshots(page, "landing-dialog");
  await button(dialog, "Accept and land").click();
  await expect(taskPage(page).status).toHaveText("Accept refused");
  await expect(inTheWay.getByRole("listitem", { name: "In the way" })).toHaveText([
    /conflicts with main/,
    /NPM_TOKEN/,
  ]);
  await saveScreenshots(page, "landing-refused");
});

test("closing a cluster says what happens to its running child, stops it, and keeps it in view", {
  tag: "@long",
}, async ({ page }) => {
  const { api, project, start, work, url } = await setUp();
  await work("top", { goal: "Tidy the billing code", type: "cluster" });
  await api.tasks.stop.mutate({ project, task: "top" });
  for (const code of ["rename", "round"]) {
    await work(code, { goal: `Do the ${code}`, parent: "top", prompt: commits(`${code}.txt`, code) });
    await acceptTask({ api }, { project, task: code });
  }
  await api.tasks.revert.mutate({ project, task: "round" });
  await start("slow", { goal: "Move the invoices", parent: "top", prompt: "run: sleep 600" });
  await signIn(page, { ...install, url: url("top") });
  const progress = page.getByRole("status", { name: "Progress" });
  await expect(progress).toContainText("Reverted: round");
  await expect(page.getByRole("row", { name: /Do the round/ })).toContainText("Reverted");
  await saveScreenshots(page, "cluster-reverted");

  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Close" }).click();
  await expect(page.getByRole("dialog")).toContainText("Still running: slow");
  await field(page, "Reason").fill("Not this quarter");
  await saveScreenshots(page, "cluster-close");
  await button(page, "Close task").click();
  await expect(progress).toHaveText(/^1 of 3 acceptedLeft unfinished: round, slow$/);
  await expect(page.getByRole("row", { name: /Move the invoices/ })).toContainText("Stopped");
  await saveScreenshots(page, "cluster-closed");
});
