import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { addLocalProject, alert, button, field, goTo, signIn, watchConsole, writeTask } from "./pages/app";
import { git, makeOrigin } from "./pages/origin";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const FILES = {
  "agent.mjs": readFileSync(join(import.meta.dirname, "agents/asks-first.mjs"), "utf8"),
  "lazy.toml": commandAgent("node", "agent.mjs"),
  "LAZY.md": "Run the tests with make.\n",
};

let folder: string;

test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
});

test.afterAll(() => {
  rmSync(folder, { recursive: true, force: true });
});

test.beforeEach(({ page }) => signIn(page, install));

test("a question is answered in place, and the answer and an edited note reach the agent", async ({
  page,
}) => {
  const errors = watchConsole(page);
  const origin = makeOrigin(join(folder, "steered"), FILES);
  const task = taskPage(page);
  const more = async (action: string) => {
    await button(page, "More actions").click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  await addLocalProject(page, "steered", origin);
  await writeTask(page, { goal: "Keep people signed in", prompt: "Sessions end too early." });
  await button(page, "Create and start").click();
  await expect(task.status).toHaveText("Has a question");

  await page.getByRole("radio", { name: "Note" }).click();
  await field(page, "Note").fill("Mind the cahce.");
  await button(page, "Save note").click();
  const notes = page.getByRole("region", { name: "Notes" });
  await button(notes, "Edit note").click();
  await expect(field(page, "Text of the note")).toBeFocused();
  await field(page, "Text of the note").fill("Mind the cache.");
  await button(notes, "Save").click();
  await expect(notes).toContainText(/Pending.*Mind the cache\./);

  await page.getByRole("radio", { name: "Question" }).click();
  await field(page, "Question").fill("Why not a header?");
  await button(page, "Ask").click();
  await expect(page.getByRole("region", { name: "Answer" })).toContainText("needs a script");

  await button(page, "In a cookie").click();
  await button(page.getByRole("listitem", { name: "logout route" }), "Make it a task").click();
  await page.getByRole("radio", { name: "Feedback" }).click();
  await expect(page.getByText("With 3 pending notes", { exact: true })).toBeVisible();
  await button(page, "Send").click();
  await expect(task.status).toHaveText("Ready for review");
  await expect(notes).toContainText(/Read in turn 3\s*· just now/);
  await notes.scrollIntoViewIfNeeded();
  await saveScreenshots(page, "note-read");

  await field(page, "Add a tag").fill("Needs Design");
  await page.keyboard.press("Enter");
  await expect(button(page, "Remove the tag needs-design")).toBeVisible();
  await more("Edit");
  await field(page, "Goal").fill("Keep people signed in for a week");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("for a week");
  await task.open("Subtasks");
  await expect(page.getByRole("region", { name: "Backlog" })).toContainText("lifetime");

  await more("Reject");
  await field(page, "Reason").fill("Not this week.");
  await button(page, "Reject task").click();
  await button(page, "Reopen").click();
  await task.open("Journal");
  await field(page, "New entry").fill("Wanted after all.");
  await button(page, "Add entry").click();
  await expect(page.getByRole("region", { name: "Journal" }).getByRole("listitem")).toContainText(
    "Wanted after all.",
  );
  await expect(page.getByRole("region", { name: "History" })).toContainText(/reopened it.*rejected it/);
  await task.accept();
  expect(git(origin, "show", "trunk:heard.txt")).toMatch(/Mind the cache\..*In a cookie/s);
  expect(errors).toEqual([]);
});

test("a turn is stopped, resumed, and synced with a branch that has moved", async ({ page }) => {
  const work =
    "if [ $LAZY_TURN = 1 ]; then echo Waiting; sleep 600; fi; touch done.txt; git add .; git commit -m Done";
  const origin = makeOrigin(join(folder, "halted"), { "lazy.toml": commandAgent("sh", "-c", work) });
  const task = taskPage(page);
  await addLocalProject(page, "halted", origin);
  await writeTask(page, { goal: "Take a while", prompt: "Slowly." });
  await button(page, "Create and start").click();
  await expect(page.getByRole("region", { name: "Turn 1, live" })).toContainText("Waiting");
  await button(page, "Stop").click();
  await expect(task.status).toHaveText("Stopped");
  await button(page, "Resume").click();
  await expect(task.status).toHaveText("Waiting for you");

  git(origin, "commit", "--allow-empty", "-m", "Meanwhile");
  await page.keyboard.press("Alt+y");
  await expect(page.getByText("Merged trunk.")).toBeVisible();
});

test("the Configuration is checked before it is saved, outlives a reload, and can be restored", async ({
  page,
}) => {
  const errors = watchConsole(page);
  await addLocalProject(page, "configured", makeOrigin(join(folder, "configured"), FILES));
  await page.getByRole("link", { name: "Project settings" }).click();
  const budget = field(page, "limits.max_turns_without_human");
  const save = async () => {
    await button(page, "Save").click();
    await expect(page.getByText("Not saved yet")).toHaveCount(0);
  };
  await expect(field(page, "agent.agent_id")).toHaveAttribute("placeholder", "script");
  await budget.fill("ten");
  await expect(alert(page)).toContainText("line 2: limits.max_turns_without_human");
  await budget.fill("4");
  await page.reload();
  await expect(budget).toHaveValue("4");
  await save();

  await page.getByRole("radio", { name: "TOML" }).click();
  await field(page, "Configuration as TOML").fill("[limits]\nmax_turns_without_human = 7\n");
  await save();
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByRole("region", { name: "Revision 2" })).toContainText(/= 4.*= 7/s);
  await button(page.getByRole("region", { name: "Revision 1" }), "Restore").click();
  await save();
  expect((await install.lazy(["config", "get", "--project", "default/configured"])).stdout).toContain("= 4");

  await page.getByRole("link", { name: "Doctor" }).click();
  await expect(page.getByRole("region", { name: "What instructions cost" })).toContainText(
    "LAZY.md24 characters",
  );
  expect(errors).toEqual([]);
});

test("a search is typed after /, lives in the address, stays current and shows its fault in place", async ({
  page,
}) => {
  const api = apiClient(install.url, install.token);
  const project = "default/searched";
  await api.projects.create.mutate({ project });
  await api.tasks.create.mutate({ project, goal: "Round the totals", code: "round", tags: ["billing"] });
  await api.tasks.close.mutate({ project, task: "round" });
  await api.tasks.create.mutate({ project, goal: "Mend the sign-in page", code: "mend" });
  await page.goto(`${install.url}/${project}`);
  const errors = watchConsole(page);
  const box = field(page, "Search tasks");
  const rows = page.getByRole("main").locator("section li > a");
  await expect(rows).toHaveText([/Mend the sign-in page/]);

  await page.keyboard.press("/");
  await page.keyboard.type("#billing OR 100%");
  await expect(page).toHaveURL(/\?q=%23billing\+OR\+100%25$/);
  await expect(rows).toHaveText([/Round the totals/]);
  await page.reload();
  await expect(box).toHaveValue("#billing OR 100%");
  await expect(rows).toHaveCount(1);
  await api.tasks.comment.mutate({ project, task: "mend", message: "It fails 100% of the time." });
  await expect(rows).toHaveText([/Mend the sign-in page/, /Round the totals/]);

  await box.fill("<b>totals</b> status:blokced");
  await expect(alert(page)).toContainText('Did you mean "blocked"?');
  await expect(alert(page).locator("code").first()).toHaveText("<b>totals</b> status:blokced");
  await expect(alert(page).locator("mark")).toHaveText("status:blokced");
  await box.press("Escape");
  await expect(page).toHaveURL(`${install.url}/${project}`);

  await box.fill("totals");
  await box.press("Enter");
  await expect(rows).toHaveText([/Round the totals/]);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/tasks\/round$/);
  await page.goBack();
  await expect(box).toHaveValue("totals");
  await goTo(page, "searched");
  await expect(box).toHaveValue("");

  for (let at = 0; at < 51; at++) await api.tasks.create.mutate({ project, goal: `Translate page ${at}` });
  await box.fill("translate");
  await expect(rows).toHaveCount(50);
  await button(page, "Show older").scrollIntoViewIfNeeded();
  await saveScreenshots(page, "search-older");
  await button(page, "Show older").click();
  await expect(rows).toHaveCount(51);
  await expect(button(page, "Show older")).toBeHidden();
  expect(errors).toEqual([]);
});
