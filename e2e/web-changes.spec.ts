import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { query } from "@lazy/infra/postgres/server";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { expect, type Page } from "@playwright/test";
import { alert, button, createAccount, field, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mPwD7v8HwAExQJ4b0mU0wAAAABJRU5ErkJggg==";
const FORTY = Array.from({ length: 40 }, (_, at) => `line ${at + 1}\n`).join("");

let scratch: string;
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-web-"));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A task whose agent runs one script for each turn, and commits. */
async function startTask(page: Page, ...turns: string[]) {
  const api = apiClient(install.url, install.token);
  const script = `case $LAZY_TURN in\n${turns.map((turn, at) => `${at + 1}) ${turn};;`).join("\n")}\nesac; git add -A; git commit -qm Work`;
  const toml = `[agent]\nagent_id = "sh"\n[agents.sh]\nharness = "command"\ncommand = ${JSON.stringify(["sh", "-c", script])}\n`;
  const { project } = await createProject({ api, scratch }, { "lazy.toml": toml, "a.txt": FORTY });
  const { url, id } = await api.tasks.create.mutate({ project, goal: "Work" });
  await api.tasks.start.mutate({ project, task: id });
  await signIn(page, install);
  await page.goto(`${url}/changes`);
  await expect(taskPage(page).status).toHaveText(/^(Waiting for you|Ready for review)$/);
  return { url, id, show: () => api.tasks.show.query({ project, task: id }) };
}

test("comments on a dragged range and on expanded context outlive a reload, go in one unblock, and follow their lines", async ({
  page,
}) => {
  const task = taskPage(page);
  const { show } = await startTask(
    page,
    `sed -i 's/^line 2[01]$/& changed/' a.txt; echo ${PIXEL} | base64 -d > b.png; echo '<svg onload="alert(1)"/>' > c.svg; echo pinned > d.lock`,
    "sed -i '1i new first line' a.txt",
  );
  const errors = watchConsole(page);
  await expect(task.file("b.png").getByRole("img", { name: "After: b.png" })).toHaveJSProperty(
    "naturalWidth",
    1,
  );
  await expect(task.file("c.svg")).toContainText('<svg onload="alert(1)"/>');
  await expect(task.file("d.lock")).toContainText("in a generated file");

  await task.line("a.txt", 20).dragTo(task.line("a.txt", 22));
  await page.keyboard.type("Why these <b>three</b>?");
  await page.reload();
  await expect(field(page, "Comment")).toHaveValue("Why these <b>three</b>?");
  await saveScreenshots(page, "range");
  await button(page, "Add comment").click();
  await expect(page.getByRole("article")).toContainText("Not sent yet");
  await task.file("a.txt").getByTitle("Expand Up").first().click();
  await task.line("a.txt", 15).click();
  await page.keyboard.type("This one too.");
  await button(page, "Add comment").click();
  await expect(page.getByText("With 2 line comments", { exact: true })).toBeVisible();

  await task.feedback.fill("See the lines.");
  await button(page, "Send").click();
  await expect(task.file("a.txt").locator('tr:has([data-line-new-num="23"]) + tr')).toContainText(
    /lines 21 to 23.*Sent in turn 2.*<b>three<\/b>/,
  );
  expect((await show()).turns[1].feedback).toMatch(
    /^See the lines\..*line 15 at.*This one too.*lines 20 to 22.*line 21 changed/s,
  );

  await page.getByRole("radio", { name: "Split" }).click();
  await expect(page.getByRole("article", { name: "Comment on lines 21 to 23" })).toBeVisible();
  await task.file("a.txt").locator('.diff-line-old-num:has([data-line-num="20"])').click();
  await expect(page.getByRole("form", { name: "Comment on lines" })).toContainText("Old lines");
  await saveScreenshots(page, "split");
  await field(page, "Changes to show").selectOption("Turn 2");
  await expect(page.getByRole("heading", { name: "1 file" })).toBeVisible();
  expect(errors).toEqual([]);
});

test("two people see each other's actions without a reload, and the slower of two gets a clear message", {
  tag: "@long",
}, async ({ page, browser }) => {
  const { url } = await startTask(page, "echo one > one.txt", "echo two > two.txt");
  const other = await browser.newPage();
  await other.goto(
    (await apiClient(install.url, install.token).teams.invite.mutate({ team: "default", role: "member" }))
      .url,
  );
  await createAccount(other, {
    name: "Colleague",
    email: "colleague@example.test",
    password: "a long enough password",
  });
  await expect(other).toHaveURL(/\/inbox$/);
  await other.goto(`${url}/changes`);
  const [mine, theirs] = [taskPage(page), taskPage(other)];

  await mine.feedback.fill("Half a thought");
  await theirs.line("one.txt", 1).click();
  await field(other, "Comment").fill("Add a second.");
  await button(other, "Add comment").click();
  await button(other, "Send").click();
  await expect(page.getByRole("article")).toContainText(/Colleague.*Add a second/);
  await expect(mine.file("two.txt")).toBeVisible();
  await expect(mine.feedback).toHaveValue("Half a thought");

  await expect(theirs.file("two.txt")).toBeVisible();
  await button(page, "Accept").click();
  await theirs.accept();
  await expect(page.getByRole("dialog")).toContainText("cannot be accepted now");
  await expect(button(page, "Accept and land")).toBeDisabled();
  await page.keyboard.press("Escape");
  await expect(mine.status).toHaveText("Accepted");
  await expect(mine.feedback).toHaveValue("Half a thought");
  await expect(alert(page)).toHaveCount(0);
  await other.close();
});

test("a diff of 3,000 files and a transcript of 100,000 events are scrolled with a bounded page", {
  tag: "@long",
}, async ({ page }) => {
  const task = taskPage(page);
  const { url, id } = await startTask(
    page,
    "for d in $(seq 10 69); do mkdir d$d; for f in $(seq 10 59); do seq $f 70 > d$d/f$f.js; done; done",
  );
  const errors = watchConsole(page);
  const sizes: number[] = [];
  async function scroll(steps: number, pixels: number) {
    await page.mouse.move(800, 400);
    for (let step = 0; step < steps; step++) {
      await page.mouse.wheel(0, pixels);
      sizes.push(
        await page.evaluate(
          () => new Promise((done) => setTimeout(() => done(document.querySelectorAll("*").length), 100)),
        ),
      );
    }
  }

  await expect(page.getByRole("heading", { name: "3,000 files" })).toBeVisible();
  await expect(task.line("d10/f10.js", 1)).toBeVisible();
  await scroll(30, 1500);
  await expect(task.file("d10/f10.js")).toHaveCount(0);
  await field(page, "Find a file").fill("d69/f59");
  await page.keyboard.press("Enter");
  await expect(task.line("d69/f59.js", 1)).toBeInViewport();
  await page.reload();
  await expect(task.line("d69/f59.js", 1)).toBeInViewport();

  await query(
    readFileSync(join(install.dataDir, "database-url"), "utf8").trim(),
    `DELETE FROM "TranscriptEvent" WHERE "taskId" = '${id}';
     INSERT INTO "TranscriptEvent" ("taskId", seq, turn, event)
     SELECT '${id}', seq, 1, jsonb_build_object('type', 'text', 'text', 'Step ' || seq || '.') FROM generate_series(1, 100000) seq;
     UPDATE "Task" SET "transcriptLength" = 100000 WHERE id = '${id}'`,
  );
  await page.goto(`${url}/turns`);
  await expect(page.getByText("Step 100000.")).toBeInViewport();
  const firstShown = async () => Number(await page.locator("[data-seq]").first().getAttribute("data-seq"));
  await expect.poll(() => scroll(5, -2000).then(firstShown)).toBeLessThan(99_000);
  await button(page, "From the start").click();
  await expect(page.getByText("Step 1.", { exact: true })).toBeVisible();
  await button(page, "Latest").click();
  await expect(page.getByText("Step 100000.")).toBeInViewport();
  expect(Math.max(...sizes)).toBeLessThan(6000);
  expect(errors).toEqual([]);
});

test("a file in Git LFS shows its size, and a picture its content", async ({ page }) => {
  const task = taskPage(page);
  await startTask(
    page,
    `git lfs track '*.png' '*.bin'; echo ${PIXEL} | base64 -d > b.png; head -c 3072 /dev/zero > c.bin`,
  );
  await expect(task.file("b.png").getByRole("img", { name: "After: b.png" })).toHaveJSProperty(
    "naturalWidth",
    1,
  );
  await expect(task.file("c.bin")).toContainText("Stored in Git LFS: 3 KB.");
  await saveScreenshots(page, "lfs");
});

test("a walkthrough orders the changes, marks what is flagged, and ticks a group at once", async ({
  page,
  context,
}) => {
  const task = taskPage(page);
  const walkthrough = [
    {
      title: "Tax on the total",
      summary: "Adds `taxOf` and rounds once, at the <b>end</b>.",
      paths: ["src"],
    },
    { title: "The manual", summary: "Says how tax is rounded.", paths: ["docs", "nowhere.md"] },
  ];
  const call = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "lazy_final", arguments: { walkthrough } },
  };
  const { url } = await startTask(
    page,
    `[ $LAZY_STEP = work ] || exit 0; mkdir src docs; echo tax > src/tax.js; echo total > src/total.js; echo Tax > docs/tax.md; echo 'it.skip("rounds", () => {});' > b.test.js; git add -A; git commit -qm Tax
    node -e 'fetch(process.env.LAZY_MCP_URL, { method: "POST", headers: { "content-type": "application/json", accept: "application/json, text/event-stream" }, body: process.argv[1] })' '${JSON.stringify(call)}'; date > a.txt`,
  );
  const group = (title: string, tab = page) => tab.getByRole("region", { name: title, exact: true });
  const diff = page.getByRole("group", { name: "Diff" });
  await expect(diff.getByRole("heading")).toHaveText(["Tax on the total", "The manual", "Other changes"]);
  await expect(group("Tax on the total")).toContainText("at the <b>end</b>");
  await expect(group("Other changes")).toContainText("Tests skipped");
  await saveScreenshots(page, "walkthrough");

  await page.keyboard.press("Shift+V");
  await expect(task.file("src/total.js").getByRole("checkbox")).toBeChecked();
  await group("The manual").getByRole("checkbox").check();
  const other = await context.newPage();
  await expect(async () => {
    await other.goto(`${url}/changes`);
    await expect(other.getByRole("heading", { name: "3 of 5 viewed" })).toBeVisible({ timeout: 5000 });
  }).toPass();
  await taskPage(other).file("src/tax.js").getByRole("checkbox").uncheck();
  await expect(group("Tax on the total", other).getByRole("checkbox")).toBeChecked({ indeterminate: true });

  await page.keyboard.press("w");
  await expect(page).toHaveURL(/\?by-file$/);
  await expect(diff.getByRole("heading")).toHaveCount(0);
  await expect(task.file("b.test.js")).toContainText("Tests skipped");
});
