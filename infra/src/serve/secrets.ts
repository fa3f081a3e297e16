import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Problem } from "../problem";

const secret = z.string().min(32);
const secretsSchema = z.object({ secretKey: secret, runnerToken: secret, postgresPassword: secret });

export type Secrets = z.infer<typeof secretsSchema>;

/** Made on the first run and never again: with a new key, nothing that is stored could be decrypted. */
export function loadSecrets(dataDir: string): Secrets {
  const file = join(dataDir, "secrets.json");
  if (!existsSync(file) && !existsSync(join(dataDir, "postgres"))) {
    const random = (): string => randomBytes(32).toString("hex");
    const secrets: Secrets = { secretKey: random(), runnerToken: random(), postgresPassword: random() };
    writePrivately(file, `${JSON.stringify(secrets, null, 2)}\n`);
  }
  try {
    return secretsSchema.parse(JSON.parse(readFileSync(file, "utf8").trim()));
  } catch {
    throw new Problem(
      `${file} is missing or damaged, and the data cannot be opened without it. Restore it from a backup, or set LAZY_DATA_DIR to a new folder to start afresh.`,
    );
  }
}

export function writePrivately(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}
