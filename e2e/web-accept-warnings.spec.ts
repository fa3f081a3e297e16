import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { expect } from "@playwright/test";
import { button, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

const STASHES = "touch kept; git add kept; git commit -qm Keep; touch aside; git stash -qu";

test("a warning of an accept stands by itself, the same on the page and in the dialog", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const scratch = mkdtempSync(join(tmpdir(), "lazy-warnings-"));
  try {
    const toml = `[agent]\nagent_id = "sh"\n[agents.sh]\nharness = "command"\ncommand = ["sh", "-c", "test -e kept || { ${STASHES}; }"]`;
    const { project } = await createProject({ api, scratch }, { "lazy.toml": toml });
    const { code } = await api.tasks.create.mutate({ project, goal: "Keep one file" });
    await api.tasks.start.mutate({ project, task: code });
    await signIn(page, { ...install, url: `${install.url}/${project}/tasks/${code}` });
    // A list, so that the test waits for a slow origin's own warning to go.
    const warning = [/^Worth knowing[^.]*stash.*aside/];
    await expect(page.getByRole("listitem", { name: "Worth knowing" })).toHaveText(warning);
    await saveScreenshots(page, "accept-warning");
    await button(page, "Accept").click();
    await expect(page.getByRole("dialog").getByRole("status")).toHaveText(warning);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
});
