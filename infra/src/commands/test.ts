import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { readyToRun } from "../build/ready-to-run";
import { packageProgram } from "../paths";
import { Problem } from "../problem";
import { runVisibly } from "../processes/run-visibly";
import { CHROMIUM, GIT_LFS, REDIS, SSH } from "../programs/catalogue";
import { playwrightTally, type Tally, tallyOf, vitestTally } from "../tally";

/** `npm test -- [PATH…] [-t NAME] [--long]`: both suites, narrowed alike. */
export async function test(args: string[]): Promise<number> {
  const { paths, name, long } = readArguments(args);
  await readyToRun(REDIS, CHROMIUM, SSH, { ...GIT_LFS, without: undefined });

  const reports = mkdtempSync(join(tmpdir(), "lazy-reports-"));
  const narrowed = paths.length > 0 || name !== undefined;
  const [vitestReport, playwrightReport] = [join(reports, "vitest.json"), join(reports, "playwright.json")];
  const run = async (command: string[], report: string, count: (report: unknown) => Tally) => {
    const env = { NODE_ENV: "test", PLAYWRIGHT_JSON_OUTPUT_FILE: report };
    return tallyOf(await runVisibly(command, env), () => count(JSON.parse(readFileSync(report, "utf8"))));
  };

  const vitest = [
    packageProgram("vitest"),
    "run",
    "--reporter=default",
    "--reporter=json",
    `--outputFile.json=${vitestReport}`,
  ];
  const playwright = [packageProgram("playwright"), "test", "--config=e2e", "--reporter=list,json"];
  if (narrowed) vitest.push("--passWithNoTests", ...(name ? ["-t", name] : []), ...paths);
  if (narrowed) playwright.push("--pass-with-no-tests", ...(name ? ["-g", name] : []), ...paths);
  // A test that is asked for by path or name runs, however long it is.
  if (long || !narrowed) {
    vitest.push(`--tags-filter=${long ? "" : "!"}long`);
    playwright.push(long ? "--grep=@long" : "--grep-invert=@long");
  }
  // Side by side, because each suite alone leaves cores idle while it waits.
  const [units, journeys] = await Promise.all([
    run(vitest, vitestReport, vitestTally),
    run(playwright, playwrightReport, playwrightTally),
  ]);
  rmSync(reports, { recursive: true });

  const passed = units.passed + journeys.passed;
  const failures = [...units.failures, ...journeys.failures];
  const failed = failures.length;
  // The two suites' output is interleaved, and a failure may be far up.
  for (const failure of failures) console.log(`\n${failure}`);
  if (passed + failed === 0) console.log("No test matches those arguments.");
  console.log(`\n${passed} passed, ${failed} failed`);
  return passed > 0 && failed === 0 ? 0 : 1;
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
