import { expect, type Locator, type Page } from "@playwright/test";

export const button = (page: Page | Locator, name: string) => page.getByRole("button", { name, exact: true });
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
/** Next.js keeps an alert of its own outside `main`, to announce each page. */
export const alert = (page: Page) => page.getByRole("main").getByRole("alert");

export async function signIn(page: Page, account: { url: string; email: string; password: string }) {
  await page.goto(account.url);
  await field(page, "Email").fill(account.email);
  await field(page, "Password").fill(account.password);
  await button(page, "Sign in").click();
  await expect(page.getByRole("navigation", { name: "Breadcrumb" })).toBeVisible();
}

export async function createAccount(page: Page, account: { name: string; email: string; password: string }) {
  await field(page, "Name").fill(account.name);
  await field(page, "Email").fill(account.email);
  await field(page, "Password").fill(account.password);
  await button(page, "Create account").click();
}

/** The old page stays until the new one has loaded, and may have the very button that the test wants next. */
export async function follow(link: Locator) {
  const page = link.page();
  const target = new URL(await link.getAttribute("href"), page.url());
  const from = page.url();
  await link.click();
  // Some addresses lead on to another.
  await page.waitForURL((url) => url.href === target.href || url.href !== from, { waitUntil: "commit" });
}

/** The inbox's link ends in its count. */
export function goTo(page: Page, item: string) {
  const name = new RegExp(`^${item}( \\d+)?$`);
  return follow(page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }));
}

export async function addLocalProject(page: Page, name: string, path: string) {
  await goTo(page, "New project");
  await field(page, "Name").fill(name);
  await page.getByRole("radio", { name: "Local path" }).click();
  await field(page, "Repository path").fill(path);
  await button(page, "Create project").click();
  await expect(page).toHaveURL(new RegExp(`/${name}$`));
}

export async function writeTask(page: Page, task: { goal: string; prompt: string }) {
  await follow(page.getByRole("link", { name: "New task" }));
  await field(page, "Goal").fill(task.goal);
  await field(page, "Prompt").fill(task.prompt);
}

/** Fills with what the page logs as an error: exceptions, failed loads and breaches of its security policy. */
export function watchConsole(page: Page): string[] {
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
  });
  return errors;
}
