// `npm run screenshots`: the README's pictures, from the seed's data.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readyToRun } from "@lazy/infra/build/ready-to-run";
import { ROOT } from "@lazy/infra/paths";
import { CHROMIUM } from "@lazy/infra/programs/catalogue";
import { startInstall } from "@lazy/testkit/install";
import { chromium } from "@playwright/test";
import { launchOptions } from "./launch-options";
import { button, field, signIn } from "./pages/app";
import { taskPage } from "./pages/task";
import { seedBusyMorning } from "./seed/busy-morning";

await readyToRun(CHROMIUM);
const scratch = mkdtempSync(join(tmpdir(), "lazy-seed-"));
const install = await startInstall({ env: { LAZY_SLOTS: "8" } });
try {
  const seed = await seedBusyMorning(install, "acme", scratch);
  const browser = await chromium.launch(launchOptions());
  const page = await browser.newPage({ viewport: { width: 1360, height: 780 }, deviceScaleFactor: 1.5 });
  const task = taskPage(page);
  const save = async (name: string) => {
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(ROOT, `docs/images/${name}.png`), animations: "disabled" });
  };
  await signIn(page, install);

  await page.goto(`${install.url}/acme/api/tasks/query-layer`);
  await page.getByText("Its agent said").waitFor();
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  await save("cluster");

  await page.setViewportSize({ width: 1360, height: 964 });
  await page.goto(`${install.url}/acme/shop/tasks/totals-in-cents/changes`);
  await page.getByText("Tax is rounded down").waitFor();
  await task.line("test/totals.test.ts", 3).click();
  await field(page, "Comment").fill("This one only needs its total in cents. Do not skip it.");
  await button(page, "Add comment").click();
  await page.getByText("With 1 line comment", { exact: true }).waitFor();
  await page
    .getByRole("region", { name: "Tests", exact: true })
    .evaluate((group) => group.closest("[role=group]").scrollBy(0, group.getBoundingClientRect().top - 504));
  await page.waitForTimeout(500);
  await save("review");
  await Promise.all([browser.close(), seed.close()]);
} finally {
  await install.stop();
  rmSync(scratch, { recursive: true, force: true });
}
