import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { packageProgram, ROOT } from "@lazy/infra/paths";
import { expect, test } from "vitest";

const mayMount = process.getuid?.() === 0 && spawnSync("unshare", ["--mount", "true"]).status === 0;

test.runIf(mayMount)("each full disk gives a clear error and damages nothing", { tags: "long" }, async () => {
  const run = promisify(execFile)(packageProgram("tsx"), ["e2e/chaos/main.ts", "--full-disk"], { cwd: ROOT });
  const { stdout, stderr, code = 0 } = await run.catch((failure) => failure);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout.match(/^ok .* disk full$/gm)).toHaveLength(5);
});
