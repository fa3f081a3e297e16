import { afterAll, afterEach, beforeAll, describe, expect } from "vitest";
import { TEST_FORGES } from "./all";
import { type ForgeBench, startForgeBench } from "./bench";

/** Defines the tests once for each forge. `hub` is filled in before they run. */
export function onEachForge(define: (hub: ForgeBench) => void, kinds = Object.keys(TEST_FORGES)): void {
  describe.each(kinds)("on %s", (kind) => {
    let bench: ForgeBench;
    beforeAll(async () => {
      bench = await startForgeBench(kind);
    }, 180_000);
    afterAll(() => bench?.close());
    afterEach(async () => {
      await bench.reset();
      expect(bench.forge.faults.splice(0)).toEqual([]);
    });
    define(new Proxy({} as ForgeBench, {
      get: (_, key) => bench[key],
      set: (_, key, value) => Reflect.set(bench, key, value),
    }));
  });
}
