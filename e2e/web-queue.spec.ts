import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles } from "@lazy/testkit/repositories";
import { toolCall } from "@lazy/testkit/test-runner";
import { expect, type Locator, type Page } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, follow, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

/** Each task commits a file that is named after it, except the cluster and `empty`. */
const AGENT = `name=$(basename $(git branch --show-current))
case $LAZY_STEP.$name in *.top | *.empty) ;; work.*)
  echo $name > $name.txt; git add -A; git commit -qm Work; ${toolCall("lazy_final")} >/dev/null;;
esac`;
/** Each task passes alone. A stack with `slow` never ends, so the journey sets the pace. */
const CHECK = [
  "if test -e slow.txt -a -e price.txt; then sleep 600; fi",
  "if test -e price.txt -a -e tax.txt; then echo The total is taxed twice; exit 1; fi",
  "test ! -e broken",
].join("; ");

const CHILDREN = {
  logo: "Use the new logo",
  price: "Show prices with tax",
  tax: "Add tax at the checkout",
  slow: "Import the old orders",
  mail: "Reword the receipt",
  empty: "Look into the rounding",
};
const TOP_LEVEL = {
  left: "Align the left column",
  right: "Align the right column",
  docs: "Describe the refunds",
};

let scratch: string;
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-queue-"));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function setUp() {
  const api = apiClient(install.url, install.token);
  const toml = `${commandAgent("sh", "-c", AGENT)}[automation]\naccept_check = "${CHECK}"`;
  const { project, origin } = await createProject({ api, scratch }, { "lazy.toml": toml });
  async function work(code, fields) {
    await api.tasks.create.mutate({ project, code, ...fields });
    await api.tasks.start.mutate({ project, task: code });
  }
  const parked = () =>
    expect
      .poll(async () => [...new Set((await api.tasks.list.query({ project })).map(({ status }) => status))])
      .toEqual(["blocked"]);
  await work("top", { goal: "Tidy the checkout", type: "cluster" });
  await parked();
  await api.tasks.stop.mutate({ project, task: "top" });
  for (const [code, goal] of Object.entries(CHILDREN)) await work(code, { goal, parent: "top" });
  for (const [code, goal] of Object.entries(TOP_LEVEL)) await work(code, { goal });
  await parked();
  return { api, project, origin, url: (code) => `${install.url}/${project}/tasks/${code}` };
}

const item = (list: Page | Locator, name: string) => list.getByRole("listitem", { name, exact: true });
const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });

test("tasks are accepted together, one is taken out of the queue, and one is told what it fails with", {
  tag: "@long",
}, async ({ page, context }) => {
  const { api, project, origin, url } = await setUp();
  await signIn(page, { ...install, url: url("top") });
  const dialog = page.getByRole("dialog");
  const results = dialog.getByRole("region", { name: "Results" });
  const other = await context.newPage();
  const evidence = other.getByRole("region", { name: "Evidence" });

  await test.step("the dialog shows the order and what is left out, and prose lands nothing", async () => {
    for (const code of ["logo", "price", "slow", "empty", "tax", "mail"])
      await field(page, `Select ${code}`).check();
    await saveScreenshots(page, "queue-selection");
    await page.keyboard.press("Alt+Shift+A");
    await expect(dialog.getByRole("heading", { level: 2 })).toHaveText("Accept 5 of 6 tasks?");
    await expect(dialog.getByRole("region", { name: /To land on/ }).getByRole("listitem")).toHaveText([
      /^1Use the new logo.*Check passed/,
      /^2Show/,
      /^3Import/,
      /^4Add tax/,
      /^5Reword/,
    ]);
    await expect(dialog.getByRole("region", { name: "Left out" })).toContainText(/empty.*It has no commits/);
    await page.keyboard.type("yes, accept all\n");
    await page.keyboard.press("ControlOrMeta+Enter");
    await expectAccessible(page, "the dialog");
    await saveScreenshots(page, "queue-dialog");
    await expect(button(dialog, "Accept and land 5 tasks")).toBeEnabled();
    expect((await api.tasks.show.query({ project, task: "price" })).last_accept).toBeNull();
  });

  await test.step("a double click whose replies are all lost is sent again, and acts once", async () => {
    await page.route("**/*tasks.acceptMany*", (route) => route.fetch().then(() => route.abort()), {
      times: 3,
    });
    await button(dialog, "Accept and land 5 tasks").dblclick();
    await expect(dialog.getByRole("alert")).toContainText("This may have arrived");
    await saveScreenshots(page, "queue-lost-reply");
    await button(dialog, "Accept and land 5 tasks").click();
    // The first has already passed on this very tip, and needs no other check.
    await expect(results.getByRole("listitem")).toHaveText([
      /Landed as/,
      ...Array(4).fill(/Checking in a stack of 4/),
    ]);
    await saveScreenshots(page, "queue-under-way");
  });

  await test.step("a task shows its place and its stack, and is taken out in another tab", async () => {
    await other.goto(url("slow"));
    const place = other.getByRole("status").filter({ hasText: "2 of 4 in the queue" });
    await expect(place.getByRole("link")).toHaveText(["price", "tax", "mail"]);
    await expect(other.getByText("Sending feedback takes it out of the landing queue.")).toBeVisible();
    await expectAccessible(other, "a task in the queue");
    await saveScreenshots(other, "queue-place");
    await other.keyboard.press("Alt+x");
    await expect(other.getByRole("dialog")).toContainText("takes it out of the landing queue");
    await saveScreenshots(other, "queue-close");
    await button(other, "Cancel").click();
    await button(other, "Take out of the queue").click();
    await expect(other.getByRole("status").filter({ hasText: "took it out" })).toBeVisible();
    await expect(taskPage(other).status).toHaveText("Ready for review");
    await expect(alert(other)).toBeHidden();
    await saveScreenshots(other, "queue-withdrawn");
  });

  await test.step("the rest land or are refused, live", async () => {
    await expect(results.getByRole("status")).toHaveText("3 of 5 landed, 1 refused, 1 taken out");
    await expect(item(results, "tax")).toContainText("passes alone, and fails together with price");
    await expect(link(item(results, "tax"), "price")).toBeVisible();
    await saveScreenshots(page, "queue-results");
    await button(dialog, "Done").click();
    await expect(page.getByRole("region", { name: "Selection" })).toContainText("1 selected");
  });

  await test.step("the timeline shows each stack in its members' lanes", async () => {
    await page.getByRole("heading", { name: "Timeline" }).click();
    const lane = item(page.getByRole("list", { name: "Timeline" }), "mail");
    await expect(lane.getByRole("img", { name: /^Stack of 4: cut short/ })).toHaveCount(1);
    await expect(lane.getByRole("img", { name: /^Stack of 3: failed/ })).toHaveCount(1);
    // It is marked where it landed, which is after those stacks.
    const left = async (name) => (await lane.getByRole("img", { name }).boundingBox()).x;
    expect(await left("Accepted")).toBeGreaterThan(await left("Stack of 4"));
    await page.getByText(/checks in the landing queue/).click();
    const checks = page.getByRole("list", { name: "Checks in the landing queue" }).getByRole("listitem");
    await expect(checks.nth(1)).toContainText("FailedStack of 3price, tax, mail");
    await expectAccessible(page, "the timeline");
    await checks.last().scrollIntoViewIfNeeded();
    await saveScreenshots(page, "queue-timeline");
  });

  await test.step("the task that fails with a sibling is synced before its agent hears of it", async () => {
    await other.goto(url("tax"));
    await expect(link(item(evidence, "Check failed"), "price")).toBeVisible();
    await expect(evidence).toContainText("The total is taxed twice");
    await expect(button(other, "Send the failure to the agent")).toBeHidden();
    await saveScreenshots(other, "queue-together");
    await button(other, "Sync first").click();
    await expect(button(other, "Send the failure to the agent")).toBeVisible();
    await expect(button(other, "Sync first")).toBeHidden();
  });

  await test.step("a task that has landed names its stack", async () => {
    await commitFiles(origin, { "NEWS.md": "The target has moved, so neither has passed on it.\n" });
    await page.goto(`${install.url}/${project}`);
    for (const code of ["right", "left"]) await field(page, `Select ${code}`).check();
    await button(page, "Accept selected").click();
    await button(dialog, "Accept and land 2 tasks").click();
    await expect(results.getByRole("status")).toHaveText("2 of 2 landed");
    await follow(link(results, "Align the left column"));
    await expect(item(page, "Check passed")).toContainText("on a stack of 2 tasks: this one with right");
    await button(page, "Output").click();
    await expect(page.getByRole("list", { name: "Runs of the check" })).toContainText("and 1 other task");
    await saveScreenshots(page, "queue-landed");
  });

  await test.step("a task whose target fails by itself is not blamed", async () => {
    await commitFiles(origin, { broken: "" });
    await other.goto(url("docs"));
    await button(other, "Accept").click();
    await button(other, "Accept and land").click();
    await expect(item(evidence, "Target failed")).toContainText("main failed the check by itself");
    await expect(button(other, "Send the failure to the agent")).toBeHidden();
    await saveScreenshots(other, "queue-target-fails");
  });
});
