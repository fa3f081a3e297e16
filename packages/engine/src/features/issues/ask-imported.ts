import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { By } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import { lockTask } from "../../kernel/locks";
import type { Task } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { addNote } from "../../lifecycle/inputs";

/**
 * Gives an `@lazy` request, as a note, to the open task that was imported from its issue. Null if there is none.
 * One that waits in the top-level backlog becomes the request's own task. Needs the project's lock.
 */
export async function askImported(
  change: Change,
  by: By,
  issue: { projectId: string; issue: number },
  text: string,
): Promise<Task | null> {
  const found = await change.tx.task.findFirst({
    where: {
      ...issue,
      importedDigest: { not: null },
      status: { notIn: FINISHED_STATUSES },
    },
    select: { id: true },
  });
  if (!found) return null;
  const task = await lockTask(change, found.id);
  await addNote(change, task, by, { kind: "note", text });
  const wantsPull = task.wantsPull || (task.status === "backlog" && !task.parentId);
  return changeTask(change, task, { kind: "note_added", by }, { wantsPull });
}
