import { readFileSync } from "node:fs";
import { join } from "node:path";
import { query } from "@lazy/infra/postgres/server";
import type { Install } from "@lazy/testkit/install";

export function sql(install: Install, text: string) {
  return query(readFileSync(join(install.dataDir, "database-url"), "utf8").trim(), text);
}
