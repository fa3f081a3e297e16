import { proseInput } from "@lazy/core/text/inputs";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import type { Task } from "../kernel/task";
import { changeTask } from "./change-task";
import { assertRoom } from "./entry-limit";

export const verdictField = proseInput.optional().describe("Your judgement, for its journal.");

/** Needs the task's lock. It refuses before it has written. */
export async function addJournalEntry(
  change: Change,
  locked: Task,
  by: By,
  text: string,
): Promise<{ task: Task; id: string }> {
  const taskId = locked.id;
  assertRoom(locked, await change.tx.journalEntry.count({ where: { taskId } }), "journal entries");
  const task = await changeTask(change, locked, { kind: "journal_written", by });
  const data = { taskId, ...by, text, createdAt: change.now };
  return { task, id: String((await change.tx.journalEntry.create({ data, select: { id: true } })).id) };
}

/**
 * Journals a verdict in the transaction of the decision that it explains. So a repeated call writes it once,
 * and a refused call leaves no record of a decision that was not carried out.
 */
export async function withVerdict(change: Change, task: Task, by: By, verdict?: string): Promise<Task> {
  return verdict ? (await addJournalEntry(change, task, by, verdict)).task : task;
}
