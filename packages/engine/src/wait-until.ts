import { LIMITS } from "@lazy/core/limits";
import { z } from "zod";
import type { Engine } from "./engine";

export const waitMsInput = z.number().int().min(0).max(LIMITS.longestWaitMs).default(LIMITS.longestWaitMs);

/** Reads again after each signal until `isDone` or the time is up, and gives the last reading. */
export async function waitUntil<T>(
  engine: Engine,
  wait: { topics: string[]; ms: number; read(): Promise<T>; isDone(reading: T): boolean },
): Promise<T> {
  const deadline = performance.now() + wait.ms;
  const watch = engine.signals.watch(wait.topics);
  try {
    for (;;) {
      const reading = await wait.read();
      const left = deadline - performance.now();
      if (wait.isDone(reading) || left < 1) return reading;
      await watch.changed(left);
    }
  } finally {
    watch.close();
  }
}
