import { LIMITS } from "@lazy/core/limits";
import { assertMayDeclareFinal } from "@lazy/core/tasks/raised-items";
import { clip, harmless } from "@lazy/core/text/harmless";
import { z } from "zod";
import type { TurnCaller } from "../access/caller";
import { actOnOwn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { openQuestions } from "../notes/raised-item-views";
import { changeTask } from "../tasks/change-task";

export const declareFinalInput = z.object({
  note: z
    .string()
    .overwrite((note) => clip(harmless(note), LIMITS.eventChars))
    .optional()
    .describe("One or two sentences for the reviewer."),
});

/** Marks the turn's work as done. The turn itself goes on until the agent stops. */
export function declareFinal(
  engine: Engine,
  caller: TurnCaller,
  input: z.infer<typeof declareFinalInput>,
): Promise<Receipt> {
  return actOnOwn(engine, caller, async (change, task, by) => {
    assertMayDeclareFinal((await openQuestions(change.tx, task.id)).filter(({ isOwn }) => isOwn));
    await change.tx.turn.update({
      where: { id: caller.turn.id },
      data: { declaredFinal: true, finalNote: input.note ?? null },
      select: { id: true },
    });
    await changeTask(change, task, { kind: "final_declared", by });
  });
}
