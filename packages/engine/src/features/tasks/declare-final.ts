import { LIMITS } from "@lazy/core/limits";
import { assertMayDeclareFinal } from "@lazy/core/tasks/raised-items";
import { clip, harmless } from "@lazy/core/text/harmless";
import { commitMessageInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { actOnOwn, type Receipt } from "../../kernel/access/act";
import type { TurnCaller } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { changeTask } from "../../lifecycle/change-task";
import { openQuestions } from "../../lifecycle/open-questions";

export const declareFinalInput = z.object({
  note: z
    .string()
    .overwrite((note) => clip(harmless(note), LIMITS.eventChars))
    .optional()
    .describe("One or two sentences for the reviewer."),
  commit_message: commitMessageInput
    .optional()
    .describe(
      "The whole message of the commit that lands this task: a subject in the repository's style, a blank line, and why. It covers all the task's turns. Left out, your earlier one stands.",
    ),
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
      data: {
        declaredFinal: true,
        finalNote: input.note ?? null,
        ...(input.commit_message && { commitMessage: input.commit_message }),
      },
      select: { id: true },
    });
    await changeTask(change, task, { kind: "final_declared", by });
  });
}
