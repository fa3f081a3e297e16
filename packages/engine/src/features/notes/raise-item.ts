import { LIMITS } from "@lazy/core/limits";
import { lineInput, proseInput } from "@lazy/core/text/inputs";
import { isWorkOrPlan } from "@lazy/core/turns/kinds";
import { z } from "zod";
import { actOnOwn, type Receipt } from "../../kernel/access/act";
import type { TurnCaller } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { shortId } from "../../kernel/secrets";
import { changeTask } from "../../lifecycle/change-task";
import { assertRoom } from "../../lifecycle/entry-limit";

export const raiseItemInput = z.object({
  title: lineInput(LIMITS.goalChars).describe("The question or finding, in one line."),
  blocking: z.boolean().describe("True if the work cannot be accepted until this is decided."),
  explanation: proseInput
    .default("")
    .describe("What someone who has not seen your work needs in order to decide."),
  options: z
    .array(lineInput(LIMITS.goalChars))
    .max(LIMITS.optionsPerItem)
    .default([])
    .describe("Answers to choose from."),
});

export function raiseItem(
  engine: Engine,
  caller: TurnCaller,
  input: z.infer<typeof raiseItemInput>,
): Promise<Receipt> {
  const { title, blocking, explanation, options } = input;
  return actOnOwn(engine, caller, async (change, task, by) => {
    const taskId = task.id;
    assertRoom(task, await change.tx.raisedItem.count({ where: { taskId } }), "raised items");
    await changeTask(change, task, { kind: "item_raised", by });
    const item = { title, blocking, explanation, options, turn: caller.turn.sequence, createdAt: change.now };
    return change.tx.raisedItem.create({
      data: { id: shortId(), taskId, isOwn: isWorkOrPlan(caller.turn.kind), ...item },
      select: { id: true },
    });
  });
}
