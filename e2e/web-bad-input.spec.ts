import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { addLocalProject, alert, button, createAccount, field, goTo, signIn, writeTask } from "./pages/app";
import { makeOrigin } from "./pages/origin";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const TASK = { goal: "Keep my words", prompt: "A prompt that took a while to write: 100% of it & more. 🙂" };

let folder: string;

test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
});

test.afterAll(() => {
  rmSync(folder, { recursive: true, force: true });
});

test.beforeEach(({ page }) => signIn(page, install));

test("an unreachable origin is named, and the form keeps what was typed", async ({ page }) => {
  const hangsUp = createServer((socket) => socket.destroy());
  await once(hangsUp.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(hangsUp.address() as AddressInfo).port}/app.git`;
  try {
    await goTo(page, "New project");
    await field(page, "Name").fill("unreachable");
    await field(page, "Repository URL").fill(url);
    await button(page, "Create project").click();
    await expect(alert(page)).toContainText(url);
    await expect(alert(page)).toContainText(/check/i);
    await expect(field(page, "Name")).toHaveValue("unreachable");
    await expect(field(page, "Repository URL")).toHaveValue(url);
  } finally {
    hangsUp.close();
  }
});

test("an empty repository asks for a first commit, and the task holds the prompt", async ({ page }) => {
  const origin = makeOrigin(join(folder, "empty"));
  await addLocalProject(page, "empty", origin);
  await expect(page.getByRole("heading", { name: "This repository has no commits yet" })).toBeVisible();
  await writeTask(page, TASK);
  await button(page, "Create and start").click();

  await expect(alert(page)).toContainText(/first commit/i);
  await expect(taskPage(page).status).toHaveText("Backlog");
  await expect(page.getByRole("region", { name: "Prompt" })).toContainText(TASK.prompt);
  await page.getByRole("link", { name: "See how to push" }).click();
  await expect(page.getByRole("figure", { name: "command" })).toContainText(origin);
});

test("a missing key is named with the way to add one, and the prompt outlives a reload and two refusals", async ({
  page,
}) => {
  await addLocalProject(page, "keyless", makeOrigin(join(folder, "keyless"), { "README.md": "Hello\n" }));
  await writeTask(page, TASK);
  await page.reload();
  await field(page, "Code").fill("Not a code!");
  await button(page, "Create and start").click();
  await expect(alert(page)).toContainText("hyphens");
  await expect(field(page, "Prompt")).toHaveValue(TASK.prompt);

  await field(page, "Code").clear();
  await button(page, "Create and start").click();
  await expect(alert(page)).toContainText("no model key");
  await expect(page.getByRole("region", { name: "Prompt" })).toContainText(TASK.prompt);
  await page.getByRole("link", { name: "Add a model key" }).click();
  await expect(field(page, "API key")).toBeVisible();
  await page.goBack();
  await expect(button(page, "Start")).toBeVisible();
  await expect(alert(page)).toHaveCount(0);
});

test("someone invited to one team finds nothing of another", async ({ page, browser }) => {
  await addLocalProject(page, "private", makeOrigin(join(folder, "private"), { "README.md": "Hello\n" }));
  await writeTask(page, TASK);
  await button(page, "Save to backlog").click();
  await expect(taskPage(page).status).toHaveText("Backlog");
  const addresses = [page.url(), `${install.url}/default/private`, `${install.url}/default/-/settings`];

  await page.goto(`${install.url}/account`);
  await field(page, "New team").fill("other");
  await button(page, "Create team").click();
  await expect(page).toHaveURL(/\/other$/);
  await goTo(page, "Settings");
  await page.getByRole("link", { name: "Members" }).click();
  await button(page, "Create link").click();
  const link = await page.getByRole("figure", { name: "invitation link" }).innerText();

  const guest = await browser.newPage();
  await guest.goto(link);
  await createAccount(guest, {
    name: "Member",
    email: "member@example.test",
    password: "a long enough password",
  });
  await expect(guest).toHaveURL(/\/other$/);
  for (const address of addresses) {
    await guest.goto(address);
    await expect(guest.getByRole("heading", { name: "Not found" })).toBeVisible();
    await expect(guest.getByText(TASK.goal)).toHaveCount(0);
  }
  await guest.close();
});
