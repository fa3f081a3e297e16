import { type ReviewChange, reviewChoiceInput } from "@lazy/core/review/choices";
import { clip, oneLine } from "@lazy/core/text/harmless";
import type { Change } from "../change";
import type { By } from "./by";

const DETAIL_CHARS = 2000;

export type Action =
  | `member.${"invited" | "uninvited" | "joined" | "added" | "role_changed" | "removed"}`
  | `project.${"created" | "deleted" | "exported" | "admins_changed" | "origin_changed"}`
  | `${"key" | "variable" | "price" | "webhook" | "mcp_credential"}.${"set" | "removed"}`
  | `gate.${"overridden" | "files_approved" | "review_changed"}`
  | `${"forge" | "github"}.${"connected" | "disconnected"}`
  | `schedule.${"saved" | "paused" | "resumed" | "deleted"}`
  | "connector.shared"
  | `settings.${"saved" | "tried"}`
  | "snapshots.discarded"
  | "team.exported";

type Place = { team: { id: string }; project?: { slug: string } };

/** Call this in the transaction of the change that it records. `detail` must contain no secret. */
export async function audit(
  { tx, now }: Pick<Change, "tx" | "now">,
  { team, project }: Place,
  who: By | { name: string; email: string },
  action: Action,
  detail: string,
): Promise<void> {
  const person =
    "email" in who ? who : who.userId && (await tx.user.findUnique({ where: { id: who.userId } }));
  await tx.auditEntry.create({
    data: {
      teamId: team.id,
      project: project?.slug,
      author: "author" in who ? who.author : who.name,
      email: person ? person.email : null,
      action,
      detail: clip(oneLine(detail), DETAIL_CHARS),
      at: now,
    },
  });
}

/** Like `audit`, for something done to a task. */
export async function auditTask(
  change: Change,
  task: { projectId: string; code: string },
  by: By,
  action: Action,
  detail: string,
): Promise<void> {
  const select = { slug: true, team: true };
  const project = await change.tx.project.findUniqueOrThrow({ where: { id: task.projectId }, select });
  await audit(change, { team: project.team, project }, by, action, `${task.code}: ${detail}`);
}

/** Records that a task was given its own review settings. */
export async function auditReview(
  change: Change,
  task: { projectId: string; code: string },
  by: By,
  choice: ReviewChange,
): Promise<void> {
  const keys = reviewChoiceInput.keyof().options.filter((key) => choice[key] !== undefined);
  const detail = keys.map((key) => `${key} = ${choice[key]}`).join("; ");
  if (detail) await auditTask(change, task, by, "gate.review_changed", detail);
}
