import { resolve } from "node:path";
import { messageOf } from "@lazy/core/errors";
import { type Ceilings, parseCeilings } from "@lazy/core/settings/layers";
import { describeIssues } from "@lazy/core/text/inputs";
import { z } from "zod";

const secret = z.string().min(32, "use 32 characters or more");

const list = z
  .string()
  .default("")
  .transform((text) => text.split(",").flatMap((entry) => entry.trim() || []));

const variables = z.object({
  DATABASE_URL: z.string("set it to the address of a PostgreSQL database"),
  REDIS_URL: z.string().optional(),
  PORT: z.coerce.number().int().min(1).max(65535).default(3000),
  LAZY_PUBLIC_URL: z.url({ protocol: /^https?$/, error: "give an http or https URL" }).optional(),
  LAZY_DATA_DIR: z.string().default(".lazy"),
  LAZY_SECRET_KEY: secret,
  LAZY_RUNNER_TOKEN: secret.optional(),
  LAZY_ADMIN_EMAIL: z.string().optional(),
  LAZY_ADMIN_TOKEN: secret.optional(),
  LAZY_ADMIN_PASSWORD: z.string().optional(),
  LAZY_LEASE_MS: z.coerce.number().int().min(500).max(3_600_000).default(30_000),
  LAZY_FORGE_POLL_MS: z.coerce.number().int().min(200).max(86_400_000).default(60_000),
  LAZY_ALLOW_PRIVATE_HOSTS: list,
  LAZY_ALLOW_LOCAL_PATHS: list,
  LAZY_CEILINGS: list.transform((entries, context) => {
    try {
      return parseCeilings(entries);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  }),
  LAZY_LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
});

export type Env = {
  databaseUrl: string;
  redisUrl: string | undefined;
  /** With no slash at the end. */
  publicUrl: string;
  dataDir: string;
  secretKey: string;
  runnerToken: string | undefined;
  admin: { email: string; token: string; password: string | undefined } | null;
  leaseMs: number;
  forgePollMs: number;
  allowedPrivateHosts: string[];
  allowedLocalPaths: string[];
  ceilings: Ceilings;
  logLevel: string;
};

export function readEnv(source: Record<string, string | undefined>): Env {
  const set = Object.entries(source).filter(([, value]) => value?.trim());
  const parsed = variables.safeParse(Object.fromEntries(set));
  if (!parsed.success)
    throw new Error(`Lazy cannot start with these variables. ${describeIssues(parsed.error)}`);
  const env = parsed.data;
  return {
    databaseUrl: env.DATABASE_URL,
    redisUrl: env.REDIS_URL,
    publicUrl: new URL(env.LAZY_PUBLIC_URL ?? `http://localhost:${env.PORT}`).origin,
    dataDir: resolve(env.LAZY_DATA_DIR),
    secretKey: env.LAZY_SECRET_KEY,
    runnerToken: env.LAZY_RUNNER_TOKEN?.trim(),
    admin:
      env.LAZY_ADMIN_EMAIL && env.LAZY_ADMIN_TOKEN
        ? {
            email: env.LAZY_ADMIN_EMAIL,
            token: env.LAZY_ADMIN_TOKEN.trim(),
            password: env.LAZY_ADMIN_PASSWORD,
          }
        : null,
    leaseMs: env.LAZY_LEASE_MS,
    forgePollMs: env.LAZY_FORGE_POLL_MS,
    allowedPrivateHosts: env.LAZY_ALLOW_PRIVATE_HOSTS,
    allowedLocalPaths: env.LAZY_ALLOW_LOCAL_PATHS,
    ceilings: env.LAZY_CEILINGS,
    logLevel: env.LAZY_LOG_LEVEL,
  };
}
