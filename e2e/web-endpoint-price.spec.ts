import { apiClient } from "@lazy/testkit/api-client";
import { modelFronts, WORKSPACE_ID } from "@lazy/testkit/model-fronts";
import { startModelServer } from "@lazy/testkit/model-server";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { button, field, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

const KEY = "dummy-key-planted-for-the-price-journey";

test("saving an endpoint asks for its price, which may be 0 @long", async ({ page }) => {
  const model = await startModelServer({ key: KEY });
  const api = apiClient(install.url, install.token);
  const team = "priced";
  await api.teams.create.mutate({ team });
  await signIn(page, install);
  await page.goto(`${install.url}/${team}/-/settings`);
  await field(page, "API key").fill(KEY);
  await expect(page.getByText("What does it charge?")).toBeHidden();
  await field(page, "Endpoint").fill(model.url);
  await page.getByRole("radio", { name: "Its own price" }).click();
  for (const rate of ["Input", "Output", "Cache read", "Cache write"]) await field(page, rate).fill("0");
  await button(page, "Test and save").click();
  await expect(page.getByText("The key works")).toBeVisible();
  await model.close();

  expect((await api.teams.get.query({ team })).model_keys).toMatchObject([
    { price: { input: 0, output: 0 } },
  ]);
  await page.reload();
  await expect(field(page, "Output")).toHaveValue("0");
  await expectAccessible(page);
  await saveScreenshots(page, "endpoint-price");

  await field(page, "Endpoint").fill(`${model.url}/v1`);
  await expect(field(page, "Output")).toHaveValue("0");
  const paid = await startModelServer({ key: KEY });
  await field(page, "Endpoint").fill(paid.url);
  await field(page, "API key").fill(KEY);
  await expect(page.getByRole("radio", { name: "List prices" })).toBeChecked();
  await button(page, "Test and replace").click();
  await expect(page.getByText("The key works")).toBeVisible();
  await paid.close();
  expect((await api.teams.get.query({ team })).model_keys).toMatchObject([
    { endpoint: paid.url, price: null },
  ]);
});

test("a key's form asks for what its endpoint needs: a header, or no key at all @long", async ({ page }) => {
  const model = await startModelServer({ key: KEY });
  const fronts = modelFronts(KEY);
  await apiClient(install.url, install.token).teams.create.mutate({ team: "connected" });
  await signIn(page, install);
  await page.goto(`${install.url}/connected/-/settings`);
  await field(page, "API key").fill(KEY);
  await field(page, "Endpoint").fill(`${model.url}/v1/`);
  model.front = fronts.needsWorkspace;
  await button(page, "Test and save").click();
  await expect(page.getByText("needs to know this key's workspace")).toBeVisible();
  await button(page, "Add headers").click();
  await field(page, "Headers").fill(`anthropic-workspace-id: ${WORKSPACE_ID}`);
  await button(page, "Test and save").click();
  await expect(page.getByText("The key works")).toBeVisible();
  await expect(page.getByText("with anthropic-workspace-id")).toBeVisible();
  await expect(field(page, "Headers")).toHaveValue("");
  await expectAccessible(page);
  await saveScreenshots(page, "key-headers");

  await page.getByRole("radio", { name: "OpenAI" }).click();
  await field(page, "Endpoint").fill(model.url);
  await page.getByLabel("Use only Chat Completions").check();
  model.front = fronts.open;
  await button(page, "Test and save").click();
  await expect(page.getByText("No key needed")).toBeVisible();
  await expect(page.getByText("· Chat Completions ·")).toBeVisible();
  await model.close();
  await saveScreenshots(page, "key-none");
});
