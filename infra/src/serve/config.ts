import { isIP } from "node:net";
import { join, resolve } from "node:path";
import { adminProblems } from "@lazy/engine/kernel/env";
import { signOnProblems, signOnVariables } from "@lazy/engine/kernel/sign-on-env";
import { AUTHORITY_VARIABLES } from "@lazy/network/authorities";
import { checkNetwork } from "@lazy/network/check-network";
import { type DriverChoice, readDriverChoice } from "@lazy/sandbox/choose-driver";
import { z } from "zod";
import { ROOT } from "../paths";
import { Problem, reasonOf } from "../problem";

const PORT_RULE = "must be a number from 1 to 65535, as in PORT=3000";
const secret = z.string().min(32, "must have 32 characters or more. Make one with `openssl rand -hex 32`");
const address = (protocol: RegExp, example: string) =>
  z.url({ protocol, error: `must be an address like ${example}` }).optional();

/**
 * The variables that the launcher reads, and those whose mistakes would otherwise show only after the build.
 */
const envSchema = z.object({
  PORT: z
    .string()
    .trim()
    .refine((text) => /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535, PORT_RULE)
    .default("3000"),
  LAZY_HOST: z.string().trim().default("127.0.0.1"),
  LAZY_PUBLIC_URL: address(/^https?$/, "https://lazy.example.com"),
  LAZY_DATA_DIR: z.string().default(join(ROOT, ".lazy")),
  // Not parsed as a URL, because the address of a socket has no host.
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must be an address like postgresql://user:password@host:5432/lazy")
    .optional(),
  REDIS_URL: address(/^rediss?$/, "redis://host:6379"),
  LAZY_SECRET_KEY: secret.optional(),
  LAZY_RUNNER_TOKEN: secret.optional(),
  LAZY_ADMIN_EMAIL: z
    .string()
    .trim()
    .regex(/^[^\s@]+@[^\s@]+$/, "must be an email address")
    .optional(),
  LAZY_ADMIN_TOKEN: secret.optional(),
});

export type Config = {
  port: number;
  host: string;
  /** How the worker and the launcher reach the web server. */
  localUrl: string;
  publicUrl: string;
  dataDir: string;
  databaseUrl?: string;
  redisUrl?: string;
  sandbox: DriverChoice;
  /** The environment without its empty variables, which count as unset. */
  env: Record<string, string>;
};

export function readConfig(given: NodeJS.ProcessEnv): Config {
  const env = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value?.trim() ? [[name, value]] : [])),
  );
  // The processes run in other folders.
  for (const name of AUTHORITY_VARIABLES) if (env[name]) env[name] = resolve(env.INIT_CWD ?? ".", env[name]);
  const parsed = envSchema.safeParse(env);
  const problems = [
    ...(parsed.error?.issues.map(({ path, message }) => `${path.join(".")} ${message}.`) ?? []),
    ...adminProblems(env),
    ...networkProblems(env),
    ...(signOnVariables
      .safeParse(env)
      .error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`) ?? []),
    ...signOnProblems(env),
  ];
  if (!parsed.success || problems.length > 0) throw new Problem(problems.join("\n"));

  const values = parsed.data;
  const port = Number(values.PORT);
  const host = values.LAZY_HOST.replace(/^\[(.*)\]$/, "$1");
  const localHost = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  const localUrl = `http://${isIP(localHost) === 6 ? `[${localHost}]` : localHost}:${port}`;
  const usualUrl = localHost === "127.0.0.1" ? `http://localhost:${port}` : localUrl;
  return {
    port,
    host,
    localUrl,
    publicUrl: values.LAZY_PUBLIC_URL?.replace(/\/+$/, "") ?? usualUrl,
    // npm runs scripts in the checkout's root, and puts the person's own folder in INIT_CWD.
    dataDir: resolve(env.INIT_CWD ?? ".", values.LAZY_DATA_DIR),
    databaseUrl: values.DATABASE_URL,
    redisUrl: values.REDIS_URL,
    sandbox: readSandbox(env),
    env,
  };
}

function networkProblems(env: Record<string, string>): string[] {
  try {
    checkNetwork(env);
    return [];
  } catch (error) {
    return [reasonOf(error)];
  }
}

function readSandbox(env: Record<string, string>): DriverChoice {
  try {
    return readDriverChoice(env);
  } catch (error) {
    throw new Problem(reasonOf(error));
  }
}
