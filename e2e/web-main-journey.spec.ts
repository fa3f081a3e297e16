import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import type { Reply } from "@lazy/sample/scripted-model";
import { apiClient } from "@lazy/testkit/api-client";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { expect } from "@playwright/test";
import { addLocalProject, alert, button, field, goTo, signIn, watchConsole, writeTask } from "./pages/app";
import { git } from "./pages/origin";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const KEY = "dummy-key-for-the-web-journey";
const GOAL = "Add a greeting";
const PROMPT = "Export `greeting` from greeting.ts.";
const FEEDBACK = "Greet the whole world instead. 🌍";

const call = (text: string, name: string, input: Record<string, unknown>): Reply => ({
  text,
  calls: [{ name, input }],
});
const FIRST_TURN = [
  call("I'll write the file.", "Write", {
    file_path: "greeting.ts",
    content: 'export const greeting = "Hello";\n',
  }),
  call("", "Bash", { command: 'git add greeting.ts && git commit -m "Write the greeting"' }),
  call("", "mcp__lazy__lazy_final", {}),
  { text: "The greeting is **in place**." },
];
const SECOND_TURN = [
  call("", "Read", { file_path: "greeting.ts" }),
  call("", "Edit", { file_path: "greeting.ts", old_string: '"Hello"', new_string: '"Hello, world"' }),
  call("", "Bash", { command: 'git commit -am "Greet the world"' }),
  call("", "mcp__lazy__lazy_final", {}),
  { text: "It now greets the world." },
];

let folder: string;
let model: ModelServer;
let release: () => void;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  model = await startModelServer({
    key: KEY,
    script: async ({ prompt, results }) => {
      if (results.length > 0) await released;
      return (prompt.includes(FEEDBACK) ? SECOND_TURN : FIRST_TURN)[results.length] ?? { text: "Done." };
    },
  });
});

test.afterAll(async () => {
  await model?.close();
  rmSync(folder, { recursive: true, force: true });
});

test("a task goes from a goal to one accepted commit, through Claude Code and a round of feedback", async ({
  page,
}) => {
  const errors = watchConsole(page);
  const task = taskPage(page);
  const origin = join(folder, "origin");
  git(folder, "clone", "--no-hardlinks", ROOT, origin);
  // The checkout under test may have a detached HEAD, and then its clone has no branch.
  git(origin, "checkout", "-B", "trunk");
  git(origin, "remote", "remove", "origin");
  const before = git(origin, "rev-parse", "trunk");

  await signIn(page, install);

  await test.step("a wrong key is refused, and the right one saved", async () => {
    await goTo(page, "Settings");
    await field(page, "Endpoint").fill(model.url);
    await field(page, "API key").fill("a-wrong-key");
    await button(page, "Test and save").click();
    await expect(alert(page)).toContainText("refused this key");
    await expect(field(page, "Endpoint")).toHaveValue(model.url);
    await field(page, "API key").fill(KEY);
    await button(page, "Test and save").click();
    await expect(page.getByText("The key works, and is saved.")).toBeVisible();
  });

  await addLocalProject(page, "lazy", origin);
  const { settings } = apiClient(install.url, install.token);
  await settings.save.mutate({ project: "default/lazy", toml: 'review.mode = "off"' });
  await writeTask(page, { goal: GOAL, prompt: PROMPT });
  await button(page, "Create and start").click();

  await test.step("a step shows, with no click, while the model's next reply is held back", async () => {
    await expect(page.getByText("I'll write the file.")).toBeVisible();
    await expect(page.getByRole("button", { name: /Write .*greeting\.ts/ })).toBeVisible();
    await expect(task.status).toHaveText("Working");
    await task.feedback.fill(FEEDBACK);
    await expect(button(page, "Send")).toBeDisabled();
    await task.open("Turns");
    release();
    await expect(task.turn(1).getByRole("strong")).toHaveText("in place");
    await expect(task.status).toHaveText("Ready for review");
    await expect(task.feedback).toHaveValue(FEEDBACK);
  });

  await test.step("the exact prompt and a call's result unfold", async () => {
    await button(page, "Exact prompt").click();
    await expect(task.turn(1)).toContainText(PROMPT);
    await page.getByRole("button", { name: /^Bash/ }).click();
    await expect(task.turn(1)).toContainText("1 file changed");
  });

  await test.step("feedback survives a reload, and the diff follows the second turn", async () => {
    await task.open("Changes");
    await page.reload();
    await expect(task.file("greeting.ts")).toContainText('export const greeting = "Hello";');
    await expect(task.feedback).toHaveValue(FEEDBACK);
    await task.feedback.press("ControlOrMeta+Enter");
    await expect(task.feedback).toHaveValue("");
    await expect(task.file("greeting.ts")).toContainText('"Hello, world"');
    await expect(task.status).toHaveText("Ready for review");
    await task.open("Turns");
    await expect(task.turn(2)).toContainText(FEEDBACK);
    await expect(task.turn(2)).toContainText("It now greets the world.");
    await task.open("Commits");
    await expect(page.getByRole("list", { name: "Commits" }).getByRole("listitem")).toContainText([
      "Write the greeting",
      "Greet the world",
    ]);
  });

  const resumed = model.conversations.find(({ prompt }) => prompt.includes(FEEDBACK));
  expect(resumed?.prompts[0]).toContain(PROMPT);
  expect(resumed?.called).toEqual(["Write", "Bash", "mcp__lazy__lazy_final"]);

  expect(git(origin, "rev-parse", "trunk")).toBe(before);
  await task.accept();
  expect(git(origin, "log", "--format=%P|%ae|%s", `${before}..trunk`)).toBe(
    `${before}|${install.email}|${GOAL}`,
  );
  expect(git(origin, "diff", "--name-status", before, "trunk")).toBe("A\tgreeting.ts");
  expect(git(origin, "show", "trunk:greeting.ts")).toBe('export const greeting = "Hello, world";');
  expect(errors).toEqual([]);
});
