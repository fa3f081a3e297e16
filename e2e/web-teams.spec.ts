import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { startReceiver } from "@lazy/testkit/receivers";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import {
  alert,
  button,
  createAccount,
  field,
  follow,
  goTo,
  signIn,
  watchConsole,
  writeTask,
} from "./pages/app";
import { makeOrigin } from "./pages/origin";
import { saveScreenshots } from "./pages/screenshots";
import { taskPage } from "./pages/task";
import { install, test } from "./shared-install";

const KEY = "dummy-key-planted-for-the-team-journey";
const SECRET = "planted-secret-of-the-team-journey";
const GUEST = { name: "New member", email: "new-member@example.test", password: "a long enough password" };
const ASK_MODEL = `const body = { model: "claude-opus-5", messages: [{ role: "user", content: "Think. ".repeat(50000) }] };
fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body: JSON.stringify(body) }).then((reply) => reply.text())`;
const WORK = `echo "Deploying with $DEPLOY_TOKEN"; node -e '${ASK_MODEL}'; node -e '${ASK_MODEL}'; echo Finished`;

let folder: string;
let model: ModelServer;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "lazy-web-"));
  model = await startModelServer({ key: KEY, script: () => ({ text: "Thought." }) });
});

test.afterAll(async () => {
  await model?.close();
  rmSync(folder, { recursive: true, force: true });
});

async function setUpTeam(page: Page, team: string) {
  const api = apiClient(install.url, install.token);
  const project = `${team}/shop`;
  const origin = makeOrigin(join(folder, team), { "lazy.toml": commandAgent("sh", "-c", WORK) });
  await api.teams.create.mutate({ team });
  await api.projects.create.mutate({ project, origin });
  const limit = (usd: number) =>
    api.settings.save.mutate({
      project,
      toml: `agents.script.credential = "anthropic"\nlimits.max_task_usd = ${usd}`,
    });
  await limit(0);
  await signIn(page, install);
  await page.goto(`${install.url}/${project}/settings/environment`);
  await field(page, "Name").fill("DEPLOY_TOKEN");
  await field(page, "Value").fill(SECRET);
  await button(page, "Save variable").click();
  await expect(page.getByText("Secret, saved")).toBeVisible();
  await field(page, "Endpoint").fill(model.url);
  await field(page, "API key").fill(KEY);
  await button(page, "Test and save").click();
  await expect(page.getByText("The key works")).toBeVisible();
  return { api, project, limit };
}

const link = (page: Page, name: string) => page.getByRole("main").getByRole("link", { name, exact: true });
const tab = (page: Page, name: string) => follow(link(page, name));

test("someone is invited, joins, works and is removed, and their open pages lose access at once", async ({
  page,
  browser,
}) => {
  const { project } = await setUpTeam(page, "crew");
  await goTo(page, "Settings");
  await tab(page, "Members");
  await button(page, "Create link").click();
  const link = await page.getByRole("figure", { name: "invitation link" }).innerText();

  const context = await browser.newContext();
  const guest = await context.newPage();
  await guest.goto(link);
  await createAccount(guest, GUEST);
  await goTo(guest, "shop");
  await writeTask(guest, { goal: "Deploy the shop", prompt: "Go ahead." });
  await button(guest, "Create and start").click();
  const task = taskPage(guest);
  await expect(task.status).toHaveText("Waiting for you");
  await task.open("Turns");
  await expect(task.turn(1)).toContainText(/Deploying with \*\*\*.*On the key of the project/s);
  const [list, inbox] = [await context.newPage(), await context.newPage()];
  await Promise.all([list.goto(`${install.url}/${project}`), inbox.goto(`${install.url}/inbox`)]);
  for (const open of [guest, list, inbox])
    await expect(open.getByText("Deploy the shop").first()).toBeVisible();

  await page.reload();
  await button(page, "Remove New member").click();
  await button(page.getByRole("dialog"), "Remove").click();
  for (const open of [guest, list])
    await expect(open.getByRole("heading", { name: "Not found" })).toBeVisible();
  for (const open of [guest, list, inbox])
    await expect(open.locator("nav, main").getByText(/Deploy|shop/)).toHaveCount(0);
  await tab(page, "Audit log");
  await expect(page.getByRole("list", { name: "Audit log" })).toContainText(
    /removed a member.*joined.*invited someone.*set a key/s,
  );
  await context.close();
});

test("a team is run from its pages, none of which holds a key or a secret", { tag: "@long" }, async ({
  page,
  browser,
}) => {
  const { api, project, limit } = await setUpTeam(page, "books");
  const errors = watchConsole(page);
  const receiver = await startReceiver();
  const check = async (name: string) => {
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await page.waitForLoadState("load");
    await saveScreenshots(page, name);
    await expectAccessible(page, name);
    expect(await page.content(), name).not.toMatch(new RegExp(`${KEY}|${SECRET}`));
  };
  await check("environment");
  await tab(page, "Notifications");
  await field(page, "Address").fill(receiver.url);
  await button(page, "Test and save").click();
  await expect(page.getByText("The test message arrived")).toBeVisible();
  await check("notifications");

  await page.addInitScript(() => {
    document.hasFocus = () => false;
    const shown = [];
    const Notification = Object.assign(
      class {
        constructor(title) {
          shown.push(title);
        }
      },
      { permission: "granted" },
    );
    Object.assign(window, { Notification, shown });
  });
  await page.goto(`${install.url}/account`);
  await field(page, "In this browser").check();
  await check("account");
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await limit(0.1);
  const { code } = await api.tasks.create.mutate({ project, goal: "Balance the books" });
  await api.tasks.start.mutate({ project, task: code });
  await expect.poll(() => page.evaluate("shown")).toEqual(["Budget spent: Balance the books"]);
  await expect.poll(() => receiver.posts.at(-1).body).toContain("Budget spent: Balance the books");
  receiver.close();
  await page.getByRole("link", { name: /Balance the books/ }).click();
  await expect(page.getByRole("link", { name: "Raise the limit" })).toBeVisible();
  await check("halted");
  await limit(5);
  await expect(taskPage(page).status).toHaveText("Waiting for you");
  await taskPage(page).open("Turns");
  await check("turns");

  await goTo(page, "Usage");
  await expect(page.getByRole("region", { name: "By task" })).toContainText(/Balance the books.*\$1\.\d\d/);
  await expect(page.getByRole("region", { name: "By model" })).toContainText("0% cached");
  await check("usage");
  const [csv] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Export CSV" }).click(),
  ]);
  expect(readFileSync(await csv.path(), "utf8")).toContain('"Balance the books",2,');

  await goTo(page, "Settings");
  await tab(page, "Prices");
  await button(page, "Edit claude-opus-5").click();
  await field(page, "Input").fill("4.5");
  await button(page, "Save price").click();
  await expect(page.getByRole("row", { name: /claude-opus-5 ours/ })).toContainText("$4.50");
  await check("prices");

  const other = await browser.newPage();
  const guest = { ...GUEST, email: "forgetful@example.test" };
  await other.goto((await api.teams.invite.mutate({ team: "books", role: "member" })).url);
  await createAccount(other, guest);
  await expect(other).toHaveURL(/inbox/);
  await api.teams.invite.mutate({ team: "books", role: "viewer", email: "invited@example.test" });
  await page.reload();
  await tab(page, "Members");
  await expect(page.getByText("invited@example.test")).toBeVisible();
  await check("members");
  await tab(page, "Audit log");
  await expect(page.getByText("set a price")).toBeVisible();
  await check("audit");

  await page.goto(`${install.url}/account`);
  await field(page, "Their email").fill(guest.email);
  await button(page, "Create reset link").click();
  const elsewhere = await browser.newPage();
  await elsewhere.goto(await page.getByRole("figure", { name: "reset link" }).innerText());
  await saveScreenshots(page, "account-end");
  await saveScreenshots(elsewhere, "reset");
  await field(elsewhere, "New password").fill("another long password");
  await button(elsewhere, "Save and sign in").click();
  await expect(elsewhere).toHaveURL(/inbox/);
  await expect(other).toHaveURL(/sign-in/);
  await field(other, "Email").fill(guest.email);
  await field(other, "Password").fill(guest.password);
  for (let tries = 0; tries < 11; tries++) {
    await button(other, "Sign in").click();
    await expect(alert(other)).toContainText(tries < 10 ? "do not match" : "too many wrong passwords");
  }
  await saveScreenshots(other, "sign-in");
  await Promise.all([other.close(), elsewhere.close()]);

  await page.goto(`${install.url}/${project}/settings/general`);
  await page.getByRole("checkbox", { name: guest.name }).click();
  await expect.poll(() => api.projects.admins.query({ project })).toEqual([guest.email]);
  await check("general");
  const [archive] = await Promise.all([page.waitForEvent("download"), link(page, "Export").click()]);
  expect([archive.suggestedFilename(), await archive.failure()]).toEqual(["books-shop.tar.gz", null]);
  await goTo(page, "Settings");
  await button(page, "Delete").click();
  await field(page, "Type books to confirm").fill("books");
  await saveScreenshots(page, "delete");
  await button(page, "Delete team").click();
  await expect(page).not.toHaveURL(/books/);
  expect((await api.account.me.query()).teams.map(({ slug }) => slug)).not.toContain("books");
  expect(errors).toEqual([]);
  expect(install.output()).not.toMatch(new RegExp(`${KEY}|${SECRET}`));
});
