import { defineConfig } from "@playwright/test";
import { launchOptions } from "./launch-options";

const WITH_OWN_INSTALLS =
  /(launcher|ten-tasks|web-first-run|web-evidence|web-github|web-gitea|web-adopt|web-busy-morning|web-prose|web-sign-on)\.spec\.ts/;

export default defineConfig({
  testMatch: "**/*.spec.ts",
  outputDir: "test-results",
  forbidOnly: Boolean(process.env.CI),
  // Each worker runs a whole install, which takes seconds to start.
  workers: 2,
  projects: [
    { name: "one install", testIgnore: WITH_OWN_INSTALLS, workers: 1 },
    { name: "own installs", testMatch: WITH_OWN_INSTALLS },
  ],
  // These limits only end a test that hangs.
  timeout: 480_000,
  expect: { timeout: 90_000 },
  reporter: "list",
  use: {
    actionTimeout: 90_000,
    // With no GPU, a turning spinner takes a good part of a core.
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: launchOptions(),
  },
});
