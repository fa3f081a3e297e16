import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import semver from "semver";
import { expect, test } from "vitest";

const WORKER = join(import.meta.dirname, "..");
const DIST = join(WORKER, "dist");

/** The nearest file of this name, in the folder or above it. */
function nearest(folder: string, file: string) {
  if (existsSync(join(folder, file))) return JSON.parse(readFileSync(join(folder, file), "utf8"));
  return folder === "/" ? undefined : nearest(dirname(folder), file);
}

test("each package that the bundle loads has a version that its importer asks for", () => {
  const code = readdirSync(DIST)
    .filter((file) => file.endsWith(".js"))
    .map((file) => readFileSync(join(DIST, file), "utf8"))
    .join("\n");
  // esbuild names each source file in a comment above its code.
  const loads = code.split(/^\/\/ (?=\.\.\/|src\/)/m).flatMap((part) => {
    const [, folder] =
      /^(\S*node_modules\/(?:@[^/]+\/)?[^/]+|\.\.\/\.\.\/packages\/[^/]+)\//.exec(part) ?? [];
    const { name: importer, dependencies = {} } = nearest(join(WORKER, folder ?? ""), "package.json");
    const names = [...part.matchAll(/(?:from |require\(|import\()"((?:@[\w-]+\/)?[\w.-]+)[/"]/g)];
    return names.flatMap(([, name]) =>
      dependencies[name] ? { importer, name, range: dependencies[name] } : [],
    );
  });
  expect(loads.length).toBeGreaterThan(20);
  const wrong = loads
    .map((load) => ({ ...load, gets: nearest(DIST, `node_modules/${load.name}/package.json`)?.version }))
    .filter(({ gets, range }) => !semver.satisfies(gets, range));
  expect(wrong).toEqual([]);
});
