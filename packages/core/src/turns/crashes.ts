import type { Ending } from "../tasks/views";

/** One crash is resumed at once, and is often nobody's fault. After the next, the resumes are minutes apart. */
const KEEPS_CRASHING = 2;

type WorkTurn = { sequence: number; cause: string; ending: Ending | null };

/**
 * Whether a task keeps crashing, from its work turns, newest first. `since` stays the same through Lazy's own
 * resumes, and changes when someone starts a turn that crashes too.
 */
export function crashStreak(turns: WorkTurn[]): { crashes: number; last: number; since: number } | null {
  const ended = turns.filter(({ cause, ending }) => ending !== null || cause !== "crash");
  const survived = ended.findIndex(({ ending }) => ending !== "crashed");
  const crashed = survived === -1 ? ended : ended.slice(0, survived);
  const [last] = crashed;
  if (!last || crashed.length < KEEPS_CRASHING) return null;
  const since = crashed.find(({ cause }) => cause !== "crash")?.sequence ?? 0;
  return { crashes: crashed.length, last: last.sequence, since };
}
