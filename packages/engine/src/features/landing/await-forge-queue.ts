import { isDeepStrictEqual } from "node:util";
import { withdrawn } from "@lazy/core/accept/queue";
import { isLazyError, type Reason } from "@lazy/core/errors";
import type { Pull } from "@lazy/core/forge/facts";
import { inForgeQueue, leftForgeQueue, mergeRefused, pullMoved } from "@lazy/core/forge/merge-reasons";
import { LIMITS } from "@lazy/core/limits";
import type { Accept } from "@lazy/db/client";
import type { By } from "../../kernel/access/by";
import type { Engine } from "../../kernel/engine";
import { signalQueue, topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { closeAccept } from "../accept/end-accept";
import { type PullContext, updatePull, withLockedTask } from "../pulls/pull-context";
import { explainDelay } from "./explain-delay";
import { type Landing, type Round, refuse } from "./landing";

// An accept that the forge's own queue has taken leaves Lazy's queue, and from then on only reads: a check or a
// push could cost it its place. Each delivery and each poll wakes it.

const WAIT = { retryInMs: 5 * 60_000 };

export async function enterForgeQueue(context: PullContext, { id, task }: Landing): Promise<Round> {
  await updatePull(context, { mergeability: "queued" });
  await transact(context.engine, async (change) => {
    const data = { queuedAt: change.now, reasons: [inForgeQueue(context.forge)] };
    await change.tx.accept.updateMany({ where: { id, state: "landing" }, data });
    change.signal(topics.task(task.id));
    signalQueue(change, task.projectId);
  });
  return WAIT;
}

export function isOverdue(engine: Engine, { queuedAt }: Pick<Accept, "queuedAt">): boolean {
  return queuedAt !== null && +engine.now() - +queuedAt > LIMITS.forgeQueueHours * 3_600_000;
}

/** One look at an open pull request that the queue has taken. */
export async function awaitForgeQueue(context: PullContext, accept: Landing, pull: Pull): Promise<Round> {
  const { engine, forge } = context;
  // A forge that is still computing may yet say that it is queued.
  const isQueued = pull.mergeability === "queued" || (pull.mergeability === "unknown" && !pull.leftQueue);
  const hasMoved = pull.head !== accept.head;
  if (!isQueued)
    return end(context, accept, hasMoved ? pullMoved(forge) : leftForgeQueue(forge, pull.leftQueue));
  const mustEnd = hasMoved || isOverdue(engine, accept);
  if (!mustEnd && !accept.withdrawnBy) return wait(context, accept);

  const obstacle = await dequeue(context, pull);
  const after = await forge.readPull(pull.number, { thorough: true });
  if (after.merged) return "look again";
  const isOut = !obstacle && after.mergeability !== "queued";
  if (!isOut && !mustEnd) return wait(context, accept, obstacle);
  const left = isOut ? "Lazy took it out." : "It may still be there.";
  const overdue = mergeRefused(
    forge,
    `It waited ${LIMITS.forgeQueueHours} hours in the merge queue. ${left}`,
  );
  return end(context, accept, hasMoved ? pullMoved(forge) : overdue);
}

/** Says why the pull request could not be taken out, if so. */
async function dequeue({ forge }: PullContext, { number }: Pull): Promise<Reason | null> {
  const cannot = { code: "forge_refused", message: `Lazy cannot take it out. Do that on ${forge.name}.` };
  if (!forge.dequeuePull) return cannot;
  try {
    await forge.dequeuePull(number);
    return null;
  } catch (error) {
    if (!isLazyError(error, "forge_refused")) throw error;
    return { ...cannot, message: `${error.message} ${cannot.message}` };
  }
}

async function wait(
  { engine, forge }: PullContext,
  accept: Landing,
  obstacle?: Reason | null,
): Promise<Round> {
  const reasons = [inForgeQueue(forge), ...(obstacle ? [obstacle] : [])];
  if (!isDeepStrictEqual(reasons, accept.reasons)) await explainDelay(engine, [accept], ...reasons);
  return WAIT;
}

async function end(context: PullContext, accept: Landing, reason: Reason): Promise<Round> {
  const by = accept.withdrawnBy as By | null;
  await updatePull(context, { mergeability: "unknown" });
  if (!by) return refuse(context.engine, accept, [accept], reason);
  await withLockedTask(context, (change, task) =>
    closeAccept(change, task, accept, { state: "refused", reasons: [withdrawn(by.author)] }, by),
  );
  return "look again";
}
