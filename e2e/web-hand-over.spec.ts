import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { toolCall } from "@lazy/testkit/test-runner";
import { picturesIn, pixelsOf } from "@lazy/testkit/uploads";
import { expect } from "@playwright/test";
import { PLAN, weekDriver } from "./agents/week-driver";
import { expectAccessible } from "./pages/accessibility";
import { button, field, follow, goTo, signIn } from "./pages/app";
import { pastePicture } from "./pages/attachments";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const KEY = "sk-test-hand-over-0123456789";
const PAGES = ["cart", "checkout", "orders", "search", "account"];
const GOALS = PAGES.flatMap((page) => [
  `Fix the focus order of the ${page} page`,
  `Translate the ${page} page`,
  `Add an empty state to the ${page} page`,
  `Speed up the ${page} page`,
]);
const [REMOVED, REWORDED, NEW_WORDS] = [GOALS[3], GOALS[5], "Translate the checkout page into Welsh"];

/** A child commits its goal, in a file that is named after it. */
const CHILD = `test $LAZY_STEP = work || exit 0
sed -n 's/^# Goal: //p' > $LAZY_TASK.txt; git add -A; git commit -qm Work; ${toolCall("lazy_final")} >/dev/null`;
const SETTINGS = `review.mode = "off"
automation.accept_check = "echo $(cat *.txt | wc -l) pieces; test -s README.md"
agents.script = { harness = "command", command = ${JSON.stringify(["sh", "-c", CHILD])} }`;

test("a list of twenty with a screenshot is planned, corrected and approved, and comes back as one checked change", {
  tag: "@long",
}, async ({ page, context }) => {
  test.setTimeout(420_000);
  const scratch = mkdtempSync(join(tmpdir(), "lazy-week-"));
  const api = apiClient(install.url, install.token);
  const model = await startModelServer({ key: KEY, script: weekDriver("this-week") });
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  const { project, origin } = await createProject({ api, scratch }, { "lazy.toml": SETTINGS });
  const task = taskPage(page);
  const inInbox = page
    .getByRole("region", { name: "What needs you" })
    .getByRole("link", { name: /This week/ });
  const children = page.getByRole("region", { name: "Children" });
  await signIn(page, install);
  const picture = await page.screenshot();

  await test.step("paste the list and a screenshot, and ask for a plan", async () => {
    await page.goto(`${install.url}/${project}`);
    await follow(page.getByRole("link", { name: "Import a list" }));
    await field(page, "List").fill(GOALS.map((goal) => `- [ ] ${goal}\n  Keep it small.`).join("\n"));
    await page.getByRole("button", { name: "Preview" }).click();
    await page.getByRole("radio", { name: "One new cluster" }).click();
    await field(page, "Goal of the cluster").fill("This week");
    await page.getByRole("button", { name: "Import 20 tasks" }).click();
    await expect(button(page, "Attach to the task")).toBeVisible();
    await pastePicture(page, picture);
    await expect(page.getByRole("list", { name: "Attachments" })).toContainText("image.png");
    await saveScreenshots(page, "week-backlog");
    await button(page, "Plan first").click();
    await goTo(page, "Inbox");
    await expect(inInbox).toContainText("Plan ready", { timeout: 90_000 });
    await saveScreenshots(page, "week-inbox");
    await follow(inInbox);
  });

  await test.step("the driver has seen the picture, and nothing has started", async () => {
    await expect(page.getByRole("region", { name: "Plan", exact: true })).toContainText(PLAN);
    await expect(page.getByRole("region", { name: "Evidence" })).toBeHidden();
    await saveScreenshots(page, "week-plan-ready");
    const seen = picturesIn(model.requests.at(-1).body);
    expect(await Promise.all(seen.map(pixelsOf))).toEqual([await pixelsOf(picture)]);
    const cluster = await api.tasks.show.query({ project, task: "this-week" });
    expect(cluster.children.map(({ status }) => status)).toEqual(GOALS.map(() => "backlog"));
  });

  const other = await context.newPage();
  await test.step("remove one child and reword another, which a second tab sees", async () => {
    await other.goto(page.url());
    await button(children, `Remove ${REMOVED}`).click();
    await button(children, `Edit ${REWORDED}`).click();
    await field(page, "Goal").fill(NEW_WORDS);
    await button(page, "Save").click();
    await button(children, NEW_WORDS).click();
    await expect(children).toContainText(/19 tasks in the plan, 1 removed.*Welsh.*Keep it small/s);
    await expect(button(other, `Put back ${REMOVED}`)).toBeVisible();
    await expectAccessible(page, "the plan");
    await saveScreenshots(page, "week-plan");
  });

  await test.step("approve with a remark, although the reply is lost", async () => {
    await page.route("**/*tasks.unblock*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await task.feedback.fill("The cart matters most.");
    await button(page, "Approve plan").click();
    await saveScreenshots(page, "week-approve");
    await button(page, "Approve and send").click();
    await expect(task.feedback).toHaveValue("");
    await expect(button(other, "Stop")).toBeVisible();
    await expect(button(other, "Approve plan")).toBeHidden();
    await other.close();
  });

  await test.step("come back to one checked change", async () => {
    await goTo(page, "Inbox");
    await expect(inInbox).toContainText("Ready for review", { timeout: 300_000 });
    await follow(inInbox);
    await expect(page.getByRole("region", { name: "Evidence" })).toContainText(/check passed/i);
    await saveScreenshots(page, "week-done");
    expect(await api.tasks.show.query({ project, task: "this-week" })).toMatchObject({
      turns: [{ kind: "plan" }, { kind: "work", ending: "final", feedback: "The cart matters most." }],
      cluster_progress: { accepted: 19, total: 19, closed: 1 },
      evidence: { check: { state: "passed", output: expect.stringContaining("19 pieces") } },
    });
    await task.accept();
    const landed = await git(origin, "grep", "-h", "", "main", "--", "*.txt");
    const wanted = GOALS.filter((goal) => goal !== REMOVED).map((goal) =>
      goal === REWORDED ? NEW_WORDS : goal,
    );
    expect(landed.split("\n").sort()).toEqual(wanted.sort());
    expect(await git(origin, "rev-list", "--count", "main")).toBe("2");
  });
  await model.close();
  rmSync(scratch, { recursive: true, force: true });
});
