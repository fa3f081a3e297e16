import { lookup } from "node:dns/promises";
import { messageOf } from "@lazy/core/errors";
import { createDb } from "@lazy/db/client";
import { createSignals } from "@lazy/db/signals";
import { checkNetwork } from "@lazy/network/check-network";
import { createProducer } from "@lazy/queue/producer";
import { pino } from "pino";
import type { Engine } from "./kernel/engine";
import { readEnv } from "./kernel/env";
import { createRateLimits } from "./kernel/rate-limits";
import { createSecrets } from "./kernel/secrets";
import { REACTIONS } from "./wiring";

export function createEngine(source: Record<string, string | undefined>): Engine {
  const env = readEnv(source);
  checkNetwork(source);
  const log = pino({ name: "engine", level: env.logLevel });
  const lost = (what: string) => (error: unknown) => log.warn({ cause: messageOf(error) }, `${what} failed`);
  const queueBackend = env.redisUrl ? { redisUrl: env.redisUrl } : { databaseUrl: env.databaseUrl };
  const db = createDb(env.databaseUrl, lost("A database connection"));
  const signals = createSignals(env.databaseUrl, lost("The connection for live signals"));
  const queue = createProducer(queueBackend, lost("The queue's connection"));
  return {
    env,
    db,
    signals,
    queueBackend,
    queue,
    secrets: createSecrets(env.secretKey, env.previousSecretKey),
    rateLimits: createRateLimits(db, env.apiCallsPerMinute),
    log,
    reactions: REACTIONS,
    startedAt: new Date(),
    now: () => new Date(),
    resolveHost: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
    async close() {
      await Promise.all([queue.close(), signals.close(), db.$disconnect()]);
    },
  };
}
