import { resolve } from "node:path";
import { messageOf } from "@lazy/core/errors";
import { type Ceilings, parseCeilings } from "@lazy/core/settings/layers";
import { describeIssues } from "@lazy/core/text/inputs";
import { z } from "zod";
import { type SignOnSettings, signOnOf, signOnProblems, signOnVariables } from "./sign-on-env";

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
  LAZY_HOST: z.string().trim().default("127.0.0.1"),
  LAZY_PREVIEW_PORT: z.coerce.number().int().min(0).max(65535).optional(),
  LAZY_PREVIEW_URL: z
    .url()
    // Over plain HTTP a browser does not say which site a request comes from.
    .regex(
      /^(https:\/\/[a-z\d.-]*[a-z]|http:\/\/([a-z\d.-]+\.)?localhost)(:\d+)?\/?$/,
      "give an https URL whose host is a name, because each service gets a subdomain of it",
    )
    .optional(),
  LAZY_PREVIEW_IDLE_MS: z.coerce.number().int().min(1000).max(86_400_000).default(900_000),
  LAZY_DATA_DIR: z.string().default(".lazy"),
  LAZY_SECRET_KEY: secret,
  LAZY_SECRET_KEY_PREVIOUS: secret.optional(),
  LAZY_RUNNER_TOKEN: secret.optional(),
  LAZY_METRICS_TOKEN: secret.optional(),
  LAZY_SIGN_UP: z.enum(["invited", "open"], "use invited or open").default("invited"),
  ...signOnVariables.shape,
  LAZY_SMTP_URL: z.url({ protocol: /^smtps?$/, error: "give an smtp or smtps URL" }).optional(),
  LAZY_MAIL_FROM: z.string().trim().optional(),
  LAZY_API_CALLS_PER_MINUTE: z.coerce.number().int().min(1).default(6000),
  LAZY_TEAM_TURNS: z.coerce.number().int().min(1).max(1_000_000).optional(),
  LAZY_REPOSITORY_MB: z.coerce.number().int().min(1).optional(),
  LAZY_TEAM_DISK_MB: z.coerce.number().int().min(0).optional(),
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
  /** Where a control worker listens for previews. With no `url` they are under `localhost`. */
  previews: { host: string; port: number; url: string | null } | null;
  previewIdleMs: number;
  dataDir: string;
  secretKey: string;
  previousSecretKey: string | undefined;
  runnerToken: string | undefined;
  metricsToken: string | undefined;
  openSignUp: boolean;
  signOn: SignOnSettings | null;
  /** If not, only the operator's password works. */
  passwords: boolean;
  mail: { url: string; from: string } | null;
  apiCallsPerMinute: number;
  /** The most turns that one team runs at once. */
  teamTurns: number | null;
  repositoryMb: number | null;
  /** 0 means no limit, and null means half of the disk. */
  teamDiskMb: number | null;
  admin: { email: string; token: string; password: string | undefined } | null;
  leaseMs: number;
  forgePollMs: number;
  allowedPrivateHosts: string[];
  allowedLocalPaths: string[];
  ceilings: Ceilings;
  logLevel: string;
};

function previewsOf(env: z.infer<typeof variables>, publicUrl: URL): Env["previews"] {
  const { LAZY_PREVIEW_PORT: port, LAZY_PREVIEW_URL: url } = env;
  if (port === undefined) return null;
  if (url) return { host: env.LAZY_HOST.replace(/^\[|\]$/g, ""), port, url: new URL(url).origin };
  // Names under `localhost` resolve to the browser's own machine.
  return ["localhost", "127.0.0.1", "[::1]"].includes(publicUrl.hostname)
    ? { host: "127.0.0.1", port, url: null }
    : null;
}

/** A partly configured first operator would otherwise be silently ignored. `env` has no empty variable. */
export function adminProblems(env: Record<string, string | undefined>): string[] {
  const needed = ["LAZY_ADMIN_EMAIL", "LAZY_ADMIN_TOKEN"];
  const set = [...needed, "LAZY_ADMIN_PASSWORD"].filter((name) => env[name]);
  const unset = needed.filter((name) => !env[name]);
  if (set.length === 0 || unset.length === 0) return [];
  return [
    `${set.join(" and ")} cannot be used without ${unset.join(" and ")}. Set both the email and the token for an unattended first run, or no LAZY_ADMIN variable to get a set-up link.`,
  ];
}

export function readEnv(source: Record<string, string | undefined>): Env {
  const set = Object.fromEntries(Object.entries(source).filter(([, value]) => value?.trim()));
  const parsed = variables.safeParse(set);
  const problems = [
    ...(parsed.success ? [] : [describeIssues(parsed.error)]),
    ...adminProblems(set),
    ...signOnProblems(set),
  ];
  if (!parsed.success || problems.length > 0)
    throw new Error(`Lazy cannot start with these variables. ${problems.join("\n")}`);
  const env = parsed.data;
  const publicUrl = new URL(env.LAZY_PUBLIC_URL ?? `http://localhost:${env.PORT}`);
  return {
    databaseUrl: env.DATABASE_URL,
    redisUrl: env.REDIS_URL,
    publicUrl: publicUrl.origin,
    previews: previewsOf(env, publicUrl),
    previewIdleMs: env.LAZY_PREVIEW_IDLE_MS,
    dataDir: resolve(env.LAZY_DATA_DIR),
    secretKey: env.LAZY_SECRET_KEY,
    previousSecretKey: env.LAZY_SECRET_KEY_PREVIOUS,
    runnerToken: env.LAZY_RUNNER_TOKEN?.trim(),
    metricsToken: env.LAZY_METRICS_TOKEN?.trim(),
    openSignUp: env.LAZY_SIGN_UP === "open",
    signOn: signOnOf(env),
    passwords: env.LAZY_PASSWORDS === "on",
    mail: env.LAZY_SMTP_URL
      ? { url: env.LAZY_SMTP_URL, from: env.LAZY_MAIL_FROM ?? `Lazy <lazy@${publicUrl.hostname}>` }
      : null,
    apiCallsPerMinute: env.LAZY_API_CALLS_PER_MINUTE,
    teamTurns: env.LAZY_TEAM_TURNS ?? null,
    repositoryMb: env.LAZY_REPOSITORY_MB ?? null,
    teamDiskMb: env.LAZY_TEAM_DISK_MB ?? null,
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
