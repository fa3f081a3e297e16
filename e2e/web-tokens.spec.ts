import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { newProjectName } from "@lazy/testkit/projects";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, signIn } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

test("a token with limits is made after a lost reply, and its secret goes when it is revoked", {
  tag: "@long",
}, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  const project = newProjectName();
  await api.projects.create.mutate({ project });
  await api.tokens.create.mutate({ name: "last year's job", scope: "steer", expires: "1s" });
  expect((await page.request.get(`${install.url}/api/openapi.json`)).ok()).toBe(true);
  await signIn(page, install);
  await page.goto(`${install.url}/account`);
  await field(page, "Token name").fill("dashboard");
  await field(page, "Scope").selectOption("Read");
  await field(page, "Reaches").selectOption(project);
  await field(page, "Expires").selectOption("In 7 days");

  await page.route("**/tokens.create*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Create token").click();
  const rows = page.getByRole("listitem").filter({ hasText: "dashboard" });
  await expect(alert(page)).toBeVisible();
  await expect(rows).toHaveText([new RegExp(`Read${project}Expires .*Never used`)]);

  await button(page, "Create token").click();
  const secret = page.getByText(/^lazy_[\w-]+$/);
  const asToken = apiClient(install.url, await secret.innerText());
  expect((await refusalOf(asToken.tasks.create.mutate({ project, goal: "More" }))).message).toContain(
    "has read",
  );
  await expect(field(page, "Token name")).toHaveValue("");
  await expect(page.getByRole("listitem").filter({ hasText: "last year's job" })).toContainText("Expired");
  await expectAccessible(page);
  await secret.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await saveScreenshots(page, "tokens");

  await rows.last().getByRole("button").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(secret).toBeHidden();
  expect((await refusalOf(asToken.account.me.query())).code).toBe("unauthenticated");
});
