import { setTimeout } from "node:timers/promises";
import { checkNetwork } from "@lazy/network/check-network";
import { destination, pino, stdSerializers } from "pino";
import { readWorkerEnv } from "./env";
import type { Role } from "./role";
import { serveHealth } from "./serve-health";

const STOP_MS = 7500;

const logger = pino(
  { name: "worker", serializers: { err: stdSerializers.err } },
  destination({ sync: true }),
);
const roles: Role[] = [];
let isStopping = false;

async function shutDown(code: number, fault?: unknown): Promise<void> {
  if (isStopping) return;
  isStopping = true;
  await Promise.race([Promise.allSettled(roles.map((role) => role.stop(fault))), setTimeout(STOP_MS)]);
  process.exit(code);
}

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
  process.on(signal, () => {
    if (!isStopping) logger.info({ signal }, "Stopping");
    void shutDown(0);
  });
}
// Even after a bug, the agents' work is saved before the process goes.
process.on("uncaughtException", (err) => {
  logger.fatal({ err }, "Stopping after an unexpected error");
  void shutDown(1, err);
});

try {
  const env = readWorkerEnv(process.env);
  checkNetwork(process.env);
  logger.level = env.logLevel;
  if (env.roles.includes("turns")) {
    const { startTurnsRole } = await import("./turns-role");
    roles.push(startTurnsRole(process.env, logger));
  }
  if (env.roles.includes("control")) {
    // biome-ignore lint/style/noRestrictedImports: import() loads the engine only in this role.
    const { startControlRole } = await import("./control-role");
    roles.push(await startControlRole(process.env));
  }
  if (env.healthPort) await serveHealth(env.healthPort, roles);
} catch (error) {
  logger.fatal(error instanceof Error ? error.message : String(error));
  await shutDown(1);
}
