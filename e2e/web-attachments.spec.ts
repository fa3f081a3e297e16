import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, signIn, watchConsole } from "./pages/app";
import { pastePicture } from "./pages/attachments";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const MARKUP = "<img src=x onerror=alert(1)>.log";

test("files are pasted, picked and dropped, outlast a reload and a lost reply, and reach the agent", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const scratch = mkdtempSync(join(tmpdir(), "lazy-web-"));
  const lister = commandAgent("sh", "-c", 'echo Has $(ls "$LAZY_ATTACHMENTS_DIR" | wc -l) files');
  const { project } = await createProject({ api, scratch }, { "lazy.toml": lister });
  const errors = watchConsole(page);
  const task = taskPage(page);
  const pending = page.getByRole("list", { name: "Files to send" }).getByRole("link");
  const own = page
    .getByRole("region", { name: "Attachments" })
    .getByRole("list", { name: "Attachments" })
    .getByRole("link");
  await signIn(page, install);
  const picture = await page.screenshot();

  await page.goto(`${install.url}/${project}/new`);
  await field(page, "Goal").fill("Fix the overlap");
  await field(page, "Prompt").fill("See the picture.");
  await pastePicture(page, picture);
  const picking = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  const log = Buffer.from("A line of the log.\n".repeat(140_000));
  await (await picking).setFiles(
    Object.entries({
      [MARKUP]: log,
      "empty.txt": Buffer.alloc(0),
      "dump.bin": Buffer.alloc(26 * 2 ** 20),
    }).map(([name, buffer]) => ({ name, buffer, mimeType: "text/plain" })),
  );
  await expect(alert(page)).toContainText(/empty.txt is empty.*dump.bin is 26 MB/);
  await expect(pending).toHaveText([/^image.png/, `${MARKUP}2.5 MB`]);
  await saveScreenshots(page, "attachments-new-task");
  await expectAccessible(page);
  await page.reload();
  await expect(pending).toHaveCount(2);
  await expect(field(page, "Prompt")).toHaveValue("See the picture.");
  await button(page, "Save to backlog").click();

  await expect(own).toHaveCount(2);
  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await expect(button(otherTab, "Attach to the task")).toBeVisible();
  await page.bringToFront();
  await pastePicture(page, picture);
  await expect(own.last()).toContainText("image-2.png");
  await expect(otherTab.getByRole("link", { name: /^image/ })).toHaveCount(2);
  await otherTab.close();
  await saveScreenshots(page, "attachments-backlog");
  await own.filter({ hasText: MARKUP }).click();
  await expect(page.getByRole("region", { name: `Text of ${MARKUP}` })).toContainText("A line of the log.");
  await button(page, "Next file").click();
  await expect(page.getByRole("dialog").getByRole("img", { name: "image-2.png" })).toHaveJSProperty(
    "naturalWidth",
    1280,
  );
  await saveScreenshots(page, "attachments-viewer");
  await page.keyboard.press("Escape");
  await button(page, "Remove image.png").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(own).toHaveCount(2);

  // An upload that is still under way at the start follows as a note.
  let release = () => {};
  const held = new Promise((resolve) => (release = resolve));
  await page.route(/attachments\?/, (route) => held.then(() => route.continue()), { times: 1 });
  await pastePicture(page, picture);
  await expect(page.getByRole("progressbar", { name: "Uploading image.png" })).toBeVisible();
  await button(page, "Start").click();
  await expect(page.getByRole("region", { name: "Report" })).toContainText("Has 2 files");
  await saveScreenshots(page, "attachments-uploading");
  release();
  await expect(page.getByRole("region", { name: "Notes" }).getByRole("link")).toContainText("image.png");

  // A drag from outside the browser, which alone can bring a folder.
  const files = [join(scratch, "logs"), join(scratch, "windows.csv")];
  mkdirSync(files[0]);
  writeFileSync(files[1], "\ufeffnäme;size\r\n", "utf16le");
  const browser = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", {
      type,
      x: 600,
      y: 400,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  await expect(alert(page)).toContainText("logs is a folder");
  await expect(task.feedback).toBeFocused();
  await task.feedback.fill("Like this");
  await pastePicture(page, picture);
  await expect(pending).toHaveCount(2);
  await saveScreenshots(page, "attachments-feedback");
  await expectAccessible(page);
  expect(errors).toEqual([]);

  await page.route(/tasks\.unblock/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await task.feedback.press("ControlOrMeta+Enter");
  await expect(page.getByRole("region", { name: "Report" })).toContainText("Has 5 files");
  await expect(pending).toHaveCount(0);
  await task.open("Turns");
  await expect(task.turn(3)).toBeHidden();
  await saveScreenshots(page, "attachments-turn");
  await task.turn(2).getByRole("link", { name: "windows.csv" }).click();
  await expect(page.getByRole("region", { name: "Text of windows.csv" })).toHaveText("näme;size");
  rmSync(scratch, { recursive: true });
});
