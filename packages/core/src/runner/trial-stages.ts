import { STAGES, type Stage, type StageReport, type TrialView } from "./trial";

export const UNSTARTED: Stage[] = STAGES.map((name) => ({
  name,
  state: "waiting",
  started_at: null,
  seconds: null,
  problem: null,
  warnings: [],
}));

function end(stage: Stage, state: Stage["state"], now: Date): Stage {
  const seconds = stage.started_at
    ? Math.round((now.getTime() - Date.parse(stage.started_at)) / 100) / 10
    : null;
  return { ...stage, state, seconds };
}

/** A stage only moves forward, so a report that comes twice, or late, changes nothing. */
export function afterReport(stages: Stage[], report: Omit<StageReport, "lease">, now: Date): Stage[] {
  const { name, state, problem, warnings } = report;
  return stages.map((stage) => {
    if (stage.name !== name) return stage;
    if (state === "running")
      return stage.state === "waiting" ? { ...stage, state, started_at: now.toISOString() } : stage;
    if (stage.state !== "waiting" && stage.state !== "running") return stage;
    return { ...end(stage, state, now), problem, warnings };
  });
}

/** Once the trial has ended, no stage is left waiting or running. */
export function afterEnd(stages: Stage[], how: "failed" | "stopped", now: Date): Stage[] {
  return stages.map((stage) => {
    if (stage.state === "running") return end(stage, how, now);
    return stage.state === "waiting" ? { ...stage, state: "skipped" } : stage;
  });
}

type Facts = {
  run: { state: "queued" | "leased" | "ended"; attempt: number; failure: string | null };
  stopped: boolean;
  stages: Stage[];
  /** Why no runner could take it, if none could. */
  noRunner: string | null;
};

export function judgeTrial({ run, stopped, stages, noRunner }: Facts): Pick<TrialView, "state" | "summary"> {
  if (run.state === "leased") return { state: "running", summary: "The trial is running." };
  if (run.state === "queued") {
    const again = run.attempt > 0 ? "Its worker went away, so the trial starts afresh. " : "";
    return { state: "queued", summary: again + (noRunner ?? "The trial waits for a free worker.") };
  }
  if (run.failure !== null) return { state: stopped ? "stopped" : "failed", summary: run.failure };
  const isChecked = stages.some(({ name, state }) => name === "check" && state === "passed");
  return {
    state: "passed",
    summary: isChecked
      ? "The trial passed."
      : "The trial passed, but nothing was checked. Set automation.accept_check to the command that runs your tests.",
  };
}
