import { randomBytes } from "node:crypto";
import { query } from "@lazy/infra/postgres/server";

export const TEMPLATE = "migrated";

export type TestDatabase = { url: string; drop(): Promise<void> };

/** A database of the test's own: migrated, or with `empty` not. */
export async function createTestDatabase({ empty = false } = {}): Promise<TestDatabase> {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await query(urlOf("postgres"), `CREATE DATABASE ${name} TEMPLATE ${empty ? "template0" : TEMPLATE}`);
  return {
    url: urlOf(name),
    async drop() {
      // A plain drop waits five seconds for connections to end.
      // One that is cut as it opens has no error listener yet, and would fail the whole run.
      const drop = `DROP DATABASE IF EXISTS ${name}`;
      await query(urlOf("postgres"), drop).catch(() => query(urlOf("postgres"), `${drop} WITH (FORCE)`));
    },
  };
}

export function urlOf(database: string): string {
  const server = process.env.LAZY_TEST_POSTGRES_URL;
  if (!server) throw new Error("No test server is running. Run vitest from the repository's root.");
  const url = new URL(server);
  url.pathname = database;
  return url.href;
}
