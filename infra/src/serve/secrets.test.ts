import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadSecrets } from "./secrets";

test("secrets are made once, and never replaced under an existing database", () => {
  const dataDir = mkdtempSync(join(tmpdir(), "lazy-secrets-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  expect(loadSecrets(dataDir)).toEqual(loadSecrets(dataDir));
  mkdirSync(join(dataDir, "postgres"));
  rmSync(join(dataDir, "secrets.json"));
  expect(() => loadSecrets(dataDir)).toThrow(/secrets.json is missing.*backup/);
});
