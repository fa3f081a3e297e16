import type { Check } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import { signalQueue, signalTask } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { isStranded, type NewCheck, NO_WORKER, pinMerge, queueCheck } from "../../runs/queue-check";
import { WHOLE_CHECK } from "../../runs/read-checks";
import { dropAwaitedCheck } from "../accept/end-accept";
import type { Landing, Round } from "./landing";

type Awaited = { kind: "running"; check: Check } | { kind: "lost"; why: string } | { kind: "none" };

/** The check that an accept waits for. One that is `lost` will have no result. */
export async function awaitedCheck(engine: Engine, { checkId }: Landing): Promise<Awaited> {
  const check =
    checkId && (await engine.db.check.findUnique({ where: { id: checkId }, include: WHOLE_CHECK }));
  if (!check || check.result) return { kind: "none" };
  if (check.endedAt) return { kind: "lost", why: check.run.failure ?? "The check did not run." };
  return (await isStranded(engine, check.taskId))
    ? { kind: "lost", why: NO_WORKER }
    : { kind: "running", check };
}

/** Ends the check that `lead` waits for, whose result would no longer hold. */
export async function abandonCheck(engine: Engine, lead: Landing): Promise<Round> {
  await transact(engine, async (change) => {
    await lockProject(change, lead.task.projectId);
    await dropAwaitedCheck(change, lead, "The target or the settings have changed since it began.");
  });
  return "look again";
}

/** Queues a check in the name of the last of `accepts`, which all wait for it. Its end wakes `lead`. */
export async function queueAcceptCheck(
  engine: Engine,
  lead: Landing,
  accepts: Landing[],
  check: Omit<NewCheck, "head" | "target">,
): Promise<Round> {
  const { head, target, task } = accepts.at(-1) ?? lead;
  await pinMerge(engine, task, check.commit);
  return transact(engine, async (change) => {
    await lockProject(change, task.projectId);
    const { tx } = change;
    const asSeen = accepts.map(({ id, checkId }) => ({ id, checkId }));
    // One has been withdrawn, or a second copy of the job was first.
    if ((await tx.accept.count({ where: { state: "landing", OR: asSeen } })) < accepts.length)
      return "look again";
    const top = await lockTask(change, task.id);
    const checkId = await queueCheck(change, top, { ...check, head, target, acceptId: lead.id });
    await tx.accept.updateMany({ where: { id: { in: accepts.map(({ id }) => id) } }, data: { checkId } });
    for (const accept of accepts) signalTask(change, accept.task);
    signalQueue(change, task.projectId);
    return "checking";
  });
}

/** Makes an accept wait for a check of its very merge that someone else asked for. */
export function joinCheck(engine: Engine, { id: acceptId }: Landing, { id }: Check): Promise<Round> {
  return transact(engine, async ({ tx }) => {
    const joined = await tx.check.updateMany({ where: { id, endedAt: null }, data: { acceptId } });
    if (!joined.count) return "look again";
    await tx.accept.updateMany({ where: { id: acceptId, state: "landing" }, data: { checkId: id } });
    return "checking";
  });
}
