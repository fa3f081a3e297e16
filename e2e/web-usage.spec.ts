import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

const KEY = "dummy-key-planted-for-the-usage-journey";
const ASK = `for (const model of ["claude-sonnet-5-6", "mystery-1"]) {
  const body = JSON.stringify({ model, max_tokens: 9, messages: [{ role: "user", content: "word ".repeat(2e4) }] });
  const headers = { "x-api-key": process.env.ANTHROPIC_API_KEY };
  await (await fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", headers, body })).text();
}
console.log("Asked.");`;

test("Usage explains the marks on a sum, and tells today's spend from a task's limit @long", async ({
  page,
}) => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-usage-"));
  const model = await startModelServer({ key: KEY });
  const api = apiClient(install.url, install.token);
  const { project } = await createProject({ api, scratch }, { "ask.mjs": ASK });
  const agent = 'harness = "command", command = ["node", "ask.mjs"], credential = "anthropic"';
  await api.settings.save.mutate({ project, toml: `agent.agent_id = "ask"\nagents.ask = { ${agent} }` });
  await api.projects.setModelKey.mutate({ project, key: KEY, endpoint: model.url });
  model.front = async () => Response.json({ type: "message", content: [{ type: "text", text: "No usage" }] });
  const { code: task } = await api.tasks.create.mutate({ project, goal: "Ask twice" });
  await api.tasks.start.mutate({ project, task });
  while ((await api.tasks.wait.query({ project, tasks: [task], timeout_ms: 20_000 })).timed_out);
  await model.close();

  const [team, slug] = project.split("/");
  await signIn(page, install);
  await page.goto(`${install.url}/${team}/-/usage?project=${slug}`);
  await expect(page.getByRole("definition").first()).toHaveText(/^~\$0\.\d\d\+$/);
  await expect(page.getByText("~ marks an estimate")).toBeVisible();
  await expect(page.getByText("+ marks a sum that leaves out")).toBeVisible();
  await expect(page.getByText(/^\$0\.\d\d today$/)).toBeVisible();
  await expect(page.getByText("No daily limit. A task may spend $250.00 while no person acts")).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, "usage");
  rmSync(scratch, { recursive: true });
});
