// @module-tag long
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./src/paths";
import { ACTIONLINT } from "./src/programs/catalogue";
import { ensurePrograms } from "./src/programs/ensure-programs";

test("actionlint finds no fault in the workflow, and does in a broken copy", async () => {
  await ensurePrograms([ACTIONLINT]);
  const lint = (input) => spawnSync("actionlint", ["-"], { input, encoding: "utf8" });
  const workflow = readFileSync(join(ROOT, ".github/workflows/ci.yml"), "utf8");
  expect(lint(workflow)).toMatchObject({ status: 0, stdout: "" });
  expect(lint(workflow.replace("github.ref", "github.rf")).stdout).toContain('"rf" is not defined');
});
