import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { MCP_TOKEN, serverCall, startMcpServer } from "@lazy/testkit/mcp-server";
import { createProject } from "@lazy/testkit/projects";
import { shellAgent } from "@lazy/testkit/test-runner";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { button, field, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

test("an MCP server gets its credential, serves a turn, and loses both with its address @long", async ({
  page,
}) => {
  const scratch = mkdtempSync(join(tmpdir(), "lazy-mcp-"));
  const [tracker, elsewhere] = [await startMcpServer(), await startMcpServer()];
  const api = apiClient(install.url, install.token);
  const { project } = await createProject(
    { api, scratch },
    {
      ...shellAgent(serverCall("tracker", "find_issue", { title: "Slow" })),
      ".mcp.json": '{ "mcpServers": { "browser": {} } }',
    },
  );
  const setUrl = (url) =>
    api.settings.save.mutate({
      project,
      toml: `mcp.tracker.url = "${url}"\nmcp.schema.command = "node tools/schema.js"`,
    });
  await signIn(page, install);
  await page.goto(`${install.url}/${project}/settings/mcp-servers`);
  await expect(page.getByText('and with it the server "browser"')).toBeVisible();
  await saveScreenshots(page, "mcp-none");

  await setUrl(tracker.url);
  await button(page, "Test tracker").click();
  await expect(page.getByText("It needs a credential")).toBeVisible();
  await button(page, "Add the credential of tracker").click();
  await field(page, "Token or key").fill("not-the-right-token");
  await button(page, "Test and save").click();
  await expect(page.getByText("It refused the credential")).toBeVisible();
  await saveScreenshots(page, "mcp-refused");
  await expectAccessible(page, "the credential's dialog");

  // The first reply is lost, so the person saves again.
  await page.route("**/*setCredential*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await field(page, "Token or key").fill(MCP_TOKEN);
  await button(page, "Test and save").click();
  await expect(page.getByText("Ends in 6789")).toBeVisible();
  await button(page, "Test and save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByText("It needs a credential")).toBeHidden();
  await button(page, "Test tracker").click();
  await expect(page.getByRole("list", { name: "Tools" }).getByRole("listitem")).toHaveText([
    /close_issue.*issue\.$/,
    /find_issue.*Read-only$/,
  ]);
  await expect(page.getByText("[mcp.tracker2]")).toContainText("[mcp.schema2]");
  await saveScreenshots(page, "mcp-working");
  await expectAccessible(page, "the MCP servers");

  const { code: task } = await api.tasks.create.mutate({ project, goal: "Find the issue" });
  await api.tasks.start.mutate({ project, task });
  while ((await api.tasks.wait.query({ project, tasks: [task], timeout_ms: 20_000 })).timed_out);
  expect((await api.tasks.show.query({ project, task })).turns[0].report).toContain("Found issue 41: Slow");

  // Someone else changes the address while the dialog is open.
  await button(page, "Replace the credential of tracker").click();
  await setUrl(elsewhere.url);
  await expect(page.getByText("The address has changed")).toBeVisible();
  await field(page, "Token or key").fill(MCP_TOKEN);
  await button(page, "Test and save").click();
  await expect(page.getByText("Someone has changed the address")).toBeVisible();
  await expect(page.getByText(`It is sent only to ${elsewhere.url}`)).toBeVisible();
  await button(page, "Cancel").click();
  await expect(page.getByText("It works")).toBeHidden();
  await saveScreenshots(page, "mcp-moved");
  expect(elsewhere.headers).toEqual([]);

  await button(page, "Remove the credential of tracker").click();
  await button(page, "Remove").click();
  await expect(page.getByText("No credential")).toBeVisible();
  for (const server of [tracker, elsewhere]) server.close();
  rmSync(scratch, { recursive: true });
});
