import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { z } from "zod";
import { packageProgram, ROOT } from "./paths";

/**
 * The vitest files that have no test in this suite. Vitest would load them and skip their `afterAll`,
 * so the servers that they start would run on beside every later test.
 * Its own `preParse` is no help, since it misses a tag that is computed.
 */
export function idleTestFiles(suite: "quick" | "long"): string[] {
  const list = ["list", "--filesOnly", "--json"];
  const listed = execFileSync(packageProgram("vitest"), list, { cwd: ROOT, encoding: "utf8" });
  return z
    .array(z.object({ file: z.string() }))
    .parse(JSON.parse(listed))
    .filter(({ file }) => {
      const text = readFileSync(file, "utf8");
      const isAllLong = /^\/\/ @module-tag long$/m.test(text);
      return suite === "quick" ? isAllLong : !isAllLong && !text.includes('"long"');
    })
    .map(({ file }) => relative(ROOT, file));
}
