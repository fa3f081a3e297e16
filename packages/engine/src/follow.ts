import { type Person, requireCaller } from "./access/caller";
import { resolveCaller } from "./access/resolve-caller";
import type { Engine } from "./engine";

/** Covers lost signals and what changes with none, such as a runner going silent or a token being revoked. */
const FULL_LOOK_MS = 10_000;

/** The beat of a live stream: yields the topics to read again, all of them at first and now and then. */
export async function* follow(
  engine: Engine,
  caller: Person,
  topics: string[],
  abort?: AbortSignal,
): AsyncGenerator<Set<string>> {
  const watch = engine.signals.watch(topics, abort);
  try {
    while (!abort?.aborted) {
      const nextFullLook = performance.now() + FULL_LOOK_MS;
      yield new Set(topics);
      while (!abort?.aborted && performance.now() < nextFullLook) {
        const changed = await watch.changed();
        if (changed.size) yield changed;
      }
      if (!abort?.aborted) requireCaller(await resolveCaller(engine, caller.credential), "person");
    }
  } finally {
    watch.close();
  }
}
