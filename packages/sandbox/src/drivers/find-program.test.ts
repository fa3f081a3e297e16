import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "./find-program";

test("a folder with a program's name is passed over", () => {
  const root = mkdtempSync(join(tmpdir(), "lazy-path-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, "agent");
  mkdirSync(folder);
  writeFileSync(join(folder, "agent"), "", { mode: 0o755 });

  expect(findProgram("agent", [root])).toBeNull();
  expect(findProgram("agent", [root, folder])).toBe(join(folder, "agent"));
});
