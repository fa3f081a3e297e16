import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SCHEMA_FILE } from "@lazy/infra/paths";
import { query } from "@lazy/infra/postgres/server";
import { createTestDatabase } from "@lazy/testkit/test-database";
import { expect, onTestFinished, test } from "vitest";
import { migrate } from "./migrate";
import { schemaDiff } from "./schema-diff";

async function setUp({ empty = true } = {}) {
  const { url, drop } = await createTestDatabase({ empty });
  const folder = mkdtempSync(join(tmpdir(), "lazy-migrations-"));
  onTestFinished(async () => {
    await drop();
    rmSync(folder, { recursive: true });
  });
  const write = (name: string, sql: string) => {
    mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, "migration.sql"), sql);
  };
  return { url, folder, write };
}

test("the migrations make exactly the schema", async () => {
  const { url } = await setUp({ empty: false });
  expect(await schemaDiff(url, SCHEMA_FILE), "Run `npm run migration -- NAME`").toBeNull();
});

test("a change to the schema shows as the SQL that makes it", async () => {
  const { url, folder } = await setUp({ empty: false });
  const changed = join(folder, "schema.prisma");
  writeFileSync(changed, `${readFileSync(SCHEMA_FILE, "utf8")}\nmodel Extra {\n  id Int @id\n}\n`);
  expect(await schemaDiff(url, changed)).toContain('CREATE TABLE "Extra"');
});

test("servers that start together apply each migration once, in order", async () => {
  const { url, folder, write } = await setUp();
  write("1_type", "CREATE TYPE colour AS ENUM ('red'); CREATE TABLE paint (colour colour);");
  write("2_value", "ALTER TYPE colour ADD VALUE 'blue';");
  write("3_row", "INSERT INTO paint VALUES ('blue');");
  const applied = await Promise.all([1, 2, 3, 4].map(() => migrate(url, folder)));
  expect(applied.flat().sort()).toEqual(["1_type", "2_value", "3_row"]);
  expect(await query(url, "SELECT * FROM paint")).toEqual([{ colour: "blue" }]);
});

test("a migration that fails leaves nothing, and can be mended", async () => {
  const { url, folder, write } = await setUp();
  write("1_first", "CREATE TABLE a (); SELECT missing;");
  await expect(migrate(url, folder)).rejects.toThrow(/1_first failed and was rolled back.*missing/);
  write("1_first", "CREATE TABLE a ();");
  expect(await migrate(url, folder)).toEqual(["1_first"]);
});

test("an edited migration is refused, but other line ends are no edit", async () => {
  const { url, folder, write } = await setUp();
  write("1_first", "CREATE TABLE a ();\n");
  await migrate(url, folder);
  write("1_first", "\uFEFFCREATE TABLE a ();\r\n");
  expect(await migrate(url, folder)).toEqual([]);
  write("1_first", "CREATE TABLE b ();\n");
  await expect(migrate(url, folder)).rejects.toThrow("1_first was edited");
});

test("a database from a newer version is refused", async () => {
  const { url, folder, write } = await setUp();
  write("2_newer", "CREATE TABLE a ();");
  await migrate(url, folder);
  rmSync(join(folder, "2_newer"), { recursive: true });
  await expect(migrate(url, folder)).rejects.toThrow(/2_newer, which this version of Lazy does not know/);
});
