import type { Findings } from "./checks/check";
import { silences } from "./checks/turns";
import type { Outcome } from "./run-chaos";

const MOST_SHOWN = 8;

export function violationsIn(findings: Findings): string[] {
  return Object.values(findings).flatMap(({ violations }) => violations);
}

function tally(title: string, names: string[]): string[] {
  const counts = [...new Set(names)]
    .sort()
    .map((name) => ({ name, count: names.filter((n) => n === name).length }));
  return [
    `${title}: ${names.length}`,
    ...counts.map(({ name, count }) => `${String(count).padStart(7)}  ${name}`),
  ];
}

export function describeFindings(findings: Findings): string[] {
  return Object.entries(findings).flatMap(([invariant, { checked, violations }]) => [
    `${violations.length ? "FAIL" : "ok  "}  ${invariant} (${checked} checked)`,
    ...violations.slice(0, MOST_SHOWN).map((violation) => `        ${violation}`),
    ...(violations.length > MOST_SHOWN ? [`        And ${violations.length - MOST_SHOWN} more.`] : []),
  ]);
}

export function describeOutcome({ seed, seconds, struck, evidence, findings }: Outcome): string {
  const { tasks, leaseMs } = evidence;
  const endings = tasks
    .flatMap(({ turns }) => turns)
    .map(({ ending, problem }) =>
      [
        ending ?? "live",
        problem
          ?.replace(/^The turn was cut off.*? kept\.\s*/, "")
          .replace(/\s+/g, " ")
          .slice(0, 140),
      ]
        .filter(Boolean)
        .join(": "),
    );
  const accepts = tasks
    .flatMap((task) => task.accepts)
    .map(({ state, reasons }) =>
      [state, ...(reasons as { code: string }[]).map(({ code }) => code)].join(": "),
    );
  const checks = tasks
    .flatMap((task) => task.checks)
    .map(({ cause, result }) => `${cause}: ${result ?? "no result"}`);
  const longest = silences(evidence).reduce((most, { ms }) => Math.max(most, ms), 0);
  return [
    `Seed ${seed}: ${tasks.length} tasks in ${seconds} s, with a lease of ${leaseMs / 1000} s.`,
    ...tally("Faults", struck),
    ...tally("Turns", endings),
    ...tally("Checks", checks),
    ...tally("Accepts", accepts),
    `Longest time with no runner: ${(longest / leaseMs).toFixed(2)} leases`,
    "",
    ...describeFindings(findings),
  ].join("\n");
}
