import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["{packages,apps,infra}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/.next/**", "**/dist/**"],
    globalSetup: "packages/testkit/src/global-setup.ts",
    // Tests start real databases, sandboxes and agents. These limits only end a test that hangs.
    testTimeout: 90_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000 } },
    // The default would leave one of two cores idle, and these tests mostly wait on other processes.
    maxWorkers: "100%",
  },
});
