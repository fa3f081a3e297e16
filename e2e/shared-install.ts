import { apiClient } from "@lazy/testkit/api-client";
import { type Install, startInstall } from "@lazy/testkit/install";
import { test as base } from "@playwright/test";

/** Up while this file's `test` runs. Journeys follow each other on it, so each names its own projects. */
export let install: Install;

export const test = base.extend<{ noModelKey: null }, { running: Install }>({
  running: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      install = await startInstall();
      await use(install);
      await install.stop();
    },
    { scope: "worker", auto: true },
  ],
  noModelKey: [
    async ({ running }, use) => {
      await apiClient(running.url, running.token).teams.removeModelKey.mutate({ team: "default" });
      await use(null);
    },
    { auto: true },
  ],
});
