import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TASK_STATUSES } from "@lazy/core/tasks/statuses";
import { ROOT } from "@lazy/infra/paths";
import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect, type Page, test } from "@playwright/test";
import { sql } from "./bench/database";
import { createDice, type Dice } from "./chaos/dice";
import { signIn } from "./pages/app";

const SEED = Number(process.env.LAZY_TEST_SEED ?? 1);
const TABS = ["", "/turns", "/changes", "/commits", "/subtasks", "/journal"];
const KEYS_IN_A_BURST = 16;
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const KINDS_OF_KEY = [
  ...Array(8).fill([...LETTERS]),
  ...Array(3).fill([...LETTERS].map((letter) => `Shift+${letter.toUpperCase()}`)),
  ...Array(3).fill(["Space"]),
  [..."0123456789.,;:!?'\"()-/#"],
  ["Enter"],
  ["ControlOrMeta+Enter"],
];

const SURFACE = readFileSync(join(ROOT, "packages/testkit/src/surface/surface.txt"), "utf8");

/** All that typing may do: send what is in a box, and tick a file. */
const HARMLESS = /^(tasks\.(comment|journal|tag|unblock|ask)|changes\.\w+)$/;

/** Each task's code is the status that it is brought to. */
const AGENT = `case $(git branch --show-current) in
  */working) sleep 600;;
  */interrupted) exit 1;;
  */conflict) echo changed > guarded.txt;;
esac; echo work > $(basename $(git branch --show-current)).txt; git add -A; git commit -qm Work; true`;

// An install of its own, because it leaves a turn and an accept under way.
let install: Install;
let scratch: string;
test.beforeAll(async () => {
  install = await startInstall({ env: { LAZY_SLOTS: "4" } });
  scratch = mkdtempSync(join(tmpdir(), "lazy-prose-"));
});
test.afterAll(async () => {
  await install?.stop();
  rmSync(scratch, { recursive: true, force: true });
});

async function oneTaskInEachStatus(api): Promise<string> {
  const toml = `${commandAgent("sh", "-c", AGENT)}[permissions]\nprotected = ["guarded.txt"]\n[automation]\naccept_check = "test ! -e merging.txt || sleep 600"`;
  const { project } = await createProject({ api, scratch }, { "lazy.toml": toml, "guarded.txt": "kept\n" });
  const named = (task: string) => ({ project, task });
  const reach = (task: string, status: string) =>
    expect.poll(async () => (await api.tasks.show.query(named(task))).status).toBe(status);
  for (const code of TASK_STATUSES) {
    await api.tasks.create.mutate({ project, goal: `Stay ${code}`, code });
    if (code !== "backlog") await api.tasks.start.mutate(named(code));
  }
  for (const code of ["submitted", "pairing", "merging", "complete", "abandoned"])
    await reach(code, "blocked");
  await api.tasks.pair.mutate(named("pairing"));
  await api.tasks.close.mutate(named("abandoned"));
  await acceptTask({ api }, named("complete"));
  await api.tasks.accept.mutate(named("merging"));
  // A real pull request would need a forge. The page's keys follow from the status alone.
  await sql(install, `UPDATE "Task" SET status = 'submitted', "pullState" = 'open' WHERE code = 'submitted'`);
  for (const status of TASK_STATUSES) await reach(status, status);
  return project;
}

/** Picks and focuses in one step: a form that was just sent may close at any moment. */
async function focusSomeBox(page: Page, dice: Dice): Promise<void> {
  await page
    .locator("main :is(textarea, input:not([type=checkbox])):visible")
    .evaluateAll((boxes, roll) => boxes[roll % boxes.length]?.focus(), dice.between(0, 999));
}

async function typeProse(page: Page, dice: Dice): Promise<string[]> {
  const typed: string[] = [];
  while (typed.length < KEYS_IN_A_BURST) {
    const key = dice.pick(dice.pick(KINDS_OF_KEY));
    if (key === "ControlOrMeta+Enter" && !(await page.locator("textarea:focus, input:focus").count()))
      continue;
    await page.keyboard.press(key);
    typed.push(key);
  }
  return typed;
}

test("random prose, typed at every page of a task in every status, in a box or not, acts on no task", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const project = await oneTaskInEachStatus(api);
  const changes: string[] = [];
  await page.route("**/api/trpc/*", (route) => {
    const calls = new URL(route.request().url()).pathname.split("/").at(-1).split(",");
    changes.push(...calls.filter((call) => SURFACE.includes(`\nmutation ${call} `)));
    // Feedback and questions are sent on purpose, and would take the task out of its status.
    return calls.some((call) => /^tasks\.(unblock|ask)$/.test(call)) ? route.abort() : route.continue();
  });
  await signIn(page, install);

  const paths = TASK_STATUSES.flatMap((code) => TABS.map((tab) => `/${project}/tasks/${code}${tab}`));
  for (const [stream, path] of [...paths, `/${project}`, "/inbox"].entries()) {
    const dice = createDice(SEED, stream);
    for (const inBox of [false, true]) {
      // A page load would take ten times as long.
      await page.keyboard.press("Escape");
      await page.evaluate((to) => [document.activeElement.blur(), window.next.router.push(to)], path);
      await page.waitForURL(install.url + path);
      await expect(page.getByRole("main").getByRole("heading", { level: 1 })).toBeAttached();
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      if (inBox) await focusSomeBox(page, dice);
      const typed = await typeProse(page, dice);
      expect(
        changes.filter((call) => !HARMLESS.test(call)),
        `Seed ${SEED}, at ${path}${inBox ? ", in a box" : ""}: ${typed.join(" ")}`,
      ).toEqual([]);
    }
  }
  expect(changes).toContain("tasks.comment");
  const tasks = await api.tasks.list.query({ project, all: true });
  expect(tasks.map(({ code, status }) => [code, status]).sort()).toEqual(
    TASK_STATUSES.map((status) => [status, status]).sort(),
  );
});
