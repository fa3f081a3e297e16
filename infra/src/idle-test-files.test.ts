import { expect, test } from "vitest";
import { idleTestFiles } from "./idle-test-files";

test("a file is left out of a suite only if it has no test there", () => {
  const [quick, long] = [idleTestFiles("quick"), idleTestFiles("long")];
  const leftOutOf = (file) => ({ quick: quick.includes(file), long: long.includes(file) });
  expect(leftOutOf("e2e/chaos/chaos.test.ts")).toEqual({ quick: true, long: false });
  expect(leftOutOf("infra/bootstrap.test.ts")).toEqual({ quick: false, long: true });
  // Some of its tests are long, by a computed tag.
  expect(leftOutOf("packages/runner/src/harnesses/contract.test.ts")).toEqual({ quick: false, long: false });
});
