import { LazyError } from "@lazy/core/errors";
import type { Task } from "@lazy/db/client";
import { type By, byCaller } from "./access/by";
import type { Steerer, TurnCaller } from "./access/caller";
import { assertReach, findProject, type ProjectScope } from "./access/scope";
import type { Engine } from "./engine";
import { lockHeld } from "./runs/lease";
import { sha256 } from "./secrets";
import { lockProject, lockTask } from "./tasks/change-task";
import { type Change, transact } from "./transact";

/** What an operation did, in few enough words to store. Each surface makes its answer from it. */
export type Receipt = {
  task_id: string;
  /** The turn that it began. */
  turn?: number;
  /** The note, item or accept that it made. */
  id?: string;
};

/**
 * The transaction of something that a person or an agent asked for. Whoever locks several tasks holds their
 * project first, so none of these can deadlock. An agent's commits only while its turn runs, with its receipt.
 */
export function act<Done extends Receipt>(
  engine: Engine,
  caller: Steerer,
  { project }: ProjectScope,
  write: (change: Change, by: By) => Promise<Done>,
): Promise<Done> {
  return transact(engine, async (change) => {
    await lockProject(change, project.id);
    if (caller.kind === "turn" && (await lockHeld(change, caller.lease)).run.stopRequestedAt)
      throw new LazyError("forbidden", "Your turn has been stopped, and can do nothing more.");
    const result = await write(change, byCaller(caller));
    const call = toolCallOf(caller);
    if (call) await change.tx.toolCall.create({ data: { ...call, result } });
    return result;
  });
}

type Write<Made> = (change: Change, task: Task, by: By) => Promise<Made>;

/** The same, on an agent's own task. Which turns may is for the tool's audience to say. */
export async function actOnOwn<Made>(
  engine: Engine,
  caller: TurnCaller,
  write: Write<Made>,
): Promise<Receipt & Made> {
  const scope = await findProject(engine, caller, caller.project, "read");
  return actOn(engine, caller, { ...scope, task: caller.task, isOwn: true }, write);
}

/** The same, on one task, which `write` gets locked and as it is now. */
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

/** Runs an operation, unless this very tool call has done so before. */
export async function once<Done>(
  engine: Engine,
  caller: Steerer,
  operation: () => Promise<Done>,
): Promise<{ receipt: Done; isRepeat: boolean }> {
  const turnId_key = toolCallOf(caller);
  const earlier = async () => {
    const call = turnId_key && (await engine.db.toolCall.findUnique({ where: { turnId_key } }));
    return call && { receipt: call.result as Done, isRepeat: true };
  };
  try {
    return (await earlier()) ?? { receipt: await operation(), isRepeat: false };
  } catch (error) {
    // The first try may have been only slow, and have got there in between.
    return (await earlier()) ?? Promise.reject(error);
  }
}

function toolCallOf(caller: Steerer): { turnId: string; key: string } | null {
  if (caller.kind !== "turn" || !caller.idempotencyKey) return null;
  return { turnId: caller.turn.id, key: sha256(caller.idempotencyKey) };
}
