import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["{packages,apps,infra,e2e}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/.next/**", "**/dist/**"],
    globalSetup: "packages/testkit/src/global-setup.ts",
    // Tests reach only their own servers, by names that the machine's proxy would not know.
    env: { HTTP_PROXY: "", HTTPS_PROXY: "", NO_PROXY: "", http_proxy: "", https_proxy: "", no_proxy: "" },
    tags: [{ name: "long", description: "Left to `npm test -- --long`, and run by CI.", timeout: 600_000 }],
    // Tests start real databases, sandboxes and agents. These limits only end a test that hangs.
    testTimeout: 300_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 120_000, interval: 150 } },
    // Loading and warming up the engine takes seconds, so a worker keeps its modules from file to file.
    isolate: false,
    // These tests often wait on other processes, so one worker for each core would leave cores idle.
    maxWorkers: availableParallelism() + 1,
  },
});
