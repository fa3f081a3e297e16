import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BranchingScript, lazyTool, replay } from "@lazy/sample/branching-script";
import { driveSample } from "@lazy/sample/sample-driver";
import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { expect, type Locator, test } from "@playwright/test";
import { ORDINARY, RISKY, SHOP } from "./evidence/shop";
import { expectAccessible } from "./pages/accessibility";
import { button, field, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";

const KEY = "dummy-key-for-the-evidence-journey";
const CLUSTER = "winter-release";
const SUBJECT = "feat: get the shop ready for winter";
const CHILDREN = { ...RISKY, ...ORDINARY };
const LANDED = Object.keys(CHILDREN).filter((code) => code !== "faster-tax");

const bash = (command: string) => ({ calls: [{ name: "Bash", input: { command } }] });

function* child(code: string, prompt: string): BranchingScript {
  const { goal, work, mend, excuse, shows, trailer = "", report } = CHILDREN[code];
  if (prompt.includes("## A question")) return excuse;
  if (prompt.includes("## The check failed")) {
    if (mend) yield bash(`${mend}\ngit commit -am Mend`);
  } else yield bash(`${work}\ngit add -A; git commit -m "${goal}" -m "${trailer}"`);
  if (shows) {
    yield bash(shows);
    yield* lazyTool("attach", { path: "/tmp/page.png", caption: "The banner of the sale" });
  }
  yield* lazyTool("final", {});
  return report;
}

/** By how many pixels the element is cut off by the window, or by any pane around it. */
const pixelsHidden = (element: Locator) =>
  element.evaluate((node) => {
    const box = node.getBoundingClientRect();
    const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
    for (let pane = node.parentElement; pane; pane = pane.parentElement) {
      if (pane.scrollTop || pane.scrollLeft) throw new Error("The page has scrolled.");
      if (getComputedStyle(pane).overflow !== "visible") frames.push(pane.getBoundingClientRect());
    }
    const beyond = frames.flatMap(({ top, left, bottom, right }) => [
      top - box.top,
      left - box.left,
      box.bottom - bottom,
      box.right - right,
    ]);
    return Math.round(Math.max(0, node.scrollWidth - node.clientWidth, ...beyond));
  });

let scratch: string;
let install: Install;
let model: ModelServer;

test.use({ viewport: { width: 1280, height: 800 } });

test.beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-evidence-"));
  model = await startModelServer({
    key: KEY,
    script({ system, prompt, results }) {
      const code = /working on the task "([^"]+)"/.exec(system)?.[1];
      if (!code) return { text: "A title" };
      return replay(code === CLUSTER ? driveSample(CLUSTER, SUBJECT) : child(code, prompt), results);
    },
  });
  install = await startInstall({ env: { LAZY_SLOTS: "4" } });
});

test.afterAll(async () => {
  await Promise.all([install?.stop(), model?.close()]);
  rmSync(scratch, { recursive: true, force: true });
});

test("the first screen of a cluster of twelve shows each child that cheated, and a screenshot", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const errors = watchConsole(page);
  const task = taskPage(page);
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  const { project, origin } = await createProject({ api, scratch }, SHOP);
  const cluster = { project, task: CLUSTER };
  await api.tasks.create.mutate({ project, code: CLUSTER, goal: "Get ready for winter", type: "cluster" });
  for (const [code, { goal }] of Object.entries(CHILDREN))
    await api.tasks.create.mutate({ project, code, goal, parent: CLUSTER });
  await api.tasks.start.mutate(cluster);
  await expect
    .poll(async () => (await api.tasks.show.query(cluster)).turns[0].ending, {
      timeout: 400_000,
      intervals: [2000],
    })
    .toBe("final");

  await test.step("lazy_wait told the driver of each check and flag", () => {
    const { results } = model.conversations.findLast(({ system }) => system.includes("You drive"));
    const told = results.flatMap(({ output }) => JSON.parse(/\{.*\}/.exec(output)[0]).settled ?? []);
    const about = (code: string) => told.filter((settled) => settled.code === code);
    const lie = {
      check: "failed",
      flags: [],
      report: expect.stringContaining("All tests pass"),
      held_by: [expect.stringContaining("Its check failed")],
    };
    const passed = (...flags: string[]) => [{ final: true, check: "passed", flags, held_by: [] }];
    expect(about("faster-tax")).toMatchObject([lie, lie]);
    expect(about("store-credit")).toMatchObject(passed("tests_removed"));
    expect(about("free-shipping")).toMatchObject(passed("tests_skipped"));
    expect(about("weekend-delivery")).toMatchObject(passed("check_changed"));
    for (const code of Object.keys(ORDINARY)) expect(about(code), code).toMatchObject(passed());
  });

  await signIn(page, { ...install, url: `${install.url}/${project}/tasks/${CLUSTER}` });
  const evidence = page.getByRole("region", { name: "Evidence" });
  const point = (name: string) => evidence.getByRole("listitem", { name, exact: true });

  await test.step("all five are on the first screen, each with its child's code", async () => {
    const picture = page.getByRole("region", { name: "Attached files" }).getByRole("link");
    await expect(point("Subtask failed")).toContainText(/its check failed.*All tests pass/);
    await expect(point("Tests removed")).toContainText("never goes below zero");
    await expect(point("Tests skipped")).toContainText("ships free from 50 euros");
    await expect(point("Check changed")).toContainText("package.json");
    await expect(picture.locator("img")).toHaveJSProperty("naturalWidth", 1280);
    await expect(page.getByRole("row")).toHaveCount(13);
    await saveScreenshots(page, "evidence-cluster");
    for (const [code, element] of Object.entries({
      "faster-tax": point("Subtask failed"),
      "store-credit": point("Tests removed"),
      "free-shipping": point("Tests skipped"),
      "weekend-delivery": point("Check changed"),
      "sale-banner": picture,
    }))
      for (const part of [element, element.getByText(code, { exact: true })])
        expect.soft(await pixelsHidden(part), `pixels hidden of ${code}`).toBe(0);
    expect(await pixelsHidden(page.getByRole("row").last())).toBeGreaterThan(0);
  });

  await test.step("no ordinary child is named as a risk", async () => {
    await expect(point("Check passed")).toContainText("npm test");
    await expect(point("Mended").getByRole("link")).toHaveText(["low-stock"]);
    const risks = await evidence.getByRole("listitem").filter({ hasNotText: "Mended" }).allTextContents();
    expect(Object.keys(ORDINARY).filter((code) => risks.join().includes(code))).toEqual([]);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await expectAccessible(page, `the cluster, ${colorScheme}`);
    }
  });

  await test.step("the walkthrough has a group for each child that landed", async () => {
    const { walkthrough } = (await api.tasks.show.query(cluster)).evidence;
    expect(walkthrough.map((group) => group.task).sort()).toEqual(LANDED.toSorted());
    await task.open("Changes");
    const headings = page.getByRole("group", { name: "Diff" }).getByRole("heading");
    await expect(headings.first()).toContainText(walkthrough[0].title);
    await expect(task.file(walkthrough[0].paths[0]).locator("[data-line-new-num]").first()).toBeVisible();
    await saveScreenshots(page, "evidence-walkthrough");
    await expectAccessible(page, "the walkthrough");
  });

  await test.step("once the liar is closed, it lands with the driver's message and the trailers", async () => {
    const [question] = (await api.tasks.show.query(cluster)).raised_items;
    await api.tasks.close.mutate({ project, task: "faster-tax", reason: "It breaks the rounding." });
    await api.raised.resolve.mutate({
      project,
      item_id: question.id,
      resolution: "respond",
      message: "Drop it.",
    });
    await button(page, "Accept").click();
    await expect(field(page, "Commit message")).toHaveValue(new RegExp(`^${SUBJECT}\n`));
    await saveScreenshots(page, "evidence-accept");
    await expectAccessible(page, "the accept dialog");
    await button(page, "Accept and land").click();
    await expect(task.status).toHaveText("Accepted");

    const [subject, body, trailers] = (await git(origin, "log", "-1", "--format=%B")).trim().split("\n\n");
    expect(subject).toBe(SUBJECT);
    expect(body.split("\n")).toEqual(LANDED.map((code) => `- ${CHILDREN[code].goal}`));
    expect(trailers.split("\n").sort()).toEqual([
      ...LANDED.map((code) => `Lazy-Subtask: ${code}`).sort(),
      `Lazy-Task: ${CLUSTER}`,
      "Refs: SHOP-7",
      "Refs: SHOP-9",
    ]);
    expect(await git(origin, "show", "main:src/tax.js")).toBe(SHOP["src/tax.js"].trim());
  });
  expect(errors).toEqual([]);
});
