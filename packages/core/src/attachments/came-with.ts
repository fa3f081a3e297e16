import type { AttachmentView } from "../tasks/views";

/** Such as "the feedback of turn 2". */
export function cameWith({ on, turn }: Pick<AttachmentView, "on" | "turn">): string {
  return on === "task" ? "the task" : on === "note" ? "a note" : `the ${on} of turn ${turn}`;
}
