import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Script } from "@lazy/sample/scripted-model";
import { inOrder, type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { startRelay } from "@lazy/testkit/relay";
import { expect, type Page } from "@playwright/test";
import { addLocalProject, alert, button, field, goTo, signIn, watchConsole, writeTask } from "./pages/app";
import { makeOrigin } from "./pages/origin";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const KEY = "dummy-key-for-the-review-tests";
const FILES = { "old name.txt": "Moved, not changed.\n", "run.sh": "echo hello\n", "gone.txt": "Goodbye\n" };

let folder: string;
let model: ModelServer;
let script: Script;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
  model = await startModelServer({ key: KEY, script: (...asked) => script(...asked) });
});

test.afterAll(async () => {
  await model?.close();
  rmSync(folder, { recursive: true, force: true });
});

async function saveKey(page: Page) {
  await goTo(page, "Settings");
  await field(page, "Endpoint").fill(model.url);
  await field(page, "API key").fill(KEY);
  await page.getByRole("button", { name: /^Test and/ }).click();
  await expect(page.getByText("The key works")).toBeVisible();
}

async function startTask(page: Page, name: string, url = install.url) {
  await signIn(page, { ...install, url });
  await saveKey(page);
  await addLocalProject(page, name, makeOrigin(join(folder, name), FILES));
  await writeTask(page, { goal: name, prompt: "Go ahead." });
  await button(page, "Create and start").click();
  return taskPage(page);
}

test("an agent's Markdown stays inert, and each odd kind of change is shown for what it is", async ({
  page,
}) => {
  const errors = watchConsole(page);
  const command = [
    "git mv 'old name.txt' '新しい.txt' && chmod +x run.sh && rm gone.txt && ln -s run.sh link",
    "printf 'a\\0b' > image.bin && seq 1 300000 > huge.txt",
    "git add -A && git commit -qm 'Change everything'",
  ].join(" && ");
  script = inOrder(
    { calls: [{ name: "Bash", input: { command } }] },
    { text: `![chart](${model.url}/chart.png) <img src="${model.url}/raw.png"> [press](javascript:void(0))` },
  );
  const task = await startTask(page, "odd");

  const report = page.getByRole("region", { name: "Report" });
  await expect(report).toContainText(`[image: chart] <img src="${model.url}/raw.png"> press`);
  await expect(report.locator("img")).toHaveCount(0);
  await expect(report.getByRole("link", { name: "press" })).toHaveCount(0);

  await task.open("Changes");
  await expect(task.file("新しい.txt")).toContainText("old name.txt → 新しい.txt");
  await expect(task.file("run.sh")).toContainText("file → executable");
  await expect(task.file("image.bin")).toContainText("binary");
  await expect(task.file("link")).toContainText("symlink");
  await expect(task.file("gone.txt")).toContainText("Goodbye");
  await button(task.file("huge.txt"), "Show the diff").click();
  await expect(task.file("huge.txt").getByRole("status")).toContainText("is cut here");

  expect((await page.request.get(page.url())).headers()["content-security-policy"]).toContain(
    "img-src 'self'",
  );
  expect(model.requests.filter(({ path }) => path.endsWith(".png"))).toEqual([]);
  expect(errors).toEqual([]);
});

test("commits made after the diff was read must be read before an accept", async ({ page }) => {
  const command = "echo 'echo more' >> run.sh && git commit -qam 'Say more'";
  script = inOrder({ calls: [{ name: "Bash", input: { command } }] }, { text: "Committed." });
  const task = await startTask(page, "moved");
  await expect(task.status).toHaveText("Waiting for you");
  await task.open("Changes");
  await expect(task.file("run.sh")).toContainText("+1");

  await task.open("Overview");
  await task.feedback.fill("Once more");
  await button(page, "Send").click();
  await expect(page.getByRole("region", { name: "Report of turn 2" })).toBeVisible();
  await button(page, "Accept").click();
  await expect(page.getByRole("dialog")).toContainText("new commits since you last looked");
  await expect(button(page, "Accept and land")).toHaveCount(0);
  await page.getByRole("link", { name: "Read the changes" }).click();
  await expect(task.file("run.sh")).toContainText("+2");
  await task.accept();
});

test("a long transcript opens at its end, and earlier steps come on request", { tag: "@long" }, async ({
  page,
}) => {
  const calls = Array.from({ length: 110 }, () => ({ name: "Read", input: { file_path: "run.sh" } }));
  script = ({ results }) =>
    results.length ? { text: "The last word." } : { text: "The first word.", calls };
  const task = await startTask(page, "long");
  await expect(task.status).toHaveText("Waiting for you");

  await page.goto(`${page.url()}/turns`);
  await expect(page.getByText("The last word.")).toBeInViewport();
  await expect(page.getByText("The first word.")).toHaveCount(0);
  await button(page, "Show earlier steps").click();
  await expect(page.getByText("The first word.")).toBeVisible();
  await expect(page.getByRole("button", { name: /^Read/ })).toHaveCount(calls.length);
  await button(page, "Latest").click();
  await expect(page.getByText("The last word.")).toBeInViewport();
});

test("a dropped connection shows, and the page then catches up with each step once", {
  tag: "@long",
}, async ({ page }) => {
  const relay = await startRelay(install.port);
  let goOn: () => void;
  script = async ({ results }) => {
    if (results.length === 0)
      return { text: "Before.", calls: [{ name: "Read", input: { file_path: "run.sh" } }] };
    await new Promise<void>((resolve) => {
      goOn = resolve;
    });
    return { text: "Meanwhile." };
  };
  try {
    const task = await startTask(page, "dropped", relay.url);
    await task.open("Turns");
    await expect(page.getByText("Before.")).toBeVisible();
    await expect.poll(() => Boolean(goOn)).toBe(true);

    relay.cut();
    goOn();
    await expect(page.getByText("Connection lost")).toBeVisible();

    relay.mend();
    await expect(task.status).toHaveText("Waiting for you");
    await expect(page.getByText("Connection lost")).toBeHidden();
    await expect(page.getByText(/^(Before|Meanwhile)\.$/)).toHaveText(["Before.", "Meanwhile."]);
  } finally {
    relay.close();
  }
});

test("refused feedback waits as a draft, and is sent once from a browser that never held it", {
  tag: "@long",
}, async ({ page }) => {
  script = ({ prompt }) => ({ text: prompt.includes("Try harder") ? "Heard you." : "Nothing to do." });
  const task = await startTask(page, "drafts");
  await expect(task.status).toHaveText("Waiting for you");
  const address = page.url();

  await goTo(page, "Settings");
  await page.getByRole("button", { name: "Remove the Anthropic key" }).click();
  await button(page, "Remove").click();
  await expect(button(page, "Test and save")).toBeVisible();
  await page.goto(address);
  await task.feedback.fill("Try harder");
  await button(page, "Send").click();
  await expect(alert(page)).toContainText("no model key");
  await expect(task.feedback).toHaveValue("Try harder");

  await saveKey(page);
  await page.evaluate(() => [localStorage.clear(), sessionStorage.clear()]);
  await page.goto(address);
  const drafts = page.getByRole("list", { name: "Unsent drafts" });
  await button(drafts, "Edit").click();
  await expect(task.feedback).toHaveValue("Try harder");
  await button(page, "Send").click();
  await expect(page.getByRole("region", { name: "Report of turn 2" })).toContainText("Heard you.");
  await expect(drafts).toBeHidden();

  await page.keyboard.press("Alt+x");
  await field(page, "Reason").fill("Not needed after all.");
  await button(page, "Close task").click();
  await expect(task.status).toHaveText("Closed");
  await expect(page.getByText("Not needed after all.")).toBeVisible();
});
