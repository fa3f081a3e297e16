import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const { packages } = JSON.parse(readFileSync(join(import.meta.dirname, "../package-lock.json"), "utf8"));

// npm silently leaves out an optional package that it could not fetch, and `npm ci` then never installs it.
test("the lock file has each program's packages for every system, not only for the one that wrote it", () => {
  const locked = new Set(Object.keys(packages).map((path) => path.split("node_modules/").at(-1)));
  const optional = Object.values(packages).flatMap((one) => Object.keys(one.optionalDependencies ?? {}));
  expect(optional).toContain("opencode-darwin-arm64");
  expect(optional.filter((name) => !locked.has(name))).toEqual([]);
});
