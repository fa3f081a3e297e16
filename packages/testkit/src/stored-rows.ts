import { gunzipSync } from "node:zlib";
import type { Engine } from "@lazy/engine/engine";

/** Every row of every table as text, the queue's too, with the agents' conversations unpacked. */
export async function storedRows({ db }: Engine, except: string[] = []): Promise<Record<string, string[]>> {
  const tables = await db.$queryRaw<{ name: string }[]>`
    SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
    WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`;
  const stored: Record<string, string[]> = {};
  for (const { name } of tables.filter(({ name }) => !except.some((word) => name.includes(word)))) {
    const rows = await db.$queryRawUnsafe<{ row: string }[]>(
      `SELECT to_jsonb(t)::text AS row FROM ${name} t ORDER BY 1`,
    );
    stored[name] = rows.map(({ row }) => row);
  }
  stored.conversations = (await db.conversation.findMany()).map(({ archive }) => String(gunzipSync(archive)));
  return stored;
}
