import { findChromium } from "@lazy/infra/programs/find";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "**/*.spec.ts",
  outputDir: "test-results",
  forbidOnly: Boolean(process.env.CI),
  // Each worker runs a whole install.
  workers: 2,
  // These limits only end a test that hangs.
  timeout: 240_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  use: {
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: findChromium(),
      // Without these, Chromium calls home at every start.
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
