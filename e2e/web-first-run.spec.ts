import { type Install, startInstall } from "@lazy/testkit/install";
import { expect, test } from "@playwright/test";
import { alert, button, createAccount, field, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";

const OWNER = { name: "Owner", email: "owner@example.test", password: "a long enough password" };

let install: Install;

test.beforeAll(async () => {
  install = await startInstall({
    env: { LAZY_ADMIN_EMAIL: undefined, LAZY_ADMIN_PASSWORD: undefined, LAZY_ADMIN_TOKEN: undefined },
  });
});

test.afterAll(() => install?.stop());

test("a first run goes from the set-up link to an accepted sample cluster, with no key", {
  tag: "@long",
}, async ({ page, playwright }) => {
  const errors = watchConsole(page);
  const task = taskPage(page);
  const [, link] = await install.untilOutput(/Lazy is ready[\s\S]*Open this link.*\s+(http\S+)\n/);
  expect(link.startsWith(`${install.url}/setup?token=`)).toBe(true);

  await page.goto(install.url);
  await expect(page.getByRole("heading", { name: "Lazy is not set up yet" })).toBeVisible();

  await page.goto(link);
  await createAccount(page, { ...OWNER, password: "short" });
  await expect(alert(page)).toContainText("10 characters");
  await expect(field(page, "Email")).toHaveValue(OWNER.email);
  await createAccount(page, OWNER);

  await expect(page.getByRole("region", { name: "Set up your team" })).toContainText("1 of 4 done");
  await button(page, "Try the sample project").click();
  await expect(task.status).toHaveText("Ready for review", { timeout: 180_000 });
  await expect(page.getByRole("status", { name: "Progress" })).toHaveText("3 of 3 accepted");
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toContainText("Scripted");
  await expect(page.getByRole("region", { name: "Report" })).toContainText("fix-lost-cents");
  const point = (name: string) =>
    page.getByRole("region", { name: "Evidence" }).getByRole("listitem", { name });
  await expect(point("Check passed")).toContainText("node --test");
  await expect(point("Tests removed")).toContainText(/fix-lost-cents.*charges everyone the same/);
  await expect(point("Mended")).toContainText("read-commas");
  await expect(page.getByRole("row", { name: /Stop losing cents/ })).toContainText("accounts for the flag");
  const files = page.getByRole("region", { name: "Attached files" });
  await expect(files.locator("img")).toHaveJSProperty("naturalWidth", 1280);
  await expect(files).toContainText("tests.log");
  await expect(files).not.toContainText("outdated");
  await saveScreenshots(page, "sample");

  await page.keyboard.press("3");
  await page
    .getByRole("navigation", { name: "Changed files" })
    .getByText("split.js", { exact: true })
    .click();
  await expect(page.getByRole("region", { name: "fix-lost-cents" })).toContainText("Tests removed");
  await expect(task.file("src/split.js")).toContainText("const leftOver = cents % people;");
  await saveScreenshots(page, "sample-changes");
  await button(page, "Accept").click();
  await expect(field(page, "Commit message")).toHaveValue(
    /^fix: answer the first users' reports\n.*\nChangelog: fixed\n.*Lazy-Task: first-feedback$/s,
  );
  await button(page, "Accept and land").click();
  await expect(task.status).toHaveText("Accepted");
  await task.open("Overview");
  await expect(page.getByText(/Landed on main as [0-9a-f]{7}/)).toBeVisible();

  await test.step("the link is spent, and signing out ends the session on the server", async () => {
    await page.goto(link);
    await expect(page.getByRole("heading", { name: "Lazy is already set up" })).toBeVisible();

    const copy = await playwright.request.newContext({ storageState: await page.context().storageState() });
    const whoAmI = async () => (await copy.get(`${install.url}/api/trpc/account.me`)).status();
    expect(await whoAmI()).toBe(200);
    await page.goto(`${install.url}/account`);
    await button(page, "Sign out").click();
    await expect(page.getByRole("heading", { name: "Sign in to Lazy" })).toBeVisible();
    expect(await whoAmI()).toBe(401);
    await copy.dispose();
  });

  await test.step("a wrong password is refused, and the right one works at 127.0.0.1 too", async () => {
    await field(page, "Email").fill(OWNER.email);
    await field(page, "Password").fill("not the password");
    await button(page, "Sign in").click();
    await expect(alert(page)).toContainText("do not match an account");

    await signIn(page, { ...OWNER, url: `http://127.0.0.1:${install.port}/default/sample?all` });
    await expect(page).toHaveURL(`http://127.0.0.1:${install.port}/default/sample?all`);
    await expect(page.getByRole("region", { name: "Finished" })).toContainText("Accepted");
  });

  expect(errors).toEqual([]);
});
