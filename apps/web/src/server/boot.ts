import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@lazy/core/errors";
import type { Engine } from "@lazy/engine/engine";
import { startServing } from "@lazy/engine/install/start-serving";
import { getEngine } from "./engine";

const GRACE_MS = 1000;
const RETRY_MS = 500;

async function untilDatabaseAnswers({ db, log }: Engine): Promise<void> {
  for (let last = ""; ; await sleep(RETRY_MS)) {
    const cause = await db.$queryRaw`SELECT 1`.then(() => null, messageOf);
    if (cause === null) return;
    if (cause !== last) log.warn({ cause }, "Waiting for the database");
    last = cause;
  }
}

export async function boot(): Promise<void> {
  // Next.js waits for every response to end, and a live stream never does. Its readers resume by themselves.
  for (const signal of ["SIGTERM", "SIGINT"])
    process.once(signal, () => setTimeout(() => process.exit(0), GRACE_MS).unref());
  try {
    await untilDatabaseAnswers(getEngine());
    await startServing(getEngine());
  } catch (error) {
    // Next.js would live on and answer 500 for good. A process that has ended is started again.
    console.error(`The web server cannot start: ${messageOf(error)}`);
    process.exit(1);
  }
}
