import { crashStreak } from "@lazy/core/turns/crashes";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Transaction } from "@lazy/db/client";

/** A task that keeps crashing, and that Lazy goes on resuming. `retry_at` is null while such a turn runs. */
export type Crashing = { code: string; crashes: number; problem: string | null; retry_at: string | null };

/** Those of these tasks that keep crashing. `key` is what a waiting turn's `toldOf` records. */
export async function readCrashing(
  db: Transaction,
  ids: string[],
): Promise<{ id: string; key: string; crashing: Crashing }[]> {
  if (ids.length === 0) return [];
  const tasks = await db.task.findMany({
    where: {
      id: { in: ids },
      OR: [{ status: "working" }, { resumeAt: { not: null } }],
      turns: { some: { ending: "crashed" } },
    },
    select: {
      id: true,
      code: true,
      resumeAt: true,
      turns: {
        where: { kind: { in: WORK_OR_PLAN } },
        select: { sequence: true, cause: true, ending: true, problem: true },
        orderBy: { sequence: "desc" },
      },
    },
    orderBy: { createdAt: "asc" },
  });
  return tasks.flatMap(({ id, code, resumeAt, turns }) => {
    const streak = crashStreak(turns);
    if (!streak) return [];
    const problem = turns.find(({ sequence }) => sequence === streak.last)?.problem ?? null;
    const crashing = { code, crashes: streak.crashes, problem, retry_at: resumeAt?.toISOString() ?? null };
    return { id, key: `${id}:crashing:${streak.since}`, crashing };
  });
}
