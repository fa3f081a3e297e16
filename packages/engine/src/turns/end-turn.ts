import { statusAfterTurn } from "@lazy/core/tasks/statuses";
import { isCompleted, type TurnEnd } from "@lazy/core/turns/next-step";
import { Prisma, type Task } from "@lazy/db/client";
import { type By, changeTask } from "../tasks/change-task";
import type { Change } from "../transact";

/** Every turn ends here: the run's lease dies, and the locked task comes to rest. */
export async function endTurn(
  change: Change,
  task: Task,
  run: { id: string; turnId: string },
  { ending, problem, by }: TurnEnd & { by: By },
): Promise<void> {
  const { tx, now } = change;
  await tx.run.update({
    where: { id: run.id },
    data: { state: "ended", leaseExpiresAt: null, step: Prisma.DbNull },
    select: { id: true },
  });
  await tx.turn.update({
    where: { id: run.turnId },
    data: { ending, problem, uncommitted: task.loosePaths, endedAt: now },
    select: { id: true },
  });
  await tx.outbox.deleteMany({ where: { subjectId: run.id } });
  await changeTask(
    change,
    task,
    { kind: "turn_ended", by },
    {
      status: statusAfterTurn(ending, { closing: task.closeReason !== null }),
      stopped: task.stopped && !isCompleted(ending),
    },
  );
  await change.owe("task.tidy", task.id);
}
