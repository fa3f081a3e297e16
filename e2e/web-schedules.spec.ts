import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, follow, goTo, signIn } from "./pages/app";
import { pastePicture } from "./pages/attachments";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

test("a schedule is made despite a bad time and a lost reply, runs quietly, and keeps an edit from overwriting another", {
  tag: "@long",
}, async ({ page }) => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-schedules-"));
  const api = apiClient(install.url, install.token);
  const { project } = await createProject({ api, scratch });
  const save = () => page.getByRole("button", { name: "Save schedule" }).click();
  const card = page.getByRole("region", { name: "deps" });
  await signIn(page, { ...install, url: `${install.url}/${project}` });
  await goTo(page, "Schedules");
  await expect(page.getByText("No schedules yet")).toBeVisible();
  await saveScreenshots(page, "schedules-empty");

  await follow(page.getByRole("link", { name: "New schedule" }));
  await field(page, "Goal").fill("Update the <b>dependencies</b>");
  await field(page, "Prompt").fill("Patches only.");
  await pastePicture(page, await page.screenshot());
  await expect(page.getByRole("list", { name: "Files to send" }).getByRole("link")).toHaveCount(1);
  await field(page, "Name").fill("deps");
  await field(page, "Time zone").fill("Europe/Berlin");
  await field(page, "When, as cron").fill("0 25 * * *");
  await save();
  await expect(alert(page)).toContainText('"0 25 * * *" is no cron expression');
  await page.reload();
  await expect(field(page, "Prompt")).toHaveValue("Patches only.");
  await button(page, "Mondays").click();
  await expect(page.getByText("At 05:00, only on Monday")).toBeVisible();
  await expectAccessible(page, "the form");
  await saveScreenshots(page, "schedules-form");
  await page.route("**/*schedules.save*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await save();

  await expect(card).toContainText(/<b>dependencies<\/b>.*Europe\/Berlin.*Mon.*05:00.*No runs yet/s);
  for (const runs of [1, 2]) {
    await button(card, "Run deps now").click();
    await expect(card.getByRole("link", { name: /Nothing to do/ })).toHaveCount(runs);
  }
  await expectAccessible(page, "the list");
  await saveScreenshots(page, "schedules-list");

  await follow(card.getByRole("link", { name: "Edit deps" }));
  await field(page, "Prompt").fill("Minor versions too.");
  const [{ task, attachments }] = await api.schedules.list.query({ project });
  const theirs = { ...task, goal: "Update everything", attachments: attachments.map(({ id }) => id) };
  await api.schedules.save.mutate({ ...theirs, project, name: "deps", cron: "@daily", replace: true });
  await expect(page.getByText("has saved this schedule since you began")).toBeVisible();
  await saveScreenshots(page, "schedules-conflict");
  await button(page, "Keep mine").click();
  await save();
  await button(card, "Pause").click();
  await expect(card).toContainText("Paused");
  expect(await api.schedules.list.query({ project })).toMatchObject([
    {
      cron: "@daily",
      task: { goal: "Update everything", prompt: "Minor versions too." },
      attachments: [{ name: "image.png" }],
    },
  ]);

  await button(card, "Delete deps").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("No schedules yet")).toBeVisible();
  rmSync(scratch, { recursive: true, force: true });
});
