import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent, git } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { button, field, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const AGENT = `test $LAZY_STEP = work || exit 0
echo x >> a.txt; git add -A; git commit -qm Work -m "Co-authored-by: Ben <ben@example.test>"
echo "Round $(wc -l < a.txt) keeps the session. Fixes #12."`;

test("an edit of the commit's message outlives the dialog, gives way only when asked, and lands once", {
  tag: "@long",
}, async ({ page }) => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-commit-"));
  const api = apiClient(install.url, install.token);
  const { project, origin } = await createProject(
    { api, scratch },
    { "lazy.toml": `git = { landing = "merge", sign = true }\n${commandAgent("sh", "-c", AGENT)}` },
  );
  const name = { project, task: "login" };
  const proposed = async () => (await api.tasks.show.query(name)).commit_message;
  await api.tasks.create.mutate({ project, code: "login", goal: "Keep the session on redirect" });
  await api.tasks.start.mutate(name);
  await expect.poll(proposed).toContain("Round 1");
  await signIn(page, { ...install, url: `${install.url}/${project}/tasks/login` });
  const dialog = page.getByRole("dialog");
  const message = field(dialog, "Commit message");

  await button(page, "Accept").click();
  await expect(dialog).toContainText("with a merge commit");
  await expect(dialog).toContainText("It closes #12");
  await expect(message).toHaveValue(/Round 1.*Co-authored-by: Ben.*Lazy-Task: login$/s);
  await saveScreenshots(page, "commit-dialog");
  await message.fill("fix: keep the session\n\nFixes #13");

  await api.tasks.resume.mutate(name);
  await expect.poll(proposed).toContain("Round 2");
  await page.reload();
  await button(page, "Accept").click();
  await expect(message).toHaveValue("fix: keep the session\n\nFixes #13");
  await expect(dialog.getByRole("status").filter({ hasText: "a newer message" })).toContainText("Round 2");
  await expect(button(dialog, "Accept and land")).toBeDisabled();
  await saveScreenshots(page, "commit-newer");
  await button(dialog, "Keep mine").click();

  // The first reply is lost, and the page asks again.
  await page.route("**/tasks.accept*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(dialog, "Accept and land").click();
  await expect(dialog).toHaveCount(0);
  await expect(taskPage(page).status).toHaveText("Accepted");
  expect(await git(origin, "log", "-1", "--format=%B")).toBe(
    "fix: keep the session\n\nFixes #13\n\nCo-authored-by: Ben <ben@example.test>\nLazy-Task: login\n",
  );

  await page.goto(`${install.url}/${project}/settings/general`);
  await expect(page.getByText(/^ssh-ed25519 /)).toBeVisible();
  await saveScreenshots(page, "commit-signing");
  rmSync(scratch, { recursive: true, force: true });
});
