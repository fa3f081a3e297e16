import type { Budgets } from "../stories/projects";
import type { Evidence, Finding } from "./evidence";

const TRIGGERS = ["crash", "comment", "ci", "child_added"];

/** Counts the turns again by the manual's rules, without Lazy's counters. */
export function budgetsHold({ tasks }: Evidence): Finding {
  const violations = new Set<string>();
  const daily = new Map<string, number>();
  let checked = 0;
  for (const { code, turns, project } of tasks) {
    const counts = new Map<string, number>();
    const spend = (budget: keyof Budgets, key: string = budget, tally = counts) => {
      const [spent, most] = [(tally.get(key) ?? 0) + 1, project.budgets[budget]];
      tally.set(key, spent);
      checked++;
      if (spent > most) violations.add(`${code} went past its budget of ${most} for ${budget}.`);
    };
    for (const { actor, cause, queuedAt } of turns) {
      if (actor === "human") counts.clear();
      if (actor === "agent") spend("withoutHuman");
      if (actor === "agent" && cause === "unblock") spend("rounds");
      if (!TRIGGERS.includes(cause)) continue;
      spend("retries", cause);
      spend("automatic");
      if (cause !== "crash") spend("daily", `${project.name} ${queuedAt.toISOString().slice(0, 10)}`, daily);
    }
  }
  return { checked, violations: [...violations] };
}
