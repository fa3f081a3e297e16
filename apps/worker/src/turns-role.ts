import { resolve } from "node:path";
import { type Consumer, consume } from "@lazy/queue/consumer";
import { findPrograms } from "@lazy/runner/find-programs";
import { startRunner } from "@lazy/runner/runner";
import type { Logger } from "pino";
import { connectServer } from "./connect-server";
import { readTurnsEnv } from "./env";

const CHECKOUT = resolve(import.meta.dirname, "../../..");

export function startTurnsRole(
  source: NodeJS.ProcessEnv,
  logger: Logger,
): { stop(fault?: unknown): Promise<void> } {
  const { serverUrl, token, slots, memoryBytes, cpus, sandbox, dataDir, backend } = readTurnsEnv(source);
  let lastComplaint = "";
  const onError = (error: Error) => {
    if (error.message !== lastComplaint) logger.warn({ cause: error.message }, "The queue is not answering");
    lastComplaint = error.message;
  };

  let bell: Consumer | undefined;
  const runner = startRunner({
    server: connectServer(serverUrl, token),
    serverUrl,
    token,
    dir: dataDir,
    slots,
    memoryBytes,
    cpus,
    sandbox,
    logger,
    programs: findPrograms(import.meta.url),
    hidden: [CHECKOUT],
    // A worker that cannot take a run leaves the bell to one that can.
    onAvailable(available) {
      if (bell) (available ? bell.resume() : bell.pause()).catch(onError);
      else if (backend)
        bell = consume({ queue: "turns", backend, concurrency: 1, onError }, async () => runner.ring());
    },
  });
  return {
    async stop(fault) {
      await Promise.all([runner.stop(fault), bell?.close().catch(onError)]);
    },
  };
}
