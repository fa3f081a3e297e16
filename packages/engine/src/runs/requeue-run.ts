import { Prisma } from "@lazy/db/client";
import { signalTask } from "../tasks/change-task";
import type { Change } from "../transact";
import { rescueUnmerged } from "../turns/end-turn";
import { ARRIVAL } from "../turns/rest-task";
import { addNotice } from "../turns/transcript";
import type { Held } from "./lease";
import { ring } from "./ring";

/** Puts a turn back in the queue: until a usage limit resets, or with no time because its runner went away. */
export async function requeueRun(
  change: Change,
  { task, run }: Held,
  until: Date | null,
  detail = "",
): Promise<void> {
  const turn = await change.tx.turn.findUniqueOrThrow({
    where: { id: run.turnId },
    select: { taskId: true, sequence: true, usage: true },
  });
  const agentWasCutOff = run.stepName !== null && run.stepName !== "post_turn";
  await change.tx.run.update({
    where: { id: run.id },
    data: {
      state: "queued",
      claimKey: null,
      leaseExpiresAt: null,
      waitingUntil: null,
      notBefore: until,
      ...{
        stepIndex: 0,
        stepName: null,
        step: Prisma.DbNull,
        carrying: Prisma.DbNull,
        notesHanded: [],
        systemPrompt: null,
      },
      stepsDone: agentWasCutOff ? [] : run.stepsDone,
      requeues: { increment: until ? 0 : 1 },
      earlierUsage: turn.usage ?? [],
    },
    select: { id: true },
  });
  // A wait's answer may be in no saved conversation.
  if (agentWasCutOff)
    await change.tx.note.updateMany({
      where: { taskId: task.id, ...ARRIVAL, deliveredInTurn: turn.sequence },
      data: { deliveredInTurn: null },
    });
  await rescueUnmerged(change, task, turn);
  const why = until
    ? `The model's usage limit is reached. The turn goes on at ${until.toISOString().slice(0, 16).replace("T", " ")} UTC.`
    : "The turn's runner went away. It goes on with the next one.";
  await addNotice(change, turn, `${why}\n\n${detail}`.trim());
  await ring(change, run, until ?? undefined);
  signalTask(change, task);
}
