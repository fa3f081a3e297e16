/** What makes Lazy start a turn by itself. */
export const TRIGGERS = ["crash", "comment", "ci", "child_added"] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** Why a turn was started: the command that asked for it, or its trigger. */
export type Cause =
  "start" | "unblock" | "resume" | "ask" | "review" | "sync" | "auto_review" | "auto_fix" | Trigger;

/** Whether a turn with this cause brings the agent a judgement of its work: a person's, a forge's or a reviewer's. */
export function bringsFeedback(cause: string): boolean {
  return ["unblock", "comment", "ci", "auto_fix"].includes(cause);
}
