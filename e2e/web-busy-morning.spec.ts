import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TASK_STATUSES } from "@lazy/core/tasks/statuses";
import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { expect, type Page, test } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, goTo, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { seedBusyMorning } from "./seed/busy-morning";

const TOTALS = "src/checkout/totals.ts";

let folder: string;
let install: Install;
let seed: Awaited<ReturnType<typeof seedBusyMorning>>;
let errors: string[];

const open = (page: Page, path: string) => page.goto(`${install.url}/acme/${path}`);
const inbox = (page: Page) => page.getByRole("region", { name: "What needs you" }).getByRole("link");

test.describe("on a busy morning", { tag: "@long" }, () => {
  test.beforeAll(async () => {
    test.setTimeout(600_000);
    folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
    install = await startInstall({ env: { LAZY_SLOTS: "8" } });
    seed = await seedBusyMorning(install, "acme", folder);
  });
  test.afterAll(async () => {
    await Promise.all([install?.stop(), seed?.close()]);
    rmSync(folder, { recursive: true, force: true });
  });
  test.beforeEach(async ({ page }) => {
    await signIn(page, install);
    errors = watchConsole(page);
  });
  test.afterEach(() => expect(errors).toEqual([]));

  test("the inbox has what needs a person, oldest first, and nothing that a driver or Lazy sees to", async ({
    page,
  }) => {
    const api = apiClient(install.url, install.token);
    const lists = ["shop", "api", "handbook"].map((name) =>
      api.tasks.list.query({ project: `acme/${name}`, all: true }),
    );
    const tasks = (await Promise.all(lists)).flat();
    expect([tasks.length, new Set(tasks.map(({ status }) => status))]).toEqual([40, new Set(TASK_STATUSES)]);

    await expect(inbox(page)).toHaveCount(14);
    for (const reason of [
      /Has a question.*Expire abandoned carts.*After how long/,
      /Has a question.*Move every resource.*payouts/i,
      /Failed.*Rotate the signing keys/,
      /Budget spent.*Remove the flaky.*max_turns_without_human/,
      /Check failed.*Log slow queries/,
      /Needs approval.*Raise the payment timeout/,
      /Has findings.*Compute checkout totals.*Tests skipped/,
      /Ready for review.*Rewrite the onboarding guide/,
    ])
      await expect(inbox(page).filter({ hasText: reason })).toHaveCount(1);
    const times = await inbox(page)
      .locator("time")
      .evaluateAll((all) => all.map((time) => time.getAttribute("datetime")));
    expect(times).toEqual(times.toSorted());

    await api.tasks.close.mutate({ project: "acme/api", task: "log-slow-queries" });
    await expect(inbox(page)).toHaveCount(13);
  });

  test("axe finds no serious violation on any page, light or dark", async ({ page }) => {
    test.setTimeout(600_000);
    const totals = "shop/tasks/totals-in-cents";
    const pages: [name: string, path: string, ready: string, keys?: string][] = [
      ["inbox", "../inbox", "Expire abandoned carts"],
      ["palette", "../inbox", "Expire abandoned carts", "ControlOrMeta+k"],
      ["tasks", "api?all", "Port webhooks"],
      ["new-task", "shop/new", "Create and start"],
      ["task", totals, "Tax is rounded down"],
      ["keys", totals, "Tax is rounded down", "?"],
      ["accept", totals, "Tax is rounded down", "Alt+a"],
      ["changes", `${totals}/changes`, "FREE_SHIPPING_FROM"],
      ["comment", `${totals}/changes`, "FREE_SHIPPING_FROM", "c"],
      ["turns", "shop/tasks/stream-the-catalogue/turns", "stay text"],
      ["report", "shop/tasks/stream-the-catalogue", "Case 12"],
      ["question", "shop/tasks/expire-abandoned-carts", "One week"],
      ["failed", "api/tasks/rotate-the-signing", "ECONNREFUSED"],
      ["pull-request", "shop/tasks/show-delivery-dates", "Not passed on"],
      ["cluster", "api/tasks/query-layer", "Accepted: its report"],
      ["by-child", "api/tasks/query-layer/changes", "./query.js"],
      ["clusters", "api/clusters", "11 of 12 accepted"],
    ];
    for (const [name, path, ready, keys] of pages) {
      await open(page, path);
      await page.getByRole("main").getByText(ready).first().waitFor();
      if (keys) await page.keyboard.press(keys);
      await saveScreenshots(page, name);
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await expectAccessible(page, `${name}, ${colorScheme}`);
      }
    }
  });

  test("by keyboard alone, a task is found, commented on, sent back, read again and accepted", async ({
    page,
  }) => {
    const task = taskPage(page);
    const { keyboard } = page;
    await expect(inbox(page).first()).toBeVisible();
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("whole cents");
    await expect(page.getByRole("option")).toHaveText([/Compute checkout totals/]);
    await keyboard.press("Enter");
    await expect(task.status).toHaveText("Needs work");
    await keyboard.press("3");
    // Under the line that it is about.
    await expect(task.file(TOTALS).locator('tr:has([data-line-new-num="20"]) + tr')).toContainText(
      "Tax is rounded down",
    );

    await keyboard.press("c");
    await keyboard.type("Round half up.");
    for (const line of ["20", "20"]) {
      await keyboard.press("Tab");
      await keyboard.type(line);
    }
    await keyboard.press("ControlOrMeta+Enter");
    await expect(page.getByRole("article", { name: "Comment on line 20" })).toContainText("Not sent yet");
    for (let files = 1; files <= 5; files++) {
      await keyboard.press("v");
      await expect(page.getByRole("heading", { name: `${files} of 5 viewed` })).toBeVisible();
    }
    await keyboard.press("f");
    await keyboard.press("ControlOrMeta+Enter");
    await expect(page.getByRole("heading", { name: "4 of 5 viewed" })).toBeVisible();
    await expect(task.status).toHaveText("Needs work");

    await keyboard.press("Escape");
    await keyboard.press("l");
    await expect(page).toHaveURL(/since=review$/);
    await expect(page.getByRole("heading", { name: "1 file" })).toBeVisible();
    await expect(page.getByRole("article")).toContainText(
      /Outdated.*Sent in turn 3.*Math\.floor.*Round half up/,
    );
    await expect(task.file(TOTALS).locator('tr:has([data-line-new-num="20"]) .hljs-keyword')).toHaveText(
      "const",
    );
    await saveScreenshots(page, "since-review");

    // The scripted reviewer never changes its mind.
    await keyboard.press("Alt+a");
    await expect(page.getByRole("dialog")).toBeFocused();
    for (const key of ["Tab", "Tab"]) await keyboard.press(key);
    await expect(page.getByRole("checkbox", { name: /Override the review/ })).toBeFocused();
    for (const key of ["Space", "Tab", "Tab", "Enter"]) await keyboard.press(key);
    await expect(task.status).toHaveText("Accepted");
    await keyboard.press("i");
    await expect(inbox(page).first()).toBeVisible();
    await keyboard.press("j");
    await expect(inbox(page).first()).toBeFocused();
  });

  test("at a phone's width, a task goes from the inbox to accepted, and no page scrolls sideways", async ({
    page,
  }) => {
    const task = taskPage(page);
    const fits = () =>
      expect.poll(() => page.getByRole("main").evaluate((main) => main.scrollWidth <= innerWidth)).toBe(true);
    await page.setViewportSize({ width: 375, height: 740 });
    await fits();
    await inbox(page).filter({ hasText: "Raise the payment timeout" }).click();
    await expect(task.status).toHaveText("Needs approval");
    await fits();
    await task.open("Changes");
    await button(page, "Files").click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /payments\.yaml/ })
      .click();
    await expect(task.file("deploy/payments.yaml")).toContainText("timeout: 30s");
    await fits();
    await button(page, "Approve").click();
    await expect(task.status).toHaveText("Ready for review");
    await task.accept();
    await button(page, "Menu").click();
    await page.getByRole("dialog").getByRole("link", { name: /Inbox/ }).click();
    await expect(inbox(page).first()).toBeVisible();
    await expect(inbox(page).filter({ hasText: "Raise the payment timeout" })).toHaveCount(0);
  });

  test("the task list is a tree, and acts on several at once, keeping those that refuse", async ({
    page,
  }) => {
    await open(page, "api?all");
    await expect(
      page.getByRole("link", { name: /Paginate the audit.*Running the contract tests.*Working/ }),
    ).toBeVisible();
    await expect(page.getByRole("link", { name: /Port orders.*\$0\.\d\d/ })).toBeVisible();
    await button(page, "Subtasks of query-layer").click();
    await expect(page.getByRole("link", { name: /Port orders/ })).toBeHidden();

    await goTo(page, "handbook");
    const selection = page.getByRole("region", { name: "Selection" });
    const select = async (...codes: string[]) => {
      for (const code of codes) await field(page, `Select ${code}`).check();
    };
    await select("list-the-on", "explain-the-release");
    await button(selection, "Tag").click();
    await field(page, "Tag").fill("This Week");
    await button(page, "Tag 2 tasks").click();
    await expect(page.getByText("#this-week")).toHaveCount(2);
    await select("list-the-on", "explain-the-release");
    await button(selection, "Move").click();
    await field(page, "Parent").fill("rewrite-the-onboarding");
    await button(page, "Move 2 tasks").click();
    await expect(page.getByRole("region", { name: "Needs you" })).toContainText(
      /Rewrite the onboarding.*List the on-call/,
    );

    await select("archive-the-2024", "fix-the-glossary");
    await button(selection, "Start").click();
    await expect(alert(page)).toContainText("fix-the-glossary has been started before");
    await saveScreenshots(page, "selection");
    await button(selection, "Close").click();
    await button(page, "Close 1 task").click();
    await expect(page.getByRole("link", { name: /Fix the glossary/ })).toBeHidden();
    await expect(page.getByRole("link", { name: /Archive the 2024.*Ready for review/ })).toBeVisible();
  });

  test("a cluster links its deferred child, and one child is reverted from its table", async ({ page }) => {
    await open(page, "api/clusters");
    await expect(page.getByText("Deferred", { exact: true })).toHaveCount(1);
    await page.getByRole("link", { name: /Move every resource/ }).click();
    const progress = page.getByRole("status", { name: "Progress" });
    await expect(page.getByRole("region", { name: "Evidence" })).toContainText(
      /Check passed.*port-payouts.*All tests pass.*port-coupons.*port-shipments.*port-invoices/,
    );
    await expect(page.getByRole("region", { name: "Attached files" }).locator("img")).toHaveCount(2);
    await page.getByRole("heading", { name: "Timeline" }).click();
    await expect(
      page.getByRole("list", { name: "Timeline" }).getByRole("img", { name: "Accepted" }),
    ).toHaveCount(11);
    await expect(progress.getByRole("link")).toHaveText(["port-payouts"]);
    await expect(button(page, "Answer and continue")).toBeVisible();
    await button(page, "Revert port-coupons").click();
    await button(page, "Revert").click();
    await expect(progress).toContainText("10 of 12 accepted");
  });

  test("New cluster opens the form with its type chosen, and the cluster is then listed", async ({
    page,
  }) => {
    await open(page, "api/clusters");
    await page.getByRole("link", { name: "New cluster" }).click();
    await expect(page.getByRole("combobox", { name: "Type" })).toHaveValue("cluster");
    await field(page, "Goal").fill("Retire the old routes");
    await button(page, "Save to backlog").click();
    await expect(page).toHaveURL(/\/tasks\//);
    await open(page, "api/clusters");
    await expect(page.getByRole("link", { name: /Retire the old routes/ })).toBeVisible();
  });
});
