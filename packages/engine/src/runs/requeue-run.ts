import { randomUUID } from "node:crypto";
import type { SentToolCall } from "@lazy/core/runner/protocol";
import { AWAIT_CHECK, isAgentStep, type Stage } from "@lazy/core/turns/next-step";
import { Prisma } from "@lazy/db/client";
import type { Change } from "../kernel/change";
import { signalTask } from "../kernel/topics";
import { unmarkArrivals } from "../lifecycle/inputs";
import { notifyRunners } from "../lifecycle/notify-runners";
import { rescueUnmerged } from "../lifecycle/rescues";
import { addNotice } from "../lifecycle/transcript";
import type { TurnRun } from "./lease";

const hadAgent = ({ run }: TurnRun): boolean => isAgentStep(run.stepName);

/** Ends a turn's attempt, so that the next one begins with its preparation. */
async function backToQueue(
  change: Change,
  held: TurnRun,
  notice: string,
  data: Prisma.RunUpdateInput,
): Promise<{ sequence: number; toldOf: string[] }> {
  const { task, run } = held;
  const turn = await change.tx.turn.findUniqueOrThrow({
    where: { id: run.turnId },
    select: { taskId: true, sequence: true, usage: true, toldOf: true },
  });
  await change.tx.run.update({
    where: { id: run.id },
    data: {
      state: "queued",
      claimKey: null,
      leaseExpiresAt: null,
      waitingUntil: null,
      stepIndex: 0,
      stepName: null,
      step: Prisma.DbNull,
      briefing: null,
      heardStep: 0,
      systemPrompt: null,
      stepsDone: hadAgent(held) ? [] : run.stepsDone,
      earlierUsage: turn.usage ?? [],
      ...data,
    },
    select: { id: true },
  });
  await rescueUnmerged(change, task, turn);
  await addNotice(change, turn, notice);
  signalTask(change, task);
  return turn;
}

/** Puts a turn back in the queue: until a usage limit resets, or with no time because its runner went away. */
export async function requeueRun(
  change: Change,
  held: TurnRun,
  until: Date | null,
  detail = "",
): Promise<void> {
  const why = until
    ? `The model's usage limit is reached. The turn goes on at ${until.toISOString().slice(0, 16).replace("T", " ")} UTC.`
    : "The turn's runner went away. It goes on with the next one.";
  const { sequence } = await backToQueue(change, held, `${why}\n\n${detail}`.trim(), {
    notBefore: until,
    requeues: { increment: until ? 0 : 1 },
    awaitedIds: [],
    ...(held.run.stepName !== null && { suspendedCalls: Prisma.DbNull }),
  });
  if (hadAgent(held)) await unmarkArrivals(change, held.task.id, sequence);
  await notifyRunners(change, held.run, until ?? undefined);
}

/** Keeps a waiting turn in the queue, with no sandbox, until `resumeSuspended` finds its wait over. It costs no budget. */
export async function suspendRun(change: Change, held: TurnRun, calls: SentToolCall[]): Promise<void> {
  const notice =
    "The turn has given up its sandbox while it waits, because its runner keeps no more than LAZY_WAITING_SANDBOXES. It goes on when the wait is over.";
  await suspend(change, held, notice, { suspendedCalls: calls });
  if (held.run.awaitedIds.length === 0) await notifyRunners(change, held.run);
}

/** Keeps a turn in the queue while its work is checked. The job gives the check the id that is chosen here. */
export async function suspendForCheck(change: Change, held: TurnRun, done: Stage[]): Promise<void> {
  await suspend(change, held, `Lazy runs the project's check on the merge with ${held.task.target}.`, {
    stepName: AWAIT_CHECK,
    stepsDone: done,
    awaitedIds: [randomUUID()],
    awaitedUntil: null,
    suspendedCalls: Prisma.DbNull,
  });
  await change.enqueue("task.check", held.task.id);
}

/** A suspended agent was not cut off, so its next attempt is not told again what this one was. */
async function suspend(
  change: Change,
  held: TurnRun,
  notice: string,
  data: Prisma.RunUpdateInput,
): Promise<void> {
  const { turnId, attempt } = held.run;
  const { toldOf } = await backToQueue(change, held, notice, data);
  if (toldOf.length === 0) return;
  await change.tx.turn.update({
    where: { id: turnId },
    data: { toldOf: toldOf.map((entry) => entry.replace(` ${attempt} `, ` ${attempt + 1} `)) },
    select: { id: true },
  });
}
