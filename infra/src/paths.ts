import { join } from "node:path";
import { ROOT } from "../bootstrap.js";

export { ROOT };
export const SCHEMA_FILE = join(ROOT, "prisma/schema.prisma");
export const MIGRATIONS_DIR = join(ROOT, "prisma/migrations");

export function packageProgram(name: string): string {
  return join(ROOT, "node_modules/.bin", name);
}
