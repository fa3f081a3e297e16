import { totalmem } from "node:os";
import { resolve } from "node:path";
import { type Bounds, readBounds } from "@lazy/runner/bounds";
import { type DriverChoice, readDriverChoice } from "@lazy/sandbox/choose-driver";
import { readShownFolders } from "@lazy/sandbox/host-mounts";
import { z } from "zod";

const MB = 1024 * 1024;
/** An agent's CLI with a project's tests, on an ordinary day. */
const SLOT_BYTES = 1024 * MB;
/** Left for the web server, the database and the system. */
const RESERVED_BYTES = 2048 * MB;
const MOST_DEFAULT_SLOTS = 32;

const CPUS_RULE = "use a number from 0.1 to 1024";

const whole = (least: number, most: number) => {
  const error = `use a whole number from ${least} to ${most}`;
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error });
};

const workerVariables = z.object({
  LAZY_ROLES: z
    .string()
    .default("control,turns")
    .transform((text) => text.split(",").map((role) => role.trim()))
    .pipe(z.array(z.enum(["control", "turns"], "use control, turns, or both with a comma between"))),
  LAZY_LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  LAZY_HEALTH_PORT: whole(1, 65535).optional(),
});

const turnsVariables = z.object({
  LAZY_URL: z.url({ protocol: /^https?$/, error: "set it to the address of Lazy's web server" }),
  LAZY_RUNNER_TOKEN: z.string("set it to the same value as on the web server").trim(),
  LAZY_SLOTS: whole(1, 1000).optional(),
  LAZY_SANDBOX_MEMORY_MB: whole(256, 1024 * 1024).optional(),
  LAZY_SANDBOX_CPUS: z.coerce.number(CPUS_RULE).min(0.1, CPUS_RULE).max(1024, CPUS_RULE).optional(),
  LAZY_DATA_DIR: z.string().default(".lazy"),
  REDIS_URL: z.string().optional(),
  DATABASE_URL: z.string().optional(),
});

type Source = Record<string, string | undefined>;

function read<T>(schema: z.ZodType<T>, source: Source): T {
  const set = Object.entries(source).filter(([, value]) => value?.trim());
  const { data, error } = schema.safeParse(Object.fromEntries(set));
  if (!error) return data;
  const problems = error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}.`);
  throw new Error(`The worker cannot start with these variables. ${problems.join(" ")}`);
}

export type WorkerEnv = { roles: ("control" | "turns")[]; logLevel: string; healthPort: number | undefined };

export function readWorkerEnv(source: Source): WorkerEnv {
  const env = read(workerVariables, source);
  return { roles: env.LAZY_ROLES, logLevel: env.LAZY_LOG_LEVEL, healthPort: env.LAZY_HEALTH_PORT };
}

export type TurnsEnv = {
  serverUrl: string;
  token: string;
  slots: number;
  bounds: Bounds;
  memoryBytes: number;
  cpus: number | undefined;
  sandbox: DriverChoice;
  shown: string[];
  dataDir: string;
  /** Null if there is no queue to listen to; the runner's hellos then find the work. */
  backend: { redisUrl: string } | { databaseUrl: string } | null;
};

/** A container's limit, if it has one. */
function availableMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

export function readTurnsEnv(source: Source, memory: number = availableMemory()): TurnsEnv {
  const env = read(turnsVariables, source);
  const fitting = Math.floor((memory - RESERVED_BYTES) / SLOT_BYTES);
  const database = env.DATABASE_URL ? { databaseUrl: env.DATABASE_URL } : null;
  return {
    serverUrl: env.LAZY_URL.replace(/\/+$/, ""),
    token: env.LAZY_RUNNER_TOKEN,
    slots: env.LAZY_SLOTS ?? Math.max(2, Math.min(MOST_DEFAULT_SLOTS, fitting)),
    bounds: readBounds(source),
    memoryBytes: env.LAZY_SANDBOX_MEMORY_MB
      ? env.LAZY_SANDBOX_MEMORY_MB * MB
      : Math.min(8192 * MB, memory / 2),
    cpus: env.LAZY_SANDBOX_CPUS,
    sandbox: readDriverChoice(source),
    shown: readShownFolders(source),
    dataDir: resolve(env.LAZY_DATA_DIR),
    backend: env.REDIS_URL ? { redisUrl: env.REDIS_URL } : database,
  };
}
