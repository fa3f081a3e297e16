import type { Prisma } from "@lazy/db/client";
import type { TurnCaller } from "../access/caller";
import type { Engine } from "../engine";
import { type Held, underLease } from "../runs/lease";
import { sha256 } from "../secrets";
import type { Change } from "../transact";

/** Does an agent's write under its lease. A repeat of the same call gets the first answer and writes nothing. */
export function callToolOnce<Result extends Prisma.InputJsonObject>(
  engine: Engine,
  { lease, idempotencyKey }: TurnCaller,
  act: (change: Change, held: Held) => Promise<Result>,
): Promise<Result> {
  return underLease(engine, lease, async (change, held) => {
    if (!idempotencyKey) return act(change, held);
    const turnId_key = { turnId: held.run.turnId, key: sha256(idempotencyKey) };
    const earlier = await change.tx.toolCall.findUnique({ where: { turnId_key } });
    if (earlier) return earlier.result as unknown as Result;
    const result = await act(change, held);
    await change.tx.toolCall.create({ data: { ...turnId_key, result } });
    return result;
  });
}
