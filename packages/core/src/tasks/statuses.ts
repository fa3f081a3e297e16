import { LazyError } from "../errors";
import { isSpendLimit } from "../turns/budgets";
import type { Ending, TaskAction, TaskStatus } from "./views";

const NEXT_TURN = ["unblock", "resume", "ask", "sync"] as const;
const CHANGE = ["comment", "edit", "reparent"] as const;
const GIVE_UP = ["reject", "close"] as const;
const PARKED = [...NEXT_TURN, "review", "check", "pair", ...CHANGE, "submit", "accept", ...GIVE_UP] as const;

const ACTIONS: Record<TaskStatus, readonly TaskAction[]> = {
  backlog: ["start", ...CHANGE, "close"],
  working: ["stop", ...CHANGE, ...GIVE_UP],
  blocked: PARKED,
  conflict: PARKED,
  submitted: PARKED,
  interrupted: [...NEXT_TURN, "stop", ...CHANGE, ...GIVE_UP],
  pairing: ["comment", "edit"],
  merging: ["comment"],
  complete: ["comment", "reopen"],
  abandoned: ["comment", "reopen"],
};

export const TASK_STATUSES = Object.keys(ACTIONS) as TaskStatus[];

export const FINISHED_STATUSES = ["complete", "abandoned"] satisfies TaskStatus[];

type ActionFacts = {
  status: TaskStatus;
  type?: string;
  pullState?: string | null;
  spentBudget?: string | null;
};

/**
 * What a task's status allows. A parked task can also be stopped if something could wake it: a new child, its
 * pull request, or a spend limit that is lifted.
 */
export function actionsFor({ status, type, pullState, spentBudget }: ActionFacts): readonly TaskAction[] {
  const canWake = isParked(status) && (type === "cluster" || Boolean(pullState) || isSpendLimit(spentBudget));
  return canWake ? [...ACTIONS[status], "stop"] : ACTIONS[status];
}

export function isFinished(status: TaskStatus): boolean {
  return FINISHED_STATUSES.some((finished) => finished === status);
}

export const PARKED_STATUSES = ["blocked", "conflict", "submitted"] satisfies TaskStatus[];

export function isParked(status: TaskStatus): boolean {
  return PARKED_STATUSES.some((parked) => parked === status);
}

export const RESTING_STATUSES = [...PARKED_STATUSES, "interrupted"] satisfies TaskStatus[];

/** Parked or interrupted: begun, unfinished, and free for a next turn. */
export function isResting(status: TaskStatus): boolean {
  return RESTING_STATUSES.some((resting) => resting === status);
}

/** Which parked status applies follows from the facts. */
export function parkedStatus(facts: { hasUndecidedFiles: boolean; hasOpenPull: boolean }): TaskStatus {
  return facts.hasUndecidedFiles ? "conflict" : facts.hasOpenPull ? "submitted" : "blocked";
}

export function isBusy(status: TaskStatus): boolean {
  return status === "working" || status === "pairing" || status === "merging";
}

/** Whether a parent counts this child as running. An interrupted task is still in the middle of its work. */
export function isRunning(status: TaskStatus): boolean {
  return isBusy(status) || status === "interrupted";
}

/** At rest, with no automatic turn due: nothing more happens to it until someone acts. */
export function isSettled(task: { status: TaskStatus; retry_at: string | Date | null }): boolean {
  return !isBusy(task.status) && task.retry_at === null;
}

export function isFailure(ending: Ending | null): boolean {
  return ending === "failed" || ending === "crashed";
}

/** Throws if the task's status rules the action out. The message says what to do instead. */
export function assertMay(action: TaskAction, task: ActionFacts & { code: string }): void {
  if (actionsFor(task).includes(action)) return;
  const code = isBusy(task.status) && action !== "reopen" ? "busy" : "wrong_status";
  throw new LazyError(code, `${task.code} ${explain(action, task.status)}`);
}

function explain(action: TaskAction, status: TaskStatus): string {
  if (action === "reopen") return "is still open.";
  if (action === "withdraw" && status !== "complete") return "is not in a landing queue.";
  switch (status) {
    case "working":
      return "is busy with a turn. Wait for it to end, or stop it.";
    case "pairing":
      return "is held by someone who is pairing on it. Wait for them to finish, or end the pairing.";
    case "merging":
      return "is being accepted. Wait for that to end; a person can withdraw it with `lazy accept TASK --cancel`.";
    case "complete":
      return "has been accepted. Reopen it for further work.";
    case "abandoned":
      return "has been closed. Reopen it for further work.";
    case "backlog":
      return action === "reject"
        ? "has no work to reject. Close it instead."
        : "has not been started. Start it first.";
    case "interrupted":
      return "was cut off in mid-turn. Resume it to continue, or stop it to take the work as it is.";
    case "blocked":
    case "conflict":
    case "submitted":
      return action === "stop"
        ? "has no turn running."
        : "has been started before. Unblock or resume it to continue.";
  }
}
