import { requiredProseInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findOwnOrOther, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { addJournalEntry } from "../../lifecycle/journal";

export const writeJournalInput = taskInput.extend({ message: requiredProseInput });

/** An entry for people to read later. An agent may also write in its own task's journal. */
export async function writeJournal(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof writeJournalInput>,
): Promise<Receipt> {
  return actOn(engine, caller, await findOwnOrOther(engine, caller, input), async (change, task, by) => ({
    id: (await addJournalEntry(change, task, by, input.message)).id,
  }));
}
