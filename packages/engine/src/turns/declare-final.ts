import { LIMITS } from "@lazy/core/limits";
import { clip, harmless } from "@lazy/core/text/harmless";
import { z } from "zod";
import type { TurnCaller } from "../access/caller";
import type { Engine } from "../engine";
import { recordEvent } from "../tasks/change-task";
import { callToolOnce } from "./call-tool-once";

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
): Promise<{ declared: true; next: string }> {
  return callToolOnce(engine, caller, async (change, { task, run }) => {
    const { ownerId } = await change.tx.turn.update({
      where: { id: run.turnId },
      data: { declaredFinal: true, finalNote: input.note ?? null },
      select: { ownerId: true },
    });
    await recordEvent(change, task, { kind: "final_declared", by: { actor: "agent", userId: ownerId } });
    return { declared: true, next: "Make sure that everything is committed, then end with your report." };
  });
}
