import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect, type Page } from "@playwright/test";
import { alert, button, createAccount, field, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

/** Each turn commits a file named after it, and asks if its prompt says so. */
const AGENT = `
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
const { LAZY_MCP_URL, LAZY_TURN } = process.env;
execSync(\`seq 3 > turn-\${LAZY_TURN}.txt; git add -A; git commit -qm Work\`);
const asked = { title: "Which colour?", blocking: true, options: ["Red", "Blue"] };
const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_raise", arguments: asked } };
if (readFileSync(0, "utf8").includes(\`Ask in turn \${LAZY_TURN}\`))
  await fetch(LAZY_MCP_URL, { method: "POST", body: JSON.stringify(call) });
`;
const LONG = { tag: "@long" };

let scratch: string;
let project: string;
let api: ReturnType<typeof apiClient>;
test.beforeEach(async () => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-web-"));
  api = apiClient(install.url, install.token);
  const files = { "agent.mjs": AGENT, "lazy.toml": commandAgent("node", "agent.mjs") };
  ({ project } = await createProject({ api, scratch }, files));
});
test.afterEach(() => rmSync(scratch, { recursive: true, force: true }));

async function openTask(page: Page, { prompt = "", starts = true } = {}) {
  const { url, id } = await api.tasks.create.mutate({ project, goal: "Paint the shed", prompt });
  const name = { project, task: id };
  const show = () => api.tasks.show.query(name);
  const afterTurn = (turn: number) =>
    expect.poll(async () => Boolean((await show()).turns[turn - 1]?.ending)).toBe(true);
  if (starts) await api.tasks.start.mutate(name);
  await signIn(page, { ...install, url });
  if (starts) await afterTurn(1);
  const notes = async () => (await show()).comments.map(({ content }) => content);
  return { ...taskPage(page), url, name, show, notes, afterTurn };
}

/**
 * The server gets each call of this procedure, but the page gets no answer, until the returned function is
 * called.
 */
async function loseReplies(page: Page, procedure: string) {
  const address = (url: URL) => url.pathname.includes(procedure);
  await page.route(address, (route) => route.fetch().then(() => route.abort()));
  return () => page.unroute(address);
}

test(
  "after a note the box keeps its focus and mode, and what is typed next lands nothing",
  LONG,
  async ({ page }) => {
    const task = await openTask(page);
    const { keyboard } = page;
    await expect(button(page, "Accept")).toBeVisible();
    await keyboard.type("nFirst note.");
    await keyboard.press("ControlOrMeta+Enter");
    await keyboard.type("also check");
    await expect(field(page, "Note")).toHaveValue("also check");
    await expect(button(page, "Save note")).toBeEnabled();
    await keyboard.press("ControlOrMeta+Enter");
    await expect.poll(task.notes).toEqual(["First note.", "also check"]);
    expect(await task.show()).toMatchObject({ status: "blocked", turns: [{}], last_accept: null });
  },
);

test(
  "prose presses no button of a dialog, a menu or the palette, and the keys still do",
  LONG,
  async ({ page }) => {
    const task = await openTask(page);
    const { keyboard } = page;
    const dialog = page.getByRole("dialog");
    const prose = async () => {
      await keyboard.type(" \nreject it\n or close it \n");
      await keyboard.press("ControlOrMeta+Enter");
    };
    await button(page, "Accept").click();
    await prose();
    await expect(button(dialog, "Accept and land")).toBeEnabled();
    await keyboard.press("Escape");
    await button(page, "More actions").click();
    await prose();
    await expect(page.getByRole("menu")).toBeVisible();
    await saveScreenshots(page, "action-menu");
    await keyboard.press("Escape");
    await expect(page.getByRole("menu")).toBeHidden();
    await button(page, "Accept").focus();
    await keyboard.type("so \n");
    await expect(dialog).toBeHidden();
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("sum\n");
    await expect(dialog).toContainText("To run “Resume”, type its whole name");
    await saveScreenshots(page, "palette-held");
    expect(await task.show()).toMatchObject({ status: "blocked", turns: [{}], last_accept: null });

    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await task.afterTurn(2);
    await expect(button(page, "Accept")).toBeVisible();
    await keyboard.press("Alt+a");
    await expect(dialog).toBeFocused();
    await keyboard.press("Tab");
    await keyboard.press("ControlOrMeta+Enter");
    await expect(task.status).toHaveText("Accepted");
  },
);

test("prose in a list, or in the goal of a new task, starts and closes nothing", LONG, async ({ page }) => {
  const task = await openTask(page, { starts: false });
  await page.goto(`${install.url}/${project}`);
  await field(page, `Select ${(await task.show()).code}`).check();
  for (const key of ["Shift+B", "Shift+C", "c", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.press("Alt+Shift+C");
  await page.keyboard.type("One line\nand another");
  await expect(field(page, "Reason")).toHaveValue("One line\nand another");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("Alt+c");
  await expect(field(page, "Goal")).toBeFocused();
  await page.keyboard.type("A goal\nand its prompt");
  await expect(field(page, "Prompt")).toHaveValue("and its prompt");
  expect((await task.show()).status).toBe("backlog");
});

test(
  "each browser tab keeps its own words, and those that one sends go from the other",
  LONG,
  async ({ page, context }) => {
    const task = await openTask(page, { starts: false });
    const second = await context.newPage();
    await second.goto(task.url);
    await field(second, "Note").fill("From the second");
    await field(page, "Note").fill("From the first");
    await button(second, "Save note").click();
    await expect(field(second, "Note")).toHaveValue("");
    await page.reload();
    await expect(field(page, "Note")).toHaveValue("From the first");

    await second.reload();
    await expect(field(second, "Note")).toHaveValue("From the first");
    await field(second, "Note").fill("Written over it");
    await button(second, "Save note").click();
    await expect(field(second, "Note")).toHaveValue("");
    await page.close();
    const third = await context.newPage();
    await third.goto(task.url);
    await second.reload();
    await expect(field(second, "Note")).toHaveValue("From the first");
    await button(third, "Save note").click();
    await expect(field(second, "Note")).toHaveValue("");
    expect(await task.notes()).toEqual(["From the second", "Written over it", "From the first"]);
  },
);

test("a send whose reply is lost acts once, through a reload and two clicks", LONG, async ({ page }) => {
  const task = await openTask(page, { starts: false });
  const mendNotes = await loseReplies(page, "tasks.comment");
  await field(page, "Note").fill("Only once");
  await button(page, "Save note").click();
  await expect(alert(page)).toContainText("This may have arrived");
  await saveScreenshots(page, "reply-lost");
  await mendNotes();
  await page.reload();
  await button(page, "Save note").click();
  await expect(field(page, "Note")).toHaveValue("");
  expect(await task.notes()).toEqual(["Only once"]);

  await page.goto(`${install.url}/${project}/new`);
  const mendTasks = await loseReplies(page, "tasks.create");
  await field(page, "Goal").fill("Only one");
  await button(page, "Create and start").click();
  await expect(alert(page)).toContainText("This may have arrived");
  await mendTasks();
  await button(page, "Save to backlog").evaluate((save) => [save.click(), save.click()]);
  await expect(page).toHaveURL(/tasks\/only-one$/);
  expect((await api.tasks.list.query({ project })).filter(({ goal }) => goal === "Only one")).toHaveLength(1);
});

test(
  "words stay in view, and can be sent, when a teammate or a turn takes their subject away",
  LONG,
  async ({ page, browser }) => {
    const task = await openTask(page, { prompt: "Ask in turn 1" });
    const errors = watchConsole(page);
    const other = await browser.newPage();
    await other.goto((await api.teams.invite.mutate({ team: "default", role: "member" })).url);
    await createAccount(other, {
      name: "Mate",
      email: "mate@example.test",
      password: "a long enough password",
    });
    await expect(other).toHaveURL(/\/inbox$/);
    await other.goto(task.url);
    await api.tasks.comment.mutate({ ...task.name, message: "Mind the dor." });
    await button(page, "Edit note").click();
    await field(page, "Text of the note").fill("Mind the door.");
    await field(page, "Answer").fill("Green");

    await button(other, "Red").click();
    await expect(page.getByText("this item was resolved first")).toBeVisible();
    await page.keyboard.type(", please");
    await saveScreenshots(page, "answer-too-late");
    await task.open("Journal");
    await expect(other.getByText("The agent has not heard this answer yet")).toBeVisible();
    await button(other, "Send and continue").click();
    await task.afterTurn(2);
    await task.open("Overview");
    await expect(page.getByText("The agent has not heard")).toBeHidden();
    await button(page, "Save as a new note").click();
    await expect(field(page, "Text of the note")).toBeHidden();
    await button(page, "Save as a note").click();
    await expect(field(page, "Answer")).toBeHidden();

    await page.keyboard.press("Alt+e");
    await field(page, "Prompt").and(page.locator("textarea")).fill("Two coats");
    await page.keyboard.press("Escape");
    await taskPage(other).accept();
    const unsent = page.getByRole("list", { name: "Unsent drafts" });
    await expect(unsent).toContainText("Two coats");
    await saveScreenshots(page, "stranded");
    await button(unsent, "Edit").click();
    await button(page, "Save note").click();
    await expect
      .poll(async () => (await task.notes()).slice(2))
      .toEqual(["Mind the door.", 'More on "Which colour?":\n\nGreen, please', "Two coats"]);
    expect(errors).toEqual([]);
    await other.close();
  },
);

test(
  "an abandoned edit of the prompt does not overwrite a later one, and shows both",
  LONG,
  async ({ page }) => {
    const task = await openTask(page, { prompt: "First", starts: false });
    const dialog = page.getByRole("dialog");
    const prompt = dialog.getByRole("textbox", { name: "Prompt" });
    await expect(button(page, "Start")).toBeVisible();
    await page.keyboard.press("Alt+e");
    await prompt.fill("Mine");
    await page.keyboard.press("Escape");
    await api.tasks.edit.mutate({ ...task.name, prompt: "Theirs" });
    await expect(page.getByRole("region", { name: "Prompt" })).toContainText("Theirs");

    await page.keyboard.press("Alt+e");
    await field(page, "Goal").fill("Paint the fence");
    await button(dialog, "Save").click();
    await expect(dialog.getByRole("alert")).toContainText("nothing was saved");
    await expect(dialog.getByRole("status")).toContainText(/changed the prompt.*Theirs/);
    await expect(prompt).toHaveValue("Mine");
    await saveScreenshots(page, "stale-edit");
    await button(dialog, "Take theirs").click();
    await button(dialog, "Save").click();
    await expect.poll(task.show).toMatchObject({ goal: "Paint the fence", prompt: "Theirs" });
  },
);

test(
  "each line comment has its own box, reads as not sent until it is, and goes even if it was not added",
  LONG,
  async ({ page }) => {
    const task = await openTask(page);
    await page.setViewportSize({ width: 390, height: 800 });
    await task.open("Changes");
    for (const [line, text] of [
      [1, "A"],
      [2, "B"],
    ] as const) {
      await task.line("turn-1.txt", line).click();
      await page.keyboard.type(text);
      await button(page, "Add comment").click();
      await expect(page.getByRole("article").last()).toContainText(new RegExp(`Not sent yet.*${text}`));
    }
    await expect(page.getByText("Not sent yet: 2 line comments.")).toBeVisible();
    await saveScreenshots(page, "not-sent-yet");
    for (const more of [" edited", " too"]) {
      await button(page.getByRole("article").first(), "Edit").click();
      await page.keyboard.type(more);
    }
    await task.line("turn-1.txt", 3).click();
    await page.keyboard.type("C");
    const texts = () => field(page, "Comment").evaluateAll((boxes) => boxes.map((box) => box.value));
    await expect.poll(texts).toEqual(["A edited", "B too", "C"]);
    await task.open("Overview");
    await expect(page.getByRole("list", { name: "Unsent drafts" })).toContainText("turn-1.txt, line 3: C");

    await button(page, "Send").click();
    await task.afterTurn(2);
    expect((await task.show()).turns[1].feedback).toMatch(/A edited.*B too.*\bC$/s);
    await task.open("Changes");
    await expect(page.getByRole("article")).toContainText(Array(3).fill("Sent in turn 2"));
    await expect(page.getByText("Not sent yet")).toHaveCount(0);
  },
);

test("since my last review shows a turn that was answered, but not looked at", LONG, async ({ page }) => {
  const task = await openTask(page);
  await task.open("Changes");
  await expect(task.file("turn-1.txt")).toBeVisible();
  await task.feedback.fill("Ask in turn 2");
  await button(page, "Send").click();
  await expect(task.status).toHaveText("Has a question");
  await task.open("Overview");
  await field(page, "Answer").fill("Green");
  await button(page, "Answer and continue").click();
  await task.afterTurn(3);

  await task.open("Changes");
  await field(page, "Changes to show").selectOption("Since my last review");
  const files = page.getByRole("group", { name: "Diff" }).locator("header code");
  await expect(files).toHaveText(["turn-2.txt", "turn-3.txt"]);
  await page.reload();
  await expect(files).toHaveText(["turn-2.txt", "turn-3.txt"]);
});

test("what version 0.1.0 kept in the browser opens", LONG, async ({ page }) => {
  const task = await openTask(page);
  const { id, head } = await task.show();
  const comment = {
    side: "new",
    commit: head,
    path: "turn-1.txt",
    under: 2,
    from: 1,
    to: 2,
    text: "Old comment",
  };
  const kept = {
    [`feedback:${id}`]: "Old note",
    [`feedback-mode:${id}`]: "comment",
    [`journal:${id}`]: ">Old entry",
    [`line-comment:${id}:turn-1.txt`]: JSON.stringify(comment),
    [`new-task:${project}`]: "goal=Old+goal",
    [`configuration:${project}`]: JSON.stringify({
      toml: "[limits]\nmax_turns_without_human = 4\n",
      revision: 0,
    }),
  };
  await page.evaluate(
    ([person, entries]) => {
      for (const [name, text] of entries) localStorage.setItem(`lazy:${person}:${name}`, text);
    },
    [(await api.account.me.query()).id, Object.entries(kept)],
  );
  for (const [address, label, text] of [
    [task.url, "Note", "Old note"],
    [`${task.url}/journal`, "New entry", "Old entry"],
    [`${task.url}/changes`, "Comment", "Old comment"],
    [`${install.url}/${project}/new`, "Goal", "Old goal"],
    [`${install.url}/${project}/settings`, "limits.max_turns_without_human", "4"],
  ]) {
    await page.goto(address);
    await expect(field(page, label)).toHaveValue(text);
  }
});
