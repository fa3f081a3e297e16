import type { Reason } from "@lazy/core/errors";
import type { TaskView } from "@lazy/core/tasks/views";

/** Its accept can be withdrawn. Feedback or a close does that too, except in a forge's own queue. */
export function isQueued({ actions }: Pick<TaskView, "actions">): boolean {
  return actions.includes("withdraw");
}

/** For a button that starts a turn in one press, and so has no room to say that it undoes an accept. */
export function offersUnblock(task: Pick<TaskView, "actions">): boolean {
  return task.actions.includes("unblock") && !isQueued(task);
}

/** Whether a refusal was someone's choice, and so no failure. */
export function isWithdrawal(reasons: Reason[]): boolean {
  return reasons.some(({ code }) => code === "withdrawn");
}
