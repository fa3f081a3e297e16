import { z } from "zod";

export type Tally = { passed: number; failed: number };

const outcome = z.object({ status: z.string() });
const vitestReport = z.object({
  testResults: z.array(outcome.extend({ assertionResults: z.array(outcome) })),
});
const playwrightReport = z.object({
  stats: z.object({ expected: z.number(), unexpected: z.number(), flaky: z.number() }),
  errors: z.array(z.unknown()),
});

/** A suite that fails without naming a test, or leaves no report, still counts as one failure. */
export function tallyOf(succeeded: boolean, read: () => Tally): Tally {
  try {
    const { passed, failed } = read();
    return { passed, failed: succeeded ? failed : Math.max(failed, 1) };
  } catch {
    return { passed: 0, failed: 1 };
  }
}

export function vitestTally(report: unknown): Tally {
  const tally = { passed: 0, failed: 0 };
  for (const file of vitestReport.parse(report).testResults) {
    const count = (status: string): number =>
      file.assertionResults.filter((test) => test.status === status).length;
    tally.passed += count("passed");
    tally.failed += Math.max(count("failed"), file.status === "failed" ? 1 : 0);
  }
  return tally;
}

export function playwrightTally(report: unknown): Tally {
  const { stats, errors } = playwrightReport.parse(report);
  return { passed: stats.expected, failed: stats.unexpected + stats.flaky + errors.length };
}
