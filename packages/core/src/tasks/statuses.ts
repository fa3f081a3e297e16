import { LazyError } from "../errors";
import type { Ending, TaskAction, TaskStatus } from "./views";

const ACTIONS: Record<TaskStatus, readonly TaskAction[]> = {
  backlog: ["start", "close"],
  working: ["stop", "close"],
  blocked: ["unblock", "accept", "close"],
  interrupted: ["unblock", "stop", "close"],
  merging: [],
  complete: [],
  abandoned: [],
};

export const FINISHED_STATUSES = ["complete", "abandoned"] satisfies TaskStatus[];

export function actionsFor(status: TaskStatus): readonly TaskAction[] {
  return ACTIONS[status];
}

/** At rest: nothing more happens to it until someone acts. */
export function isSettled(status: TaskStatus): boolean {
  return status !== "working" && status !== "merging";
}

/** `closing`: someone closed the task while the turn ran. */
export function statusAfterTurn(ending: Ending, { closing }: { closing: boolean }): TaskStatus {
  if (closing) return "abandoned";
  return ending === "crashed" ? "interrupted" : "blocked";
}

/** Throws why the task's status rules the action out, and what to do instead. */
export function assertMay(action: TaskAction, task: { code: string; status: TaskStatus }): void {
  if (actionsFor(task.status).includes(action)) return;
  const code = isSettled(task.status) ? "wrong_status" : "busy";
  throw new LazyError(code, `${task.code} ${explain(action, task.status)}`);
}

function explain(action: TaskAction, status: TaskStatus): string {
  switch (status) {
    case "working":
      return "is busy with a turn. Wait for it to end, or stop it.";
    case "merging":
      return "is being accepted. Wait for that to end.";
    case "complete":
      return "has been accepted. Create a new task for further work.";
    case "abandoned":
      return "has been closed. Create a new task for further work.";
    case "backlog":
      return "has not been started. Start it first.";
    case "interrupted":
      return "was cut off in mid-turn. Unblock it to continue, or stop it to take the work as it is.";
    case "blocked":
      return action === "stop" ? "has no turn running." : "has been started before. Unblock it to continue.";
  }
}
