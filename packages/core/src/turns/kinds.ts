import type { TurnKind } from "../tasks/views";

/** The turns that carry a task on. They take feedback and notes, and Lazy resumes one that was cut off. */
export const WORK_OR_PLAN = ["work", "plan"] satisfies TurnKind[];

export function isWorkOrPlan(kind: TurnKind | undefined): boolean {
  return WORK_OR_PLAN.some((one) => one === kind);
}
