import { apiClient } from "@lazy/testkit/api-client";
import { modelFronts, WORKSPACE_ID } from "@lazy/testkit/model-fronts";
import { startModelServer } from "@lazy/testkit/model-server";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, signIn } from "./pages/app";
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
  await expect(page.getByRole("list", { name: "Saved keys" }).getByRole("listitem")).toHaveText([
    /^Anthropic/,
    /^OpenAI/,
  ]);
  await saveScreenshots(page, "key-none");
});

test("a key's page overwrites and removes only what it has shown, and outlives a lost reply @long", async ({
  page,
}) => {
  const model = await startModelServer({ key: KEY });
  model.front = modelFronts(KEY).open;
  const api = apiClient(install.url, install.token);
  const team = "contested";
  await api.teams.create.mutate({ team });
  const saveElsewhere = (end) =>
    api.teams.setModelKey.mutate({ team, key: `${KEY}-${end}`, endpoint: model.url });
  const stored = async () => (await api.teams.get.query({ team })).model_keys;
  const card = page.getByRole("list", { name: "Saved keys" });
  await saveElsewhere("1111");
  await signIn(page, install);
  await page.goto(`${install.url}/${team}/-/settings`);
  await field(page, "API key").fill(`${KEY}-mine`);
  await page.getByRole("radio", { name: "Its own price" }).click();
  for (const rate of ["Input", "Output", "Cache read", "Cache write"]) await field(page, rate).fill("7");

  // Coming back to the tab reads the newer key, but the form was filled in for the older one.
  await saveElsewhere("2222");
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  await expect(card).toContainText("••2222");
  await button(page, "Test and replace").click();
  await expect(alert(page)).toContainText("someone has saved the Anthropic key ending in 2222");
  await expect(field(page, "API key")).toHaveValue(`${KEY}-mine`);
  await expect(field(page, "Output")).toHaveValue("7");
  await saveScreenshots(page, "key-stale");

  await page.route("**/*setModelKey*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Test and replace").click();
  await expect(alert(page)).toContainText("may have been saved");
  await expect(card).toContainText("••mine");
  await field(page, "Output").fill("8");
  await button(page, "Test and replace").click();
  await expect(field(page, "API key")).toHaveValue("");
  expect(await stored()).toMatchObject([{ hint: "mine", price: { input: 7, output: 8 } }]);

  await button(page, "Remove the Anthropic key ending in mine").click();
  await saveScreenshots(page, "key-remove");
  await saveElsewhere("3333");
  await button(page, "Remove").click();
  await expect(alert(page)).toContainText(/ending in 3333.*Nothing was removed/);
  await button(page, "Remove the Anthropic key ending in 3333").click();
  await button(page, "Remove").click();
  await expect(button(page, "Test and save")).toBeVisible();
  expect(await stored()).toEqual([]);
  await model.close();
});
