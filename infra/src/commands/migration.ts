import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { migrate } from "@lazy/db/migrate";
import { schemaDiff } from "@lazy/db/schema-diff";
import { MIGRATIONS_DIR, ROOT, SCHEMA_FILE } from "../paths";
import { startScratchPostgres } from "../postgres/scratch-postgres";
import { Problem } from "../problem";
import { postgres } from "../programs/catalogue";
import { ensurePrograms } from "../programs/ensure-programs";

/** Writes the migration that takes the existing ones to the schema. */
export async function migration([name = "", ...extra]: string[]): Promise<number> {
  if (!/^\w[\w-]{0,99}$/.test(name) || extra.length > 0) {
    throw new Problem("Name the migration in letters, digits and hyphens: npm run migration -- add-comments");
  }
  await ensurePrograms([postgres()]);
  const scratch = await startScratchPostgres();
  try {
    await migrate(scratch.url, MIGRATIONS_DIR);
    const sql = await schemaDiff(scratch.url, SCHEMA_FILE);
    if (!sql)
      throw new Problem("The migrations already match prisma/schema.prisma. Change the schema first.");
    const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
    const folder = join(MIGRATIONS_DIR, `${stamp}_${name.replaceAll("-", "_")}`);
    mkdirSync(folder);
    writeFileSync(join(folder, "migration.sql"), sql);
    console.log(`Wrote ${relative(ROOT, folder)}/migration.sql. Read it before you commit it.`);
    return 0;
  } finally {
    await scratch.stop();
  }
}
