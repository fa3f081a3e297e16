import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createHostedProject } from "@lazy/testkit/hosted-project";
import { createProject, newProjectName } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { button, signIn } from "./pages/app";
import { git } from "./pages/origin";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

let scratch: string;
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-origin-"));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("an admin replaces a revoked token, and a stale tab's token goes nowhere", { tag: "@long" }, async ({
  page,
}) => {
  const api = apiClient(install.url, install.token);
  const upstream = await createHostedProject({ ...install, api, scratch }, newProjectName(), {
    "a.txt": "a\n",
  });
  const [project, origin] = [newProjectName(), `${install.url}/git/${upstream}.git`];
  const old = await api.tokens.create.mutate({ name: project });
  await api.projects.create.mutate({ project, origin, token: old.token });
  await api.tokens.revoke.mutate(old);
  await signIn(page, install);
  await page.goto(`${install.url}/${project}/settings/general`);
  const dialog = page.getByRole("dialog");
  const save = async (token) => {
    await dialog.getByLabel("New access token").fill(token);
    await button(page, "Test and save").click();
  };
  await button(page, "Change address or credential").click();
  await save("wrong");
  await expect(dialog).toContainText("refused the access token");
  await saveScreenshots(page, "origin-refused");
  await expectAccessible(page, "the origin's dialog");
  await save(install.token);
  await expect(page.getByText("Saved. Lazy can read the origin and push to it.")).toBeVisible();
  await saveScreenshots(page, "origin-general");

  await button(page, "Change address or credential").click();
  const moved = join(scratch, "moved.git");
  git(scratch, "clone", "--bare", origin.replace("://", `://me:${install.token}@`), moved);
  await api.projects.changeOrigin.mutate({ project, origin: moved });
  await save(install.token);
  await expect(dialog).toContainText("have just changed");
  await dialog.getByLabel("Address").fill("git@git.example.com:acme/shop.git");
  await button(page, "Generate a new deploy key").click();
  await expect(dialog).toContainText("ssh-ed25519");
  await saveScreenshots(page, "origin-key");
  await button(page, "Cancel").click();
  await expect(page.getByRole("region", { name: "Repository" })).toContainText(moved);
});

test("a refused accept leads to Submit, and a merge on the origin completes the task", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const agent = commandAgent("sh", "-c", "echo more >> work.txt && git add . && git commit -qm Work");
  const { project, origin } = await createProject({ api, scratch }, { "lazy.toml": agent });
  const hook = '#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo "main is protected"; exit 1; }\n';
  writeFileSync(join(origin, ".git/hooks/update"), hook, { mode: 0o755 });
  const { code: task, url } = await api.tasks.create.mutate({ project, goal: "Greet people", code: "greet" });
  const lazy = async (...args) => install.lazy([...args, task, "--project", project]);
  await lazy("start");
  await lazy("wait");
  expect((await lazy("accept")).stderr).toContain("lazy submit");

  await signIn(page, install);
  await page.goto(url);
  await expect(page.getByText("The last accept was refused")).toBeVisible();
  await saveScreenshots(page, "submit-offered");
  await button(page, "Submit").click();
  await expect(page.getByText("Merge lazy/greet into main on the origin")).toBeVisible();
  await expect(page.getByText("The last accept was refused")).toBeHidden();
  await saveScreenshots(page, "submit-pushed");
  await expectAccessible(page, "a submitted branch");

  await api.tasks.unblock.mutate({ project, task, feedback: "More" });
  await expect(button(page, "Submit again")).toBeVisible();
  await saveScreenshots(page, "submit-unpushed");
  expect((await lazy("show")).stdout).toContain("commits that lazy/greet on the origin lacks");
  expect((await lazy("submit")).stdout).toContain("Pushed greet to lazy/greet.");
  git(origin, "merge", "--squash", "lazy/greet");
  git(origin, "commit", "-m", "Greet people");
  expect((await lazy("submit")).stdout).toContain("so greet is complete");
  await expect(taskPage(page).status).toHaveText(/Complete|Accepted/);
});
