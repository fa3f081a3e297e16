import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { parseArgs } from "node:util";
import { z } from "zod";
import { readyToRun } from "../build/ready-to-run";
import { idleTestFiles } from "../idle-test-files";
import { packageProgram } from "../paths";
import { Problem } from "../problem";
import { runVisibly } from "../processes/run-visibly";
import { CHROMIUM, GIT_LFS, REDIS, SSH } from "../programs/catalogue";

/** `npm test -- [PATH…] [-t NAME] [--long]`: runs both suites, with the same filters. */
export async function test(args: string[]): Promise<number> {
  const { paths, name, long } = readArguments(args);
  await readyToRun(REDIS, CHROMIUM, { ...SSH, without: undefined }, { ...GIT_LFS, without: undefined });

  const reports = mkdtempSync(join(tmpdir(), "lazy-reports-"));
  process.on("exit", () => rmSync(reports, { recursive: true, force: true }));
  const [vitestReport, playwrightReport] = [join(reports, "vitest.json"), join(reports, "playwright.json")];
  const env = { NODE_ENV: "test", PLAYWRIGHT_JSON_OUTPUT_FILE: playwrightReport };
  const vitest = [
    packageProgram("vitest"),
    "run",
    "--reporter=default",
    "--reporter=json",
    `--outputFile.json=${vitestReport}`,
  ];
  const playwright = [packageProgram("playwright"), "test", "--config=e2e", "--reporter=dot,json"];
  const narrowed = paths.length > 0 || name !== undefined;
  if (narrowed) vitest.push("--passWithNoTests", ...(name ? ["-t", name] : []), ...paths);
  if (narrowed) playwright.push("--pass-with-no-tests", ...(name ? ["-g", name] : []), ...paths);
  // A test that is asked for by path or name runs, however long it is.
  if (long || !narrowed) {
    vitest.push(`--tags-filter=${long ? "" : "!"}long`);
    vitest.push(...idleTestFiles(long ? "long" : "quick").map((file) => `--exclude=${file}`));
    playwright.push(long ? "--grep=@long" : "--grep-invert=@long");
  }

  // The suites run in parallel, because each alone leaves cores idle while it waits.
  // Playwright's output is buffered until vitest ends, so that both lists of failures come last.
  const held = new PassThrough();
  const journeys = runVisibly(playwright, env, held);
  const failed = (await runVisibly(vitest, env)) ? [] : ["vitest"];
  console.log("Playwright:");
  held.pipe(process.stdout);
  if (!(await journeys)) failed.push("Playwright");
  await finished(held.end());
  if (failed.length > 0) throw new Problem(`Tests failed in ${failed.join(" and ")}: see above.`);

  // One suite may have nothing to run, so the exit codes cannot show that no test ran at all.
  const passed =
    readJson(vitestReport, z.object({ numPassedTests: z.int() })).numPassedTests +
    readJson(playwrightReport, z.object({ stats: z.object({ expected: z.int() }) })).stats.expected;
  if (passed === 0) throw new Problem("No test matches those arguments.");
  console.log(`\n${passed} passed, 0 failed`);
  return 0;
}

function readJson<T>(file: string, schema: z.ZodType<T>): T {
  return schema.parse(JSON.parse(readFileSync(file, "utf8")));
}

function readArguments(args: string[]): { paths: string[]; name?: string; long?: boolean } {
  try {
    const options = { name: { type: "string", short: "t" }, long: { type: "boolean" } } as const;
    const { positionals, values } = parseArgs({ args, options, allowPositionals: true });
    return { paths: positionals, ...values };
  } catch {
    throw new Problem("Usage: npm test -- [PATH…] [-t NAME] [--long], as in `npm test -- packages/core`.");
  }
}
