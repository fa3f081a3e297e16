import type { Accept } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";

// Accepts into one target land oldest first. The first has a job, and stacks those behind it, which have none.
// It keeps that job until it has enqueued the next, so a crash loses none.

/**
 * The first of the accepts with the same target as this one.
 * A delayed accept steps aside, unless it has been checked: each later accept would make it check again.
 */
export async function firstInQueue(
  { db }: Engine,
  acceptId: string,
): Promise<Pick<Accept, "id" | "begunAt"> | undefined> {
  const [first] = await db.$queryRaw<Pick<Accept, "id" | "begunAt">[]>`
    SELECT other.id, other."begunAt" FROM "Accept" this JOIN "Task" its ON its.id = this."taskId"
    JOIN "Accept" other ON other.target = this.target AND other.state = 'landing' AND NOT other."hasFailed"
      AND other."queuedAt" IS NULL
    JOIN "Task" task ON task.id = other."taskId" AND task."projectId" = its."projectId"
    WHERE this.id = ${acceptId}::uuid
      AND (other."begunAt" IS NULL OR other.reasons = '[]' OR EXISTS (SELECT 1 FROM "Check" WHERE "acceptId" = other.id))
    ORDER BY other."begunAt" NULLS LAST, other."createdAt", other.serial LIMIT 1`;
  return first;
}

export async function enqueueNextAccept(engine: Engine, acceptId: string): Promise<void> {
  const first = await firstInQueue(engine, acceptId);
  if (first && !first.begunAt) await transact(engine, (change) => change.enqueue("accept.land", first.id));
}
