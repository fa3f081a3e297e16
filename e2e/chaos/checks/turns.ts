import type { Evidence, Finding } from "./evidence";

/** Replays each task's history. No turn begins beside another, and no run goes from one holder straight to the next. */
export function oneLiveTurn({ tasks }: Evidence): Finding {
  const violations: string[] = [];
  for (const { code, log } of tasks) {
    const live = new Set<string>();
    const runs = new Map<string, string>();
    let status = "";
    for (const [at, { kind, subject, value, tx }] of log.entries()) {
      if (kind === "status") status = value;
      if (kind === "turn" && value === "ended") live.delete(subject);
      if (kind === "turn" && value === "live" && live.add(subject).size > 1)
        violations.push(`${code} had ${live.size} live turns.`);
      if (kind === "run") {
        const before = runs.get(subject) ?? "queued";
        if (value.startsWith("leased") && !before.startsWith("queued") && before !== value)
          violations.push(`A run of ${code} went from "${before}" to "${value}".`);
        runs.set(subject, value);
      }
      if (log[at + 1]?.tx !== tx && (status === "working") !== live.size > 0)
        violations.push(`${code} was ${status} with ${live.size} live turns.`);
    }
  }
  return { checked: tasks.flatMap(({ turns }) => turns).length, violations };
}

/**
 * Each time that a turn's or a check's run went without a claim or a heartbeat. An outage of the server starts the
 * count afresh. A turn needs no runner while it waits for its check.
 */
export function silences({
  tasks,
  ledger,
}: Evidence): { code: string; state: string; at: Date; ms: number }[] {
  return tasks.flatMap(({ code, log, checks }) => {
    const entries = [...log, ...checks.flatMap((check) => check.log)].filter(({ kind }) => kind === "run");
    return entries.flatMap(({ subject, value, at }, index) => {
      if (/^(ended|checking)/.test(value)) return [];
      const end = entries.slice(index + 1).find((next) => next.subject === subject)?.at ?? new Date();
      let [from, ms] = [at.getTime(), 0];
      for (const outage of ledger.outages.filter((one) => one.to > +at && one.from < +end)) {
        ms = Math.max(ms, outage.from - from);
        from = outage.to;
      }
      return { code, state: value, at, ms: Math.max(ms, +end - from) };
    });
  });
}

export function noLongSilence(evidence: Evidence): Finding {
  const all = silences(evidence);
  const violations = all
    .filter(({ ms }) => ms > 2 * evidence.leaseMs)
    .map(
      ({ code, state, at, ms }) => `${code} had no runner for ${ms} ms from ${at.toISOString()} (${state}).`,
    );
  return { checked: all.length, violations };
}

export function allFinish({ tasks, ledger }: Evidence): Finding {
  const statuses = new Map(tasks.map(({ code, status }) => [code, status]));
  const unfinished = [...new Set([...ledger.toLand, ...statuses.keys()])]
    .filter((code) => statuses.get(code) !== (ledger.toLand.includes(code) ? "complete" : "abandoned"))
    .map((code) => `${code} is ${statuses.get(code) ?? "missing"}.`);
  return { checked: tasks.length, violations: [...ledger.stuck, ...unfinished] };
}
