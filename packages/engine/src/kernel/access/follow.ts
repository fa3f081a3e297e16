import type { Engine } from "../engine";
import { topics as all } from "../topics";
import type { Person } from "./caller";
import { assertStillValid } from "./resolve-caller";

/**
 * A periodic full read covers lost signals, and changes with no signal, such as a silent runner or an expired
 * session.
 */
const FULL_READ_MS = 10_000;

/**
 * Drives a live stream: yields the topics to read again.
 * It yields all of them at first, periodically, and when access changes.
 */
export async function* follow(
  engine: Engine,
  caller: Person,
  topics: string[],
  abort?: AbortSignal,
): AsyncGenerator<Set<string>> {
  const access = all.access(caller.userId);
  const watch = engine.signals.watch([...topics, access], abort);
  try {
    while (!abort?.aborted) {
      const nextFullRead = performance.now() + FULL_READ_MS;
      yield new Set([...topics, access]);
      while (!abort?.aborted && performance.now() < nextFullRead) {
        const changed = await watch.changed();
        if (changed.has(access)) break;
        if (changed.size) yield changed;
      }
      if (!abort?.aborted) await assertStillValid(engine, caller);
    }
  } finally {
    watch.close();
  }
}
