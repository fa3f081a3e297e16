import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apiClient } from "@lazy/testkit/api-client";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles } from "@lazy/testkit/repositories";
import { stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { expect } from "@playwright/test";
import { expectAccessible } from "./pages/accessibility";
import { button, signIn, watchConsole } from "./pages/app";
import { saveScreenshots } from "./pages/screenshots";
import { install, test } from "./shared-install";

const FINAL = `${toolCall("lazy_final")} >/dev/null`;
const TEST = (body) => `import assert from "node:assert";\nimport { test } from "node:test";\n${body}\n`;
const FILES = {
  "tax.mjs": "export const tax = (cents) => cents / 5;\n",
  "tax.test.mjs": TEST(
    'import { tax } from "./tax.mjs";\ntest("adds tax", () => assert.equal(tax(100), 20));',
  ),
};
const setRate = (divisor) =>
  `echo 'export const tax = (cents) => Math.round(cents / ${divisor});' > tax.mjs; git commit -qam Round`;

let scratch: string;
test.beforeAll(() => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-checks-"));
});
test.afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("a failed check shows in the inbox and on the page, is mended, goes out of date, and runs again live in two tabs", {
  tag: "@long",
}, async ({ page, context }) => {
  const api = apiClient(install.url, install.token);
  const agent = stepsAgent(
    {
      "1.work": `${setRate(4)}; ${FINAL}; echo Tax is now rounded. All tests pass.`,
      "2.work": `grep -q "The check failed"; ${setRate(5)}; ${FINAL}; echo The rate was wrong, and is mended.`,
    },
    `[automation]\naccept_check = "echo '<b>began</b>'; test ! -e slow || sleep 4; node --test --test-reporter=spec"`,
  );
  const { project, origin } = await createProject({ api, scratch }, { ...agent, ...FILES });
  await api.tasks.create.mutate({ project, goal: "Round tax to whole cents", code: "round-tax" });
  await api.tasks.start.mutate({ project, task: "round-tax" });
  await signIn(page, { ...install, url: `${install.url}/inbox` });
  const row = page.getByRole("link", { name: /Check failed.*Round tax/ });
  await expect(row).toBeVisible();
  await saveScreenshots(page, "check-inbox");
  await row.click();

  const errors = watchConsole(page);
  const evidence = (tab = page) => tab.getByRole("region", { name: "Evidence" });
  const headline = (tab = page) => evidence(tab).getByRole("heading");
  const output = (tab = page) => tab.getByRole("region", { name: "Output of the check" });
  await expect(headline()).toHaveText("Not ready to accept");
  await expect(output()).toContainText(/<b>began<\/b>.*25 == 20/s);
  await expectAccessible(page, "a failed check");
  await saveScreenshots(page, "check-failed");

  await button(page, "Send the failure to the agent").click();
  await expect(headline()).toHaveText("The check passed, and nothing stands out");
  await expect(output()).toBeHidden();
  await saveScreenshots(page, "check-passed");

  await commitFiles(origin, { slow: "" });
  await page.reload();
  await expect(evidence().getByRole("listitem", { name: "Check outdated" })).toContainText(
    "before its target moved",
  );
  await saveScreenshots(page, "check-outdated");

  const other = await context.newPage();
  await other.goto(page.url());
  await expect(headline(other)).toHaveText(/not checked/);
  expect(errors).toEqual([]);
  // The reply to the press is lost, and the check starts all the same, once.
  await page.route("**/checks.start*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Check again").click();
  for (const tab of [page, other]) {
    await expect(evidence(tab).getByRole("listitem", { name: "Check running" })).toBeVisible();
    await expect(output(tab)).toContainText("<b>began</b>");
  }
  await saveScreenshots(page, "check-running");
  for (const tab of [page, other]) await expect(headline(tab)).toHaveText(/check passed/);
  await expect(page.getByRole("main").getByRole("alert")).toBeHidden();
  await expect(output()).toContainText(/^[^<]*<b>began<\/b>.*✔ adds tax/s);
  const runs = page.getByRole("list", { name: "Runs of the check" }).getByRole("button");
  await expect(runs).toHaveText([/^PassedOn request/, /^PassedAfter the final/, /^Failed/, /^Failed/]);
  await runs.last().click();
  await expect(output()).toContainText("25 == 20");

  await button(page, "Check again").click();
  await button(page, "Stop the check").click();
  await expect(headline()).toHaveText(/check passed/);
  await expect(runs).toHaveCount(4);

  await page.goto(`${install.url}/${project}`);
  await expect(page.getByRole("link", { name: /Round tax/ })).toContainText("Check passed");
  await saveScreenshots(page, "check-list");
});
