import type { PostgresPoolConfig } from "bullmq";
import { Redis } from "ioredis";

export function postgresConnection(databaseUrl: string, max: number): PostgresPoolConfig {
  return { connectionString: databaseUrl, max, migrate: true };
}

/** A consumer waits out an outage. A producer gives up, because the outbox will send the job again. */
export function redisConnection(redisUrl: string, side: "producer" | "consumer"): Redis {
  return new Redis(redisUrl, { maxRetriesPerRequest: side === "consumer" ? null : 1 });
}
