import { stripVTControlCharacters } from "node:util";
import { z } from "zod";

/** `failures` has the name and the start of the error of each. */
export type Tally = { passed: number; failures: string[] };

const QUOTED_LINES = 25;

const vitestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().optional(),
      assertionResults: z.array(
        z.object({
          status: z.string(),
          fullName: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

const errors = z.array(z.object({ message: z.string().default("") }));
const playwrightTest = z.object({ status: z.string(), results: z.array(z.object({ errors })) });
const playwrightSuite = z.object({
  specs: z
    .array(z.object({ title: z.string(), file: z.string(), tests: z.array(playwrightTest) }))
    .default([]),
  get suites() {
    return z.array(playwrightSuite).optional();
  },
});

function failure(name: string, messages: string[]): string {
  const lines = stripVTControlCharacters(messages.join("\n"))
    .split("\n")
    .filter((line) => line.trim());
  return [`FAILED ${name}`, ...lines.slice(0, QUOTED_LINES).map((line) => `  ${line.slice(0, 300)}`)].join(
    "\n",
  );
}

/** A suite that fails without naming a test, or leaves no report, still counts as one failure. */
export function tallyOf(succeeded: boolean, read: () => Tally): Tally {
  const unnamed = [failure("outside any test: its error is above", [])];
  try {
    const { passed, failures } = read();
    return { passed, failures: succeeded || failures.length ? failures : unnamed };
  } catch {
    return { passed: 0, failures: unnamed };
  }
}

export function vitestTally(report: unknown): Tally {
  const tally: Tally = { passed: 0, failures: [] };
  for (const { name, status, message = "", assertionResults } of vitestReport.parse(report).testResults) {
    const failed = assertionResults.filter((test) => test.status === "failed");
    tally.passed += assertionResults.filter((test) => test.status === "passed").length;
    tally.failures.push(
      ...failed.map((test) => failure(`${name}: ${test.fullName}`, test.failureMessages ?? [])),
    );
    if (status === "failed" && failed.length === 0) tally.failures.push(failure(name, [message]));
  }
  return tally;
}

export function playwrightTally(report: unknown): Tally {
  const said = (found: z.infer<typeof errors>) => found.map(({ message }) => message);
  const tally: Tally = { passed: 0, failures: [] };
  const suites = [playwrightSuite.parse(report)];
  for (const suite of suites) {
    suites.push(...(suite.suites ?? []));
    for (const { title, file, tests } of suite.specs)
      for (const { status, results } of tests) {
        if (status === "expected") tally.passed++;
        else if (status !== "skipped")
          tally.failures.push(
            failure(
              `${file}: ${title}`,
              results.flatMap((result) => said(result.errors)),
            ),
          );
      }
  }
  for (const message of said(z.object({ errors }).parse(report).errors))
    tally.failures.push(failure("outside any test", [message]));
  return tally;
}
