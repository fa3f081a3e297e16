import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, follow, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

const LIST = `# This week

- Fix the login redirect
  - It loops when the session has expired
- [x] Upgrade the database
- Add CSV export to the orders page, with the same columns and filters as the table has
- Show <b>totals</b> in the cart
- Rename the checkout`;

test("a list becomes a cluster once, despite a teammate and a lost reply, and a file becomes tasks @long", async ({
  page,
}) => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-import-"));
  const api = apiClient(install.url, install.token);
  const { project } = await createProject({ api, scratch });
  const tick = (name) => page.getByRole("checkbox", { name });
  const chooseFile = (name, buffer) =>
    page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer });
  await signIn(page, install);
  await page.goto(`${install.url}/${project}`);
  await expect(page.getByText("No open tasks")).toBeVisible();
  await saveScreenshots(page, "import-entry");
  await follow(page.getByRole("link", { name: "Import a list" }));
  await expect(field(page, "List")).toBeVisible();
  await saveScreenshots(page, "import-empty");

  await field(page, "List").fill(LIST);
  await chooseFile("shot.png", Buffer.from("89504e470d0a1a0a0000000d", "hex"));
  await expect(alert(page)).toContainText("shot.png is a binary file");
  await page.reload();
  await expect(field(page, "List")).toHaveValue(LIST);
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(tick("Upgrade the database")).toBeDisabled();
  await tick("Rename the checkout").uncheck();
  await button(page, "Prompt of Fix the login redirect").click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText(
    /2 rows skipped: 1 ticked or done, 1 left out.*It loops.*<b>totals<\/b>/s,
  );
  await page.getByRole("radio", { name: "One new cluster" }).click();
  await field(page, "Goal of the cluster").fill("This week");
  await saveScreenshots(page, "import-preview");
  await expectAccessible(page, "the preview");

  await api.imports.create.mutate({ project, text: "- Show <b>totals</b> in the cart" });
  await page.route("**/*imports.create*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("button", { name: "Import 3 tasks" }).click();
  await expect(page).toHaveURL(`${install.url}/${project}/tasks/this-week`);
  await expect(
    page.getByText(/Imported 2 tasks\. 1 row had been imported in the meantime: show-/),
  ).toBeVisible();

  await api.tasks.close.mutate({ project, task: "fix-the-login-redirect", reason: "Not now" });
  await page.goto(`${install.url}/${project}/import`);
  await field(page, "List").fill("- Not sent yet");
  const csv = "\uFEFFPlan\r\nWer;Was\r\nAl;Fix the login redirect\r\nBo;Café menu\r\n";
  await chooseFile("plan.csv", Buffer.from(csv, "utf16le"));
  await expect(alert(page)).toContainText('1 "Wer", 2 "Was"');
  await saveScreenshots(page, "import-column");
  await field(page, "Column of the goals").selectOption("Was");
  await expect(page.getByText("fix-the-login-redirect was closed.")).toBeVisible();
  await saveScreenshots(page, "import-file");
  await tick("Fix the login redirect").check();
  await page.getByRole("button", { name: "Import 2 tasks" }).click();
  await expect(page).toHaveURL(`${install.url}/${project}`);
  await expect(page.getByText("Café menu")).toBeVisible();
  expect(await api.tasks.list.query({ project, all: true })).toHaveLength(6);

  await follow(page.getByRole("link", { name: "Import" }).first());
  await expect(field(page, "List")).toHaveValue("- Not sent yet");
  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(["- Café menu"], "again.md"));
    return dropped;
  });
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText("It is already cafe-menu.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Import 0 tasks" })).toBeDisabled();
  await page.getByRole("radio", { name: "Issues" }).click();
  await expect(page.getByText("not connected to a forge")).toBeVisible();
  rmSync(scratch, { recursive: true });
});
