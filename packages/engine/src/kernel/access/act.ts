import { LazyError } from "@lazy/core/errors";
import type { Change } from "../change";
import type { Engine } from "../engine";
import { lockProject, lockTask } from "../locks";
import { sha256 } from "../secrets";
import type { Task } from "../task";
import { transact } from "../transact";
import { type By, byCaller } from "./by";
import type { Steerer, TurnCaller } from "./caller";
import { assertReach, findProject, type ProjectScope } from "./scope";
import { staleLease } from "./turn-token";

/** What an operation did, small enough to store. Each surface builds its answer from the receipt. */
export type Receipt = {
  task_id: string;
  /** The turn that the operation started. */
  turn?: number;
  /** The note, item or accept that the operation created. */
  id?: string;
};

/**
 * The transaction for something that a person or an agent asked for. Whoever locks several tasks locks their
 * project first, so these transactions cannot deadlock. An agent's transaction commits only while its turn
 * runs. A call with a key stores its receipt in the same transaction.
 */
export function act<Done extends Partial<Receipt>>(
  engine: Engine,
  caller: Steerer,
  { project }: ProjectScope,
  write: (change: Change, by: By) => Promise<Done>,
): Promise<Done> {
  return transact(engine, async (change) => {
    await lockProject(change, project.id);
    if (caller.kind === "turn") await assertRunning(change, caller);
    const result = await write(change, byCaller(caller));
    const call = toolCallOf(caller);
    if (call) await change.tx.toolCall.create({ data: { ...call, result } });
    if (caller.kind === "person" && caller.send) {
      const { key, request } = caller.send;
      await change.tx.send.create({
        data: { userId: caller.userId, key, result: { request, receipt: result }, createdAt: change.now },
      });
    }
    return result;
  });
}

type Write<Made> = (change: Change, task: Task, by: By) => Promise<Made>;

/** Like `act`, on an agent's own task. The tool's audience decides which kinds of turn may call it. */
export async function actOnOwn<Made>(
  engine: Engine,
  caller: TurnCaller,
  write: Write<Made>,
): Promise<Receipt & Made> {
  const scope = await findProject(engine, caller, caller.project, "read");
  return actOn(engine, caller, { ...scope, task: caller.task, isOwn: true }, write);
}

/** Like `act`, on one task. `write` gets the task locked and freshly read. */
export function actOn<Made>(
  engine: Engine,
  caller: Steerer,
  scope: ProjectScope & { task: { id: string }; isOwn?: boolean },
  write: Write<Made>,
): Promise<Receipt & Made> {
  return act(engine, caller, scope, async (change, by) => {
    const task = await lockTask(change, scope.task.id);
    if (!scope.isOwn) assertReach(caller, task);
    return { task_id: task.id, ...(await write(change, task, by)) };
  });
}

/** Runs an operation, unless an earlier try of the same call has run it. */
export async function once<Done>(
  engine: Engine,
  caller: Steerer,
  operation: () => Promise<Done>,
): Promise<{ receipt: Done; isRepeat: boolean }> {
  const earlier = async () => {
    const receipt = await storedReceipt(engine, caller);
    return receipt ? { receipt: receipt as Done, isRepeat: true } : null;
  };
  const repeat = await earlier();
  if (repeat) return repeat;
  try {
    return { receipt: await operation(), isRepeat: false };
  } catch (error) {
    // The first try may only have been slow, and have committed in the meantime.
    return (await earlier()) ?? Promise.reject(error);
  }
}

/** What an earlier try of this call did, if there was one. */
export async function storedReceipt({ db }: Engine, caller: Steerer): Promise<unknown> {
  const turnId_key = toolCallOf(caller);
  if (turnId_key) return (await db.toolCall.findUnique({ where: { turnId_key } }))?.result;
  if (caller.kind !== "person" || !caller.send) return undefined;
  const userId_key = { userId: caller.userId, key: caller.send.key };
  const sent = await db.send.findUnique({ where: { userId_key } });
  if (!sent) return undefined;
  const { request, receipt } = sent.result as { request: string; receipt: Receipt };
  if (request === caller.send.request) return receipt;
  throw new LazyError(
    "taken",
    "An earlier request with this idempotency key was carried out, so this one was not. Look at the task. To send more, change the text, or use a new key.",
  );
}

function toolCallOf(caller: Steerer): { turnId: string; key: string } | null {
  if (caller.kind !== "turn" || !caller.idempotencyKey) return null;
  return { turnId: caller.turn.id, key: sha256(caller.idempotencyKey) };
}

/** Locks the agent's own task, and refuses if its turn has ended or has been stopped. */
async function assertRunning({ tx, locked }: Change, { task, lease }: TurnCaller): Promise<void> {
  const [run] = await tx.$queryRaw<{ stopRequestedAt: Date | null }[]>`
    SELECT run."stopRequestedAt" FROM "Task" task JOIN "Run" run ON run."taskId" = task.id
    WHERE run.id = ${lease.run_id}::uuid AND run.attempt = ${lease.attempt} AND run.state = 'leased'
    FOR NO KEY UPDATE OF task, run`;
  if (!run) throw staleLease();
  locked.add(task.id);
  if (run.stopRequestedAt)
    throw new LazyError("forbidden", "Your turn has been stopped, and can do nothing more.");
}
