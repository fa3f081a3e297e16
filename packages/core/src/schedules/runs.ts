import { LIMITS } from "../limits";
import type { Settings } from "../settings/schema";
import { isFinished } from "../tasks/statuses";
import type { Ending, TaskStatus, TurnKind } from "../tasks/views";
import { clockTime } from "./cron";

export type RunFacts = {
  /** The task of the schedule's latest run that made one. */
  last: { code: string; status: TaskStatus } | null;
  /** The project's automatic turns today. Null if a person asks for this run, since no budget refuses one. */
  automaticToday: number | null;
};

/** Why a run makes no task, if it makes none. */
export function whySkipped(
  { last, automaticToday }: RunFacts,
  { daemon }: Settings,
): { code: "busy" | "budget_spent"; message: string } | null {
  if (last && !isFinished(last.status))
    return { code: "busy", message: `The last run, ${last.code}, is unfinished. Accept or close it.` };
  if (automaticToday === null || automaticToday < daemon.auto_react_daily_budget) return null;
  return {
    code: "budget_spent",
    message: "The project had used up daemon.auto_react_daily_budget for the day. Raise it in the settings.",
  };
}

/** Leaves room for the date, and for a number after it. */
const STEM_CHARS = LIMITS.slugChars - "-2027-01-01-9999".length;

export function runCode(stem: string, at: Date, timezone: string): string {
  return `${stem.slice(0, STEM_CHARS).replace(/-+$/, "")}-${clockTime(at, timezone).slice(0, 10)}`;
}

export type QuietFacts = {
  turn: { kind: TurnKind; ending: Ending };
  /** It has changes: committed, loose or rescued. */
  hasWork: boolean;
  hasRaisedItems: boolean;
  hasOpenSubtasks: boolean;
  /** A person or a builder has done something to it since it started, and may be waiting for an answer. */
  wasAttended: boolean;
};

/** Whether a schedule's task has ended with nothing for anyone to look at. */
export function closesQuietly({ turn, ...facts }: QuietFacts): boolean {
  const isDone = turn.kind === "work" && (turn.ending === "final" || turn.ending === "undeclared");
  return isDone && !Object.values(facts).includes(true);
}

export const QUIET_REASON = "This scheduled run changed nothing and raised nothing.";
