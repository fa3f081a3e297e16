import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createTestDatabase } from "./test-database";

/** The variables of an install that holds nothing: never started, or with `started` migrated. It ends with the test. */
export async function emptyInstall({ started = false } = {}) {
  const database = await createTestDatabase({ empty: !started });
  const dataDir = mkdtempSync(join(tmpdir(), "lazy-restored-"));
  onTestFinished(async () => {
    await database.drop();
    rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
  });
  return { DATABASE_URL: database.url, LAZY_DATA_DIR: dataDir };
}
