import { requiredProseInput } from "@lazy/core/text/inputs";
import type { Task } from "@lazy/db/client";
import type { z } from "zod";
import type { By } from "../access/by";
import type { Steerer } from "../access/caller";
import { findProject, taskIn, taskInput } from "../access/scope";
import { actOn, actOnOwn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { changeTask } from "../tasks/change-task";
import type { Change } from "../transact";
import { assertRoom } from "./add-note";

export const writeJournalInput = taskInput.extend({ message: requiredProseInput });

/** For people to read later. An agent may write in its own task's too. */
export async function writeJournal(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof writeJournalInput>,
): Promise<Receipt> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const task = await taskIn(engine, scope, input);
  const write = async (change: Change, locked: Task, by: By) => {
    const taskId = locked.id;
    assertRoom(locked, await change.tx.journalEntry.count({ where: { taskId } }), "journal entries");
    await changeTask(change, locked, { kind: "journal_written", by });
    const data = { taskId, ...by, text: input.message, createdAt: change.now };
    return { id: String((await change.tx.journalEntry.create({ data, select: { id: true } })).id) };
  };
  if (caller.kind === "turn" && caller.task.id === task.id) return actOnOwn(engine, caller, write);
  return actOn(engine, caller, { ...scope, task }, write);
}
