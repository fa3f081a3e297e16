import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { expect, test } from "@playwright/test";
import { alert, field, goTo, signIn, watchConsole } from "./pages/app";

let install: Install;

test.beforeAll(async () => {
  install = await startInstall();
});

test.afterAll(() => install?.stop());

test("a search is typed after /, lives in the address, stays current and shows its fault in place", async ({
  page,
}) => {
  const api = apiClient(install.url, install.token);
  const project = "default/shop";
  await api.projects.create.mutate({ project });
  await api.tasks.create.mutate({ project, goal: "Round the totals", code: "round", tags: ["billing"] });
  await api.tasks.close.mutate({ project, task: "round" });
  await api.tasks.create.mutate({ project, goal: "Mend the sign-in page", code: "mend" });
  await signIn(page, { ...install, url: `${install.url}/${project}` });
  const errors = watchConsole(page);
  const box = field(page, "Search tasks");
  const rows = page.getByRole("main").locator("section li > a");
  await expect(rows).toHaveText([/Mend the sign-in page/]);

  await page.keyboard.press("/");
  await page.keyboard.type("#billing OR 100%");
  await expect(page).toHaveURL(/\?q=%23billing\+OR\+100%25$/);
  await expect(rows).toHaveText([/Round the totals/]);
  await page.reload();
  await expect(box).toHaveValue("#billing OR 100%");
  await expect(rows).toHaveCount(1);
  await api.tasks.comment.mutate({ project, task: "mend", message: "It fails 100% of the time." });
  await expect(rows).toHaveText([/Mend the sign-in page/, /Round the totals/]);

  await box.fill("<b>totals</b> status:blokced");
  await expect(alert(page)).toContainText('Did you mean "blocked"?');
  await expect(alert(page).locator("code").first()).toHaveText("<b>totals</b> status:blokced");
  await expect(alert(page).locator("mark")).toHaveText("status:blokced");
  await box.press("Escape");
  await expect(page).toHaveURL(`${install.url}/${project}`);

  await box.fill("totals");
  await box.press("Enter");
  await expect(rows).toHaveText([/Round the totals/]);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/tasks\/round$/);
  await page.goBack();
  await expect(box).toHaveValue("totals");
  await goTo(page, "shop");
  await expect(box).toHaveValue("");
  expect(errors).toEqual([]);
});
