import { migrate } from "@lazy/db/migrate";
import { MIGRATIONS_DIR } from "@lazy/infra/paths";
import { startScratchPostgres } from "@lazy/infra/postgres/scratch-postgres";
import { query } from "@lazy/infra/postgres/server";
import { TEMPLATE, urlOf } from "./test-database";

/** One PostgreSQL for the whole vitest run, with a migrated template that each test database copies. */
export default async function setup(): Promise<() => Promise<void>> {
  const postgres = await startScratchPostgres();
  process.env.LAZY_TEST_POSTGRES_URL = postgres.url;
  await query(postgres.url, `CREATE DATABASE ${TEMPLATE}`);
  await migrate(urlOf(TEMPLATE), MIGRATIONS_DIR);
  return postgres.stop;
}
