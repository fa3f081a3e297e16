import { freePort } from "@lazy/infra/processes/ports";
import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { startOidcProvider } from "@lazy/testkit/oidc-provider";
import { expect, type Page, test } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { alert, button, field, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";

const ENTER = "Sign in with Acme ID";

let provider: Awaited<ReturnType<typeof startOidcProvider>>;
let install: Install;

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  const port = await freePort();
  provider = await startOidcProvider(`http://localhost:${port}`);
  const env = {
    ...provider.env,
    LAZY_OIDC_NAME: "Acme ID",
    LAZY_OIDC_TEAMS: "developers=shop:member,leads=shop:admin",
    LAZY_OIDC_RECHECK_MS: "1000",
    LAZY_PASSWORDS: "off",
  };
  install = await startInstall({ port, env });
});

test.afterAll(() => Promise.all([install?.stop(), provider?.close()]));

function setPerson(login: string, ...groups: string[]) {
  provider.people.set(login, { name: login, email: `${login}@example.test`, email_verified: true, groups });
}

async function signOn(page: Page, start: string, login: string, answer = "Allow") {
  await button(page, start).click();
  await field(page, "Login").fill(login);
  await button(page, answer).click();
  await page.waitForURL((url) => url.origin === install.url);
}

async function signInAsOperator(page: Page, password = install.password) {
  await page.goto(`${install.url}/sign-in`);
  await button(page, "Sign in as the operator").click();
  await field(page, "Email").fill(install.email);
  await field(page, "Password").fill(password);
  await button(page, "Sign in").click();
}

test("a person signs on, lands in the mapped team, and loses it when the group goes", {
  tag: "@long",
}, async ({ page, browser }) => {
  setPerson("dev", "developers");
  await page.goto(install.url);
  await expect(button(page, ENTER)).toBeVisible();
  await expectAccessible(page, "sign-in");
  await saveScreenshots(page, "sign-on-sign-in");
  const errors = watchConsole(page);
  await signOn(page, ENTER, "dev");
  await expect(page).toHaveURL(`${install.url}/shop`);
  expect([...provider.asked[0].keys()]).toEqual(expect.arrayContaining(["code_challenge", "state", "nonce"]));
  await page.goto(`${install.url}/shop/-/settings/members`);
  const rowOf = (on: Page) => on.getByRole("listitem").filter({ hasText: "dev@example.test" });
  await expect(rowOf(page)).toContainText("member by single sign-on");
  await expect(button(page, "Leave shop")).toBeHidden();
  expect(errors).toEqual([]);

  const operator = await (await browser.newContext()).newPage();
  await signInAsOperator(operator);
  await expect(operator).toHaveURL(`${install.url}/default`);
  await operator.goto(page.url());
  await expect(field(operator, "Role of dev").getByRole("option")).toHaveText(["member", "admin", "owner"]);
  await field(operator, "Role of dev").selectOption("admin");
  await expect(rowOf(operator)).toContainText("admin by hand");
  await expectAccessible(operator, "members");
  await saveScreenshots(operator, "sign-on-members");
  await button(operator, "Reset the role of dev").click();
  await button(operator, "Reset").click();
  await expect(field(operator, "Role of dev")).toHaveValue("member");

  await apiClient(install.url, install.token).projects.create.mutate({ project: "shop/cart" });
  const tasks = await page.context().newPage();
  await tasks.goto(`${install.url}/shop/cart`);
  await expect(tasks.getByRole("navigation", { name: "Breadcrumb" })).toContainText("cart");

  // Both pages stay open, and nobody signs in again.
  setPerson("dev");
  for (const open of [tasks, page])
    await expect(open.getByRole("heading", { name: "Not found" })).toBeVisible();
  await operator.goto(`${install.url}/shop/-/settings/audit`);
  await expect(operator.getByText("Single sign-on removed a member")).toBeVisible();
  await saveScreenshots(operator, "sign-on-audit");

  provider.people.delete("dev");
  await expect
    .poll(async () => (await page.request.get(`${install.url}/api/trpc/account.me`)).status())
    .toBe(401);
});

test("each failure says why, and the operator's password still works", { tag: "@long" }, async ({ page }) => {
  setPerson("outsider");
  await page.goto(`${install.url}/sign-in?next=/inbox`);
  await signOn(page, ENTER, "outsider", "Deny");
  await expect(alert(page)).toContainText("You declined");
  await signOn(page, ENTER, "outsider");
  await expect(alert(page)).toContainText("None of your groups gives you a team");
  const { secret } = provider;
  provider.secret = "another";
  await signOn(page, ENTER, "outsider");
  await expect(alert(page)).toContainText("check LAZY_OIDC_CLIENT_ID and LAZY_OIDC_CLIENT_SECRET");
  provider.secret = secret;
  expect(new URL(page.url()).searchParams.get("next")).toBe("/inbox");
  await page.goto(`${install.url}/api/auth/callback/oidc?code=old&state=old&iss=${provider.issuer}`);
  await expect(alert(page)).toContainText("took over 15 minutes");

  const comeBack = await provider.goDown();
  await button(page, ENTER).click();
  await expect(alert(page)).toContainText("cannot reach the sign-on provider");
  await saveScreenshots(page, "sign-on-down");
  await signInAsOperator(page, "not the password");
  await expect(alert(page)).toContainText("Only the operator's password works here");
  await saveScreenshots(page, "sign-on-operator");
  await signInAsOperator(page);
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toBeVisible();
  await comeBack();

  setPerson("boss");
  await page.goto(`${install.url}/account`);
  await signOn(page, "Link with Acme ID", "boss", "Deny");
  await expect(alert(page)).toContainText("You declined");
  await saveScreenshots(page, "sign-on-account-unlinked");
  await signOn(page, "Link with Acme ID", "boss");
  await expect(page.getByText("Linked to boss@example.test")).toBeVisible();
  await saveScreenshots(page, "sign-on-account");
});

test("an invitation and a reset link both lead through the provider", { tag: "@long" }, async ({ page }) => {
  const api = apiClient(install.url, install.token);
  setPerson("guest");
  await page.goto((await api.teams.invite.mutate({ team: "default", role: "viewer" })).url);
  await expect(button(page, "Join with Acme ID")).toBeVisible();
  await saveScreenshots(page, "sign-on-join");
  await signOn(page, "Join with Acme ID", "guest");
  await expect(page).toHaveURL(`${install.url}/default`);

  setPerson("renamed");
  await page.context().clearCookies();
  await page.goto((await api.account.createResetLink.mutate({ email: "guest@example.test" })).url);
  await expect(button(page, "Link with Acme ID")).toBeVisible();
  await saveScreenshots(page, "sign-on-move");
  await signOn(page, "Link with Acme ID", "renamed");
  await expect(page).toHaveURL(`${install.url}/default`);
});
