import type { Engine } from "@lazy/engine/kernel/engine";

const READS = /^(find|count|groupBy|aggregate|\$queryRaw)/;

/**
 * An engine whose process dies at one step: just before or just after a write or a transaction, counted from 0.
 * From then on it reaches the database no more, so it cleans nothing up. A push lies between two such steps.
 */
export function mortalEngine(engine: Engine, dieAt: number, onStep: (step: number) => Promise<void>) {
  let steps = 0;
  const hasDied = () => steps > dieAt;
  const assertAlive = () => {
    if (hasDied()) throw new Error("The worker has been killed.");
  };
  async function step(): Promise<void> {
    assertAlive();
    await onStep(steps);
    steps++;
    assertAlive();
  }
  async function lasting<T>(write: () => Promise<T>): Promise<T> {
    await step();
    const result = await write();
    await step();
    return result;
  }
  const watched = engine.db.$extends({
    query: {
      async $allOperations({ operation, args, query }) {
        assertAlive();
        return READS.test(operation) ? query(args) : lasting(() => query(args));
      },
    },
  });
  const db = new Proxy(watched, {
    get: (target, key) =>
      key === "$transaction" ? (write) => lasting(() => engine.db.$transaction(write)) : target[key],
  });
  const log = engine.log.child({}, { level: "silent" });
  return { engine: { ...engine, db, log } as Engine, hasDied };
}
