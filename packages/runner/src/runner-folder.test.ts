import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { takeRunnerFolder } from "./runner-folder";

test("two runners given one folder keep apart, and each keeps its id over a restart", () => {
  const root = mkdtempSync(join(tmpdir(), "lazy-runner-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const startTwo = () => {
    const folders = [takeRunnerFolder(root), takeRunnerFolder(root)];
    for (const folder of folders) folder.release();
    return folders.map(({ dir, id }) => ({ dir, id }));
  };
  const [first, second] = startTwo();
  expect([first.dir, second.dir]).toEqual([root, join(root, "runners/2")]);
  expect(first.id).not.toBe(second.id);
  expect(startTwo()).toEqual([first, second]);
});
