// Makes the README's picture from the sample project. Run it with `npx tsx e2e/screenshots.ts`.
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { startInstall } from "@lazy/testkit/install";
import { chromium } from "@playwright/test";
import { button, signIn } from "./pages/app";
import { taskPage } from "./pages/task";
import config from "./playwright.config";

const install = await startInstall();
try {
  const browser = await chromium.launch(config.use?.launchOptions);
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, deviceScaleFactor: 2 });
  const task = taskPage(page);
  await signIn(page, install);
  await button(page, "Try the sample project").click();
  await task.status.getByText("Ready for review").waitFor({ timeout: 120_000 });
  await page.getByRole("img", { name: "Accepted" }).nth(2).waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/images/task.png") });
  await browser.close();
} finally {
  await install.stop();
}
