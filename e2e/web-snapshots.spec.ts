import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { installingProject, VERSIONS } from "@lazy/testkit/snapshot-projects";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { button, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

let scratch: string;
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-snapshots-"));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("a trial builds a snapshot, a turn starts warm from it, and after a discard the next says why it does not", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const { project } = await installingProject({ api, scratch }, { "1.work": VERSIONS, "2.work": VERSIONS });
  const url = `${install.url}/${project}`;
  await signIn(page, install);
  await page.goto(`${url}/settings/doctor`);
  await expect(page.getByText("automation.install sees deps.lock.")).toBeVisible();
  await button(page, "Run a trial").click();
  await expect(page.getByText("The trial passed")).toBeVisible();
  await page.getByRole("button", { name: /^Install Passed/ }).click();
  await expect(page.getByRole("region", { name: "Output of install" })).toContainText("Installed");
  await saveScreenshots(page, "snapshots-trial");

  const { code: task, url: taskUrl } = await api.tasks.create.mutate({ project, goal: "Upgrade the shop" });
  await api.tasks.start.mutate({ project, task });
  while ((await api.tasks.wait.query({ project, tasks: [task], timeout_ms: 20_000 })).timed_out);
  await page.goto(`${url}/settings/environment`);
  await button(page, "Discard snapshots").click();
  await expect(page.getByText("Discarded. The next turns and checks install afresh.")).toBeVisible();
  await saveScreenshots(page, "snapshots-discarded");
  await expectAccessible(page, "the environment");

  await api.tasks.unblock.mutate({ project, task, feedback: "Again" });
  await page.goto(taskUrl);
  const { open, turn } = taskPage(page);
  await open("Turns");
  await expect(turn(2)).toContainText("v1 v1 v1");
  await expect(turn(2)).toContainText("Started cold: an admin discarded the project's snapshots.");
  await expect(turn(1)).toContainText("Warm start");
  await saveScreenshots(page, "snapshots-turns");
});
